from datetime import timedelta

from callqa.calls.models import Call
from callqa.jobs.models import Job
from callqa.jobs.queue import enqueue
from callqa.jobs.registry import job
from callqa.summaries.storing import summarise_calls

CALLS_AT_ONCE = 100
# Behind even the assessing of open calls after a new model.
PRIORITY = -2


@job("summaries.catch_up", every=timedelta(days=1))
def catch_up(this: Job, below: int | None = None) -> None:
    """Summarise the calls that were stored before there were summaries, newest first.

    Each job takes one batch and queues the next, so other work never waits for more than one.
    """
    lacking = Call.objects.with_transcript().filter(summary=None).order_by("-pk")
    lacking = lacking if below is None else lacking.filter(pk__lt=below)
    ids = list(lacking.values_list("pk", flat=True)[:CALLS_AT_ONCE])
    if len(ids) == CALLS_AT_ONCE:
        # First, so that a batch which fails does not end the chain.
        enqueue(this.name, below=ids[-1], priority=PRIORITY)
    summarise_calls(ids)
