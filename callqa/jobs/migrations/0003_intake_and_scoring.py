import hashlib
import json
from typing import Any

from django.db import migrations

RENAMED = {
    "pipeline.transcribe": "scoring.transcribe",
    "pipeline.assess": "scoring.assess",
    "pipeline.collect": "intake.collect",
    "pipeline.collect_due": "intake.collect_due",
    "pipeline.match_agents": "intake.match_agents",
    "pipeline.drop_stray_recording": "intake.drop_stray_recording",
    "pipeline.delete_leftovers": "intake.delete_leftovers",
}
REASSESSING = ["pipeline.assess_open_calls", "pipeline.assess_some", "pipeline.follow_rubrics"]


def key_of(name: str, arguments: object) -> str:
    return hashlib.sha256(json.dumps([name, arguments], sort_keys=True).encode()).hexdigest()


def rename(apps: Any, schema_editor: Any) -> None:
    jobs = apps.get_model("jobs", "Job").objects.using(schema_editor.connection.alias)
    while some := list(jobs.filter(name__in=RENAMED)[:1000]):
        for job in some:
            job.name = RENAMED[job.name]
            job.key = key_of(job.name, job.arguments)
        jobs.bulk_update(some, ["name", "key"])
    # One new chain does whatever any of these had left to do.
    if jobs.filter(name__in=REASSESSING).exclude(state="done").exists():
        jobs.create(name="scoring.reassess", key=key_of("scoring.reassess", {}), lane="quick")
    jobs.filter(name__in=REASSESSING).delete()


class Migration(migrations.Migration):
    dependencies = [("jobs", "0002_workers")]

    operations = [migrations.RunPython(rename)]
