from datetime import timedelta

from callqa.jobs.models import Job
from callqa.jobs.queue import enqueue
from callqa.jobs.registry import job
from callqa.outcomes.repeats import work_out_some
from callqa.outcomes.surveys import match_waiting


@job("outcomes.find_repeats", every=timedelta(minutes=1))
def find_repeats(this: Job) -> None:
    if work_out_some():
        # A batch at a time and behind other work, so that a backlog holds up no new call.
        enqueue(this.name, priority=-1)


@job("outcomes.match_surveys", every=timedelta(days=1))
def match_surveys(_: Job) -> None:
    match_waiting()
