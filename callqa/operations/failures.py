"""What has failed and is worth another try."""

from callqa.calls.models import Call, CallQuerySet
from callqa.intake.retrying import retry
from callqa.jobs.models import Job, JobQuerySet
from callqa.jobs.registry import kinds

# So that the request ends within seconds.
MOST_CALLS_AT_ONCE = 1000


def failed_calls() -> CallQuerySet:
    """The failed calls that can be retried: those whose recording or transcript is still there."""
    return Call.objects.retryable()


def failed_jobs() -> JobQuerySet:
    """The unresolved failed jobs that have no failure handler.

    A job with a handler has told its call, source or import, and is retried from there.
    """
    unhandled = [name for name, kind in kinds().items() if kind.on_failure is None]
    return Job.objects.unresolved().filter(name__in=unhandled)


def retry_calls(calls: CallQuerySet) -> int:
    return sum(map(retry, calls.order_by("received_at")[:MOST_CALLS_AT_ONCE]))
