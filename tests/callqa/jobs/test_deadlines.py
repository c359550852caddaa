"""When the alarm is due. `operations/test_serving.py` lets it ring in a real worker."""

import signal
from datetime import timedelta

import pytest

from callqa.jobs import deadlines, leases
from callqa.jobs.models import Job, Lane, State
from callqa.jobs.queue import enqueue
from callqa.jobs.registry import batch_job, job
from callqa.jobs.worker import run_pending


class Clock:
    now = 0.0

    def monotonic(self):
        return self.now


@pytest.fixture
def clock(monkeypatch):
    """Its `alarm` is the time at which the process would end, or None."""
    clock = Clock()

    def set_alarm(which, seconds):
        clock.alarm = clock.now + seconds if seconds else None

    monkeypatch.setattr(deadlines, "time", clock)
    monkeypatch.setattr(signal, "setitimer", set_alarm)
    with deadlines.enforced():
        yield clock


def test_progress_and_a_steps_size_move_the_deadline_but_mere_signs_of_life_do_not(clock):
    alarms = []

    @job("work", time_limit=timedelta(seconds=100))
    def work(this):
        for clock.now, share in [(10, 0.1), (20, 0.1), (30, 0.2)]:
            this.report(share)
            deadlines.set_alarm()  # As a heartbeat does.
            alarms.append(clock.alarm)
        with deadlines.time_limit(timedelta(seconds=200)):
            alarms.append(clock.alarm)
        alarms.append(clock.alarm)

    enqueue("work")
    run_pending()
    assert (alarms, clock.alarm) == ([110, 110, 130, 230, 130], None)


def test_a_long_limit_holds_only_while_the_heart_beats(clock):
    alarms = []
    job("train", Lane.SLOW)(lambda this: alarms.append(clock.alarm))
    enqueue("train")
    run_pending()
    assert alarms == [deadlines.LONGEST_SILENCE_SECONDS]


def test_after_a_batch_hangs_only_the_job_that_hangs_alone_fails(later):
    batch_job("hear", Lane.SPEECH, size=3)(iter)
    hanging, other = enqueue("hear", call=1), enqueue("hear", call=2)
    for expected in ([hanging, other], [hanging]):
        assert leases.claim(Lane.SPEECH) == expected
        leases.recover(Job.objects.filter(state=State.RUNNING), leases.OVERRAN)
        later(minutes=1)
    run_pending()
    assert list(Job.objects.order_by("pk").values_list("state", "error")) == [
        (State.FAILED, leases.OVERRAN),
        (State.DONE, ""),
    ]


def test_a_stopped_job_tells_its_owner_and_can_be_retried():
    told = []
    job("work", on_failure=lambda this, error: told.append(error))(lambda this: None)
    enqueue("work")
    (running,) = leases.claim(Lane.QUICK)
    leases.ask_to_stop(running)
    assert leases.renew(running) is None
    leases.recover(Job.objects.filter(state=State.RUNNING))
    assert (told, leases.revive(Job.objects.all())) == ([leases.STOPPED], 1)
    assert leases.renew(*leases.claim(Lane.QUICK))
