import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("reviews", "0003_vacuum_standings_often"),
        # Their released migrations name the model as it was.
        ("reports", "0003_indexes_for_long_histories"),
    ]

    operations = [
        migrations.RemoveIndex("standing", "standing_order"),
        migrations.RenameModel("Standing", "QueueEntry"),
        migrations.RenameField("queueentry", "place", "sort_key"),
        migrations.RenameField("reranking", "place", "sort_key"),
        migrations.AlterField(
            "queueentry",
            "call",
            models.OneToOneField(
                "calls.call",
                django.db.models.deletion.CASCADE,
                primary_key=True,
                related_name="queue_entry",
                serialize=False,
            ),
        ),
        migrations.RenameIndex("queueentry", "queue_totals", "standing_totals"),
        migrations.RenameIndex("queueentry", "queue_of_agent", "standing_of_agent"),
        migrations.RenameIndex("queueentry", "queue_reviewed", "standing_reviewed"),
        migrations.RenameIndex(
            "queueentry", "reviews_que_team_id_ead44e_idx", "reviews_sta_team_id_4448f9_idx"
        ),
        migrations.AddIndex(
            "queueentry",
            models.Index(fields=["sort_key", "date", "state", "agent", "call"], name="queue_order"),
        ),
    ]
