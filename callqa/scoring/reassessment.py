"""Assessing the open calls again after a new rubric or model, newest first.

It is a chain of short jobs, each with one batch of calls, so it goes on after a restart and never
holds up other quick work. Each link adds the next before it starts, so several workers share it.
"""

from collections.abc import Sequence
from datetime import timedelta

from django.db.models import Q, QuerySet
from django.utils import timezone

from callqa.jobs.models import Job
from callqa.jobs.queue import enqueue
from callqa.reviews.models import QueueEntry
from callqa.reviews.queue import DEFAULT_DAYS
from callqa.reviews.reranking import follow_new_risks
from callqa.rubrics.scopes import OUT_OF_SCOPE
from callqa.scoring.assessment import CALLS_AT_ONCE, assess_calls
from callqa.trained.loading import current_models
from ml.text.encoder import encoder_named

BEHIND_OTHER_WORK = -1


def open_calls() -> QuerySet[QueueEntry]:
    """Recent calls that nobody has begun to review, which follow each new rubric and model."""
    since = timezone.now() - timedelta(days=DEFAULT_DAYS + 1)
    # However old, a call that was never scored waits for a rubric that covers it.
    waiting = Q(state=QueueEntry.State.NOT_SCORABLE, reasons__0=OUT_OF_SCOPE)
    return QueueEntry.objects.filter(Q(date__gte=since) | waiting, reviewer=None)


def run_link(
    job: Job, chain: int = 0, calls: Sequence[int] = (), done: int = 0, total: int = 0
) -> None:
    """Reassess one batch of open calls, and queue the next link of the chain.

    Without arguments this starts a chain, which takes the place of any earlier one.
    """
    if not chain:
        _add_link(job, open_calls(), job.pk, 0, open_calls().count())
        return
    if not calls:
        follow_new_risks()
        return
    # Models that cannot be loaded are no call's fault, so they stop the chain here, as one job.
    if sentences := current_models().models.sentences:
        encoder_named(sentences.report.encoder)
    job.report(done / max(total, 1), f"{done:,} of {total:,} calls")
    _add_link(job, open_calls().filter(pk__lt=calls[-1]), chain, done + len(calls), total)
    if job.attempts == 1:
        assess_calls(calls)
    else:
        # One of them made the first attempt fail. Alone, it cannot hold back the others.
        for call in calls:
            enqueue("scoring.assess", call=call, priority=BEHIND_OTHER_WORK)


def _add_link(job: Job, left: QuerySet[QueueEntry], chain: int, done: int, total: int) -> None:
    # An earlier attempt may have added it, or a newer chain may have begun.
    if Job.objects.filter(name=job.name, pk__gt=job.pk, arguments__chain__gte=chain).exists():
        return
    calls = list(left.order_by("-pk").values_list("pk", flat=True)[:CALLS_AT_ONCE])
    enqueue(job.name, chain=chain, calls=calls, done=done, total=total, priority=BEHIND_OTHER_WORK)
