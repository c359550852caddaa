from typing import Any

from django.db import migrations, models

LANES = [
    ("speech", "Transcribing"),
    ("quick", "Scoring"),
    ("reading", "Reading"),
    ("sending", "Sending"),
    ("slow", "Training and upkeep"),
]
MOVED = {
    "reading": ["judge.answer", "judge.read_for_check", "judge.distil", "summaries.read_earlier"],
    "sending": ["notices.mail", "notices.deliver", "web.mail_password_link"],
    "quick": ["tags.fill_pool"],
}


def move(apps: Any, schema_editor: Any) -> None:
    jobs = apps.get_model("jobs", "Job").objects.using(schema_editor.connection.alias)
    for lane, names in MOVED.items():
        jobs.filter(name__in=names).update(lane=lane)


class Migration(migrations.Migration):
    dependencies = [("jobs", "0004_no_plan_jobs")]

    operations = [
        migrations.AddField("job", "is_stopping", models.BooleanField(default=False)),
        migrations.AlterField("job", "lane", models.CharField(choices=LANES, max_length=10)),
        migrations.AlterField("worker", "lane", models.CharField(choices=LANES, max_length=10)),
        migrations.RunPython(move),
    ]
