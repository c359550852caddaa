import hashlib
import json
import uuid
from typing import Any

import yaml
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.db import migrations


def rekey(apps: Any, schema_editor: Any) -> None:
    """Have stored rankers name each signal by its tag's key, where they had its title."""
    alias = schema_editor.connection.alias

    def rows(app: str, model: str) -> Any:
        return apps.get_model(app, model)._base_manager.using(alias)

    def enqueue(name: str, **arguments: Any) -> None:
        key = hashlib.sha256(json.dumps([name, arguments], sort_keys=True).encode()).hexdigest()
        jobs = rows("jobs", "Job")
        if not jobs.filter(key=key, state="waiting").exists():
            jobs.create(name=name, arguments=arguments, key=key, lane="quick")

    outdated = []
    for version in rows("trained", "ModelVersion").filter(kind="ranker", is_deleted=False):
        folder = f"models/ranker/{version.storage_key.hex}"
        if not default_storage.exists(f"{folder}/ranker.json"):
            continue
        with default_storage.open(f"{folder}/ranker.json") as file:
            ranker = json.load(file)
        # It learned under the main rubric of its day, whose tags may have been renamed since.
        forms = rows("rubrics", "RubricVersion").filter(
            series__is_main=True, published_at__lte=version.created_at
        )
        keys = {
            tag["title"].strip(): tag["key"]
            for form in forms.order_by("number")
            for tag in yaml.load(form.text, yaml.BaseLoader).get("tags") or ()
        }
        for feature, *_ in ranker["terms"]:
            title, _, measure = feature[1].rpartition(": ")
            if feature[0] == "signal" and title.strip() in keys:
                feature[1] = f"{keys[title.strip()]}: {measure}"
        # A new folder, because workers keep a copy of each, and this transaction may yet fail.
        version.storage_key = uuid.uuid4()
        default_storage.save(
            f"models/ranker/{version.storage_key.hex}/ranker.json",
            ContentFile(json.dumps(ranker).encode()),
        )
        version.save(update_fields=["storage_key"])
        outdated.append(folder)
    if outdated:
        enqueue("erasure.delete_files", folders=outdated, calls=[])
        enqueue("scoring.reassess")


class Migration(migrations.Migration):
    dependencies = [
        ("trained", "0003_reader"),
        ("jobs", "0003_intake_and_scoring"),
        ("rubrics", "0002_bots"),
    ]

    operations = [migrations.RunPython(rekey, migrations.RunPython.noop)]
