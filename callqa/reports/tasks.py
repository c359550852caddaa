from datetime import timedelta

from callqa.jobs.models import Job
from callqa.jobs.registry import Lane, job
from callqa.reports.search.index import purge


@job("reports.purge_index", Lane.SLOW, every=timedelta(days=1))
def purge_index(_: Job) -> None:
    """Rid the search index of words that have been removed.

    It is queued when words are masked or corrected. The daily run is for deleted calls.
    """
    purge()
