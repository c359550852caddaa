from typing import Any

from django.db import migrations


def mark_bots_calls(apps: Any, schema_editor: Any) -> None:
    calls = apps.get_model("calls", "Call").objects.using(schema_editor.connection.alias)
    calls.filter(file_name="live dialogue", agent=None, agent_label="").update(is_bot=True)


class Migration(migrations.Migration):
    dependencies = [("live", "0001_initial"), ("calls", "0005_bots")]

    operations = [migrations.RunPython(mark_bots_calls, migrations.RunPython.noop)]
