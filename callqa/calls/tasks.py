from datetime import timedelta

from django.db import transaction

from callqa.calls.files import playback_of, store_playback
from callqa.calls.models import Call
from callqa.jobs.deadlines import time_limit
from callqa.jobs.models import Job
from callqa.jobs.registry import TIME_LIMITS, Lane, job


@job("calls.mute", Lane.QUICK)
def mute(_: Job, call: int) -> None:
    """Silence in the audio what a reviewer masked in the text."""
    masked = Call.objects.filter(pk=call).first()
    if masked is None or not (stretches := masked.awaiting_mute):
        return
    limit = TIME_LIMITS[Lane.QUICK] + timedelta(seconds=masked.duration or 0) / 4
    with time_limit(limit), playback_of(masked).local_file() as playback:
        store_playback(masked, [playback], stretches)
    with transaction.atomic():
        masked.lock()
        masked.awaiting_mute = masked.awaiting_mute[len(stretches) :]
        masked.save(update_fields=["awaiting_mute"])
