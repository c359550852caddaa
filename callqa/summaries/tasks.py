from datetime import timedelta

from callqa.jobs.models import Job
from callqa.jobs.registry import Lane, job
from callqa.summaries import earlier_calls


@job("summaries.catch_up", every=timedelta(days=1))
def catch_up(_: Job, below: int | None = None) -> None:
    earlier_calls.summarise_earlier_calls(below)


@job("summaries.read_earlier", Lane.READING, every=timedelta(minutes=1))
def read_earlier(_: Job) -> None:
    earlier_calls.read_earlier_calls()
