import hashlib
import json
from typing import Any

from django.db import migrations, models

JOB = "intake.find_earlier_callers"


def find_earlier_callers(apps: Any, schema_editor: Any) -> None:
    alias = schema_editor.connection.alias
    if apps.get_model("calls", "Call")._base_manager.using(alias).exists():
        key = hashlib.sha256(json.dumps([JOB, {}]).encode()).hexdigest()
        jobs = apps.get_model("jobs", "Job")._base_manager.using(alias)
        jobs.create(name=JOB, arguments={}, key=key, lane="quick", priority=-1)


class Migration(migrations.Migration):
    dependencies = [
        ("pipeline", "0004_keep_agents"),
        ("jobs", "0003_intake_and_scoring"),
        ("outcomes", "0001_initial"),
    ]

    operations = [
        migrations.AlterField(
            model_name="import",
            name="table_kind",
            field=models.CharField(
                blank=True,
                choices=[
                    ("records", "Call records"),
                    ("utterances", "Utterances or chat messages"),
                    ("scores", "Past scores"),
                    ("surveys", "Survey answers"),
                    ("people", "People and teams"),
                ],
                max_length=10,
            ),
        ),
        migrations.RunPython(find_earlier_callers, migrations.RunPython.noop),
    ]
