from datetime import timedelta

from callqa.jobs.leases import OVERRAN, STOPPED
from callqa.jobs.models import Job
from callqa.jobs.registry import Lane, job
from callqa.judge import backlog, check_jobs, trust


def _after_a_hang(_: Job, error: str) -> None:
    if error in (OVERRAN, STOPPED):
        backlog.put_off_tried_calls()


@job("judge.answer", Lane.READING, every=timedelta(minutes=1), on_failure=_after_a_hang)
def answer(this: Job, slot: int = 0) -> None:
    _after_a_hang(this, this.error)
    backlog.work_for_a_turn(slot)


@job("judge.check_trust", every=timedelta(minutes=10))
def check_trust(_: Job) -> None:
    trust.check_trust()


@job("judge.read_for_check", Lane.READING)
def read_for_check(_: Job, check: int) -> None:
    check_jobs.read_for_a_turn(check)


@job("judge.measure_check")
def measure_check(_: Job, check: int) -> None:
    check_jobs.measure(check)


@job("judge.apply_check")
def apply_check(_: Job, question: str, below: int | None = None) -> None:
    check_jobs.apply(question, below)
