from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("reviews", "0014_queue_of_team")]

    operations = [
        migrations.AddIndex(
            "prefill",
            models.Index(fields=["id", "version", "score", "taablm_score"], name="prefill_scores"),
        ),
    ]
