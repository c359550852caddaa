from django.db import connection
from django.utils import timezone

from callqa.calls.files import peaks_of, playback_of
from callqa.calls.models import Call
from callqa.jobs.models import Job
from callqa.jobs.worker import run_pending
from callqa.reviews.disputes import contest


def finish_removing():
    """Runs the jobs that a removal asks for, without their delays, and no others."""
    # Neither database can rewrite its index inside a test's transaction.
    wanted = "^erasure" if connection.in_atomic_block else "^erasure|purge_index"
    Job.objects.exclude(name__regex=wanted).filter(state="waiting").delete()
    Job.objects.update(run_at=timezone.now())
    run_pending()
    assert not Job.objects.exclude(error="").exists()


def with_audio(call, sound=b"sound"):
    playback_of(call).write_bytes(sound)
    peaks_of(call).write_bytes(b"{}")
    Call.objects.filter(pk=call.pk).update(has_audio=True, recording_state="stored", sound="whole")
    call.refresh_from_db()
    return call


def disputed(call, reason="I did greet them."):
    return contest(call, call.agent, "greets", "yes", reason)
