from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("reviews", "0013_queue_draws")]

    operations = [
        migrations.AddIndex(
            "queueentry",
            models.Index(
                fields=[
                    *("team", "date", "state", "sort_key"),
                    *("score", "is_passed", "has_auto_fail", "agent", "call"),
                ],
                name="queue_of_team",
            ),
        ),
        migrations.RemoveIndex("queueentry", "reviews_que_team_id_ead44e_idx"),
    ]
