from datetime import timedelta

from callqa.jobs.models import Job
from callqa.jobs.queue import enqueue
from callqa.jobs.registry import Lane, job
from callqa.reports.field_values import forget_unused_values
from callqa.reports.rollups import roll_up_for_a_turn
from callqa.reports.search.index import purge


@job("reports.purge_index", Lane.SLOW, every=timedelta(days=1))
def purge_index(_: Job) -> None:
    """Rid the search index of words that have been removed.

    It is queued when words are masked or corrected. The daily run is for deleted calls.
    """
    purge()


@job("reports.roll_up", Lane.SLOW, every=timedelta(minutes=15))
def roll_up(this: Job) -> None:
    if roll_up_for_a_turn():
        enqueue(this.name)


@job("reports.forget_values", Lane.SLOW, every=timedelta(days=1))
def forget_values(_: Job) -> None:
    """It is queued when calls are erased. The daily run is for retention and corrected records."""
    forget_unused_values()
