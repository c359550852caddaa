from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [
        ("reports", "0003_indexes_for_long_histories"),
        ("reviews", "0004_queue_entries"),
    ]

    operations = [migrations.RenameField("fact", "standing", "queue_entry")]
