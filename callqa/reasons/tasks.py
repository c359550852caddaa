from callqa.jobs.models import Job
from callqa.jobs.queue import enqueue
from callqa.jobs.registry import Lane, job
from callqa.reasons import changes
from callqa.reasons.assigning import CALLS_AT_ONCE, assign_calls
from callqa.reasons.discovering import (
    EVERY,
    REASSIGNING_PRIORITY,
    discover_reasons,
    outgrown_reasons,
)
from callqa.reasons.following import BEFORE_DISCOVERY
from callqa.reasons.names import update_name
from callqa.summaries.models import Summary


@job("reasons.discover", Lane.SLOW, every=EVERY)
def discover(_: Job) -> None:
    discover_reasons()


@job("reasons.assign")
def assign(_: Job, calls: list[int]) -> None:
    assign_calls(calls, encode_again=True)
    if outgrown_reasons().exists():
        enqueue("reasons.discover", delay=BEFORE_DISCOVERY)


@job("reasons.reassign")
def reassign(this: Job, below: int | None = None) -> None:
    """Give every call the reason that fits it now, newest first, a batch to a job."""
    left = Summary.objects.order_by("-pk")
    left = left if below is None else left.filter(pk__lt=below)
    ids = list(left.values_list("pk", flat=True)[:CALLS_AT_ONCE])
    if len(ids) == CALLS_AT_ONCE:
        # First, so that a batch which fails does not end the chain.
        enqueue(this.name, below=ids[-1], priority=REASSIGNING_PRIORITY)
    assign_calls(ids)


@job("reasons.name")
def name(_: Job, reason: int, afresh: bool = False) -> None:
    update_name(reason, afresh=afresh)


@job("reasons.merge")
def merge(this: Job, reason: int) -> None:
    if changes.merge_some(reason):
        enqueue(this.name, reason=reason)


@job("reasons.split")
def split(_: Job, reason: int) -> None:
    changes.split(reason)
