"""A job runs once though it outlasts its lease, its message or its database connection."""

import threading
import time
from datetime import timedelta

import pytest
from django.db import OperationalError, connection, transaction
from django.utils import timezone

from callqa.accounts.models import Team
from callqa.jobs import heartbeat, leases, worker
from callqa.jobs.models import Job, Lane, State
from callqa.jobs.queue import enqueue
from callqa.jobs.registry import job
from callqa.jobs.scheduler import recover_expired
from callqa.jobs.worker import drain, run_pending

pytestmark = pytest.mark.django_db(transaction=True)


def elsewhere(work):
    """As another process would: with a connection of its own."""
    thread = threading.Thread(target=lambda: (work(), connection.close()))
    thread.start()
    thread.join()


def outcome():
    return list(Job.objects.values_list("state", "attempts"))


def test_a_silent_job_outlasts_its_lease(monkeypatch, later):
    monkeypatch.setattr(heartbeat, "BEAT", timedelta(milliseconds=20))

    @job("long")
    def long(this):
        for _ in range(3):
            later(minutes=5)
            deadline = time.monotonic() + 60
            while this.leased_until < timezone.now() and time.monotonic() < deadline:
                time.sleep(0.01)
            elsewhere(recover_expired)

    enqueue("long")
    run_pending()
    assert outcome() == [(State.DONE, 1)]


def test_a_message_delivered_again_does_not_start_a_running_job():
    runs = []

    @job("long")
    def long(this):
        runs.append(this.attempts)
        elsewhere(lambda: drain("quick"))

    enqueue("long")
    drain("quick")
    drain("quick")
    assert (runs, outcome()) == ([1], [(State.DONE, 1)])


def test_a_worker_that_lost_its_lease_writes_nothing_more(later):
    @job("create")
    def create(this):
        if this.attempts == 1:
            later(minutes=2)  # Frozen, heartbeat and all.
            elsewhere(recover_expired)
            later(minutes=2)
            elsewhere(run_pending)
        with transaction.atomic():
            Team.objects.create(name=f"attempt {this.attempts}")

    enqueue("create")
    run_pending()
    assert [team.name for team in Team.objects.all()] == ["attempt 2"]
    assert outcome() == [(State.DONE, 2)]


def test_a_late_worker_that_nobody_replaced_carries_on(later):
    job("late")(lambda this: (later(minutes=2), Team.objects.create(name="Billing")))
    enqueue("late")
    run_pending()
    assert (Team.objects.count(), outcome()) == (1, [(State.DONE, 1)])


@pytest.fixture
def outage(monkeypatch):
    """Holds one item for each query that is yet to fail."""
    monkeypatch.setattr(worker, "OUTAGE_PAUSE_SECONDS", 0)
    failing = []

    def refuse(execute, *query):
        if failing:
            raise failing.pop()
        return execute(*query)

    with connection.execute_wrapper(refuse):
        yield failing


def test_work_done_during_an_outage_is_not_done_again(outage):
    @job("mail")
    def mail(this):
        outage.extend([OperationalError] * 5)
        this.report(0.5)

    enqueue("mail")
    run_pending()
    assert (outage, outcome()) == ([], [(State.DONE, 1)])


def test_a_long_outage_costs_a_job_one_attempt_and_not_its_lease(outage):
    job("count")(lambda this: (outage.extend([OperationalError] * 20), Team.objects.count()))
    enqueue("count")
    worker.run_claimed(leases.claim(Lane.QUICK))
    assert outcome() == [(State.WAITING, 1)]


def test_a_beat_that_is_under_way_ends_before_the_next_job_begins(monkeypatch):
    monkeypatch.setattr(heartbeat, "BEAT", timedelta(milliseconds=1))
    beating, hearts = threading.Event(), []

    def renew_slowly(_):
        hearts.append(threading.current_thread())
        beating.set()
        time.sleep(0.1)

    monkeypatch.setattr(leases, "renew", renew_slowly)
    job("work")(lambda this: beating.wait(60))
    enqueue("work")
    run_pending()
    assert not hearts[0].is_alive()
