import hashlib
import json
from typing import Any

from django.db import migrations


def fill_later(apps: Any, schema_editor: Any) -> None:
    """The stored calls get their details in the background, so that an upgrade is not held up."""
    alias, name = schema_editor.connection.alias, "reviews.fill_details"
    if apps.get_model("reviews", "QueueEntry").objects.using(alias).exists():
        key = hashlib.sha256(json.dumps([name, {}], sort_keys=True).encode()).hexdigest()
        jobs = apps.get_model("jobs", "Job").objects.using(alias)
        jobs.create(name=name, arguments={}, key=key, lane="quick", priority=-1)


class Migration(migrations.Migration):
    dependencies = [("fields", "0001_initial"), ("reviews", "0010_details"), ("jobs", "0004_no_plan_jobs")]

    operations = [migrations.RunPython(fill_later, migrations.RunPython.noop)]
