from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("reviews", "0010_details")]

    operations = [
        migrations.AddIndex(
            model_name="queueentry",
            index=models.Index(
                fields=["date", "chance", "drawn", "state", "held_until", "agent", "team", "call"],
                name="queue_chances",
            ),
        ),
    ]
