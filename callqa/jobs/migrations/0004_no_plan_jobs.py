from typing import Any

from django.db import migrations


def delete_plan_jobs(apps: Any, schema_editor: Any) -> None:
    jobs = apps.get_model("jobs", "Job").objects.using(schema_editor.connection.alias)
    jobs.filter(name="judge.draft_plan").delete()


class Migration(migrations.Migration):
    dependencies = [("jobs", "0003_intake_and_scoring")]

    operations = [migrations.RunPython(delete_plan_jobs, migrations.RunPython.noop)]
