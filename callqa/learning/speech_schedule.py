"""When the speech model is tuned. A run is long, so it has a slower schedule than the others."""

from datetime import timedelta

from django.utils import timezone

from callqa.jobs.models import Job, Lane
from callqa.learning.models import Run
from callqa.learning.schedule import is_retraining_due
from callqa.trained.models import ModelKind
from callqa.tuning.corrections import recorded_corrections
from callqa.tuning.tuned import why_not_tunable

JOB = "learning.tune_speech"
ENOUGH_LINES = 60
REST = timedelta(days=7)


def under_way() -> Job | None:
    return Job.objects.unfinished().filter(lane=Lane.SLOW, name=JOB).order_by("pk").first()


def is_due() -> bool:
    if under_way():
        return False
    if is_retraining_due(ModelKind.SPEECH):
        return True
    runs, lines = Run.objects.filter(kind=ModelKind.SPEECH), recorded_corrections()
    if why_not_tunable() or runs.filter(finished_at__gt=timezone.now() - REST).exists():
        return False
    if last := runs.exclude(outcome__in=[Run.Outcome.TOO_LITTLE, Run.Outcome.FAILED]).first():
        # A correction has no time of its own.
        lines = lines.filter(call__received_at__gt=last.started_at)
    return lines[:ENOUGH_LINES].count() == ENOUGH_LINES
