from typing import Any

from django.db import migrations, models

LANES = [
    ("speech", "Transcribing"),
    ("quick", "Scoring"),
    ("importing", "Importing"),
    ("reading", "Reading"),
    ("sending", "Sending"),
    ("slow", "Training and upkeep"),
]


def move(apps: Any, schema_editor: Any) -> None:
    jobs = apps.get_model("jobs", "Job").objects.using(schema_editor.connection.alias)
    jobs.filter(name="intake.collect").update(lane="importing")


class Migration(migrations.Migration):
    dependencies = [("jobs", "0005_reading_and_sending")]

    operations = [
        migrations.AlterField("job", "lane", models.CharField(choices=LANES, max_length=10)),
        migrations.AlterField("worker", "lane", models.CharField(choices=LANES, max_length=10)),
        migrations.RunPython(move),
    ]
