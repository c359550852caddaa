import hashlib
import json
from typing import Any

from django.db import migrations
from django.db.models import Q


def fill(apps: Any, schema_editor: Any) -> None:
    alias = schema_editor.connection.alias
    calls = apps.get_model("calls", "Call").objects.using(alias)
    files = apps.get_model("pipeline", "ImportedFile").objects.using(alias)
    calls.filter(revision__gt=0, transcriber="").update(transcript_state="sent")
    calls.filter(revision__gt=0).exclude(transcriber="").update(transcript_state="transcribed")
    calls.filter(has_audio=True).update(recording_state="stored")
    waiting = calls.filter(has_audio=False).exclude(sound="")
    waiting.update(recording_state="queued")
    waiting.filter(sound__in=["left", "right"]).update(recording_state="half")
    failed_files = files.filter(is_recording=True, outcome="failed").values("call")
    failed = Q(state="failed", revision=0) | Q(pk__in=failed_files)
    waiting.filter(failed).update(recording_state="stuck")
    # A lone half that failed before its transcript came has no job, and would be kept for ever.
    jobs = apps.get_model("jobs", "Job").objects.using(alias)
    for call in waiting.filter(recording_state="half").values_list("pk", flat=True):
        name, arguments = "scoring.transcribe", {"call": call}
        key = hashlib.sha256(json.dumps([name, arguments], sort_keys=True).encode()).hexdigest()
        if not jobs.filter(key=key, state__in=["waiting", "running"]).exists():
            jobs.create(name=name, arguments=arguments, key=key, lane="speech")


class Migration(migrations.Migration):
    dependencies = [
        ("pipeline", "0001_initial"),
        ("calls", "0004_states"),
        ("jobs", "0003_intake_and_scoring"),
    ]

    operations = [migrations.RunPython(fill, migrations.RunPython.noop)]
