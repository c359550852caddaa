from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("reviews", "0012_chance_blocks")]

    operations = [
        migrations.RemoveIndex("queueentry", "queue_chances"),
        migrations.RemoveIndex("queueentry", "queue_reviewed"),
        migrations.RemoveField("queueentry", "chance"),
        migrations.AddIndex(
            "queueentry",
            models.Index(
                fields=["date", "sort_key", "drawn", "state", "held_until", "agent", "team", "call"],
                name="queue_draws",
            ),
        ),
        migrations.AddIndex(
            "queueentry",
            models.Index(
                fields=["date", "team", "agent", "call"],
                condition=models.Q(state="reviewed"),
                name="queue_reviewed",
            ),
        ),
    ]
