import hashlib
import json
from typing import Any

from django.db import migrations


def retire(apps: Any, schema_editor: Any) -> None:
    """Delete the adapters of Flan-T5, which nothing can run, and have the open calls read."""
    alias = schema_editor.connection.alias

    def rows(app: str, model: str) -> Any:
        return apps.get_model(app, model)._base_manager.using(alias)

    def enqueue(name: str, **arguments: Any) -> None:
        key = hashlib.sha256(json.dumps([name, arguments], sort_keys=True).encode()).hexdigest()
        jobs = rows("jobs", "Job")
        if not jobs.filter(key=key, state="waiting").exists():
            jobs.create(name=name, arguments=arguments, key=key, lane="quick")

    if not rows("calls", "Call").exists():
        return
    versions = rows("trained", "ModelVersion").filter(kind="judge", is_deleted=False)
    folders = [f"models/judge/{version.storage_key.hex}" for version in versions]
    rows("trained", "Lesson").filter(version__kind="judge").delete()
    versions.update(is_current=False, is_deleted=True)
    enqueue("erasure.delete_files", folders=[*folders, "models/judge/unfinished"], calls=[])
    enqueue("scoring.reassess")


class Migration(migrations.Migration):
    dependencies = [
        ("judge", "0002_reader"),
        ("jobs", "0003_intake_and_scoring"),
        ("trained", "0003_reader"),
    ]

    operations = [migrations.RunPython(retire, migrations.RunPython.noop)]
