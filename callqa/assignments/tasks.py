from datetime import timedelta

from callqa.assignments.assigning import follow_up
from callqa.jobs.models import Job
from callqa.jobs.registry import job


@job("assignments.follow_up", every=timedelta(minutes=10))
def follow_up_assignments(_: Job) -> None:
    follow_up()
