"""What nobody else would notice: dead workers, lost messages, periodic jobs and old rows.

Each step is safe to repeat, so any number of schedulers may run.
"""

import logging
import time
from datetime import datetime, timedelta
from typing import NoReturn

from django.db import connection
from django.utils import timezone

from callqa.jobs import leases
from callqa.jobs.broker import forget_delivered_messages, wake
from callqa.jobs.errors import DATABASE_OUTAGE, describe, log_failure
from callqa.jobs.models import LEASE, Job, Lane, State, Worker
from callqa.jobs.queue import enqueue, job_key
from callqa.jobs.registry import kinds

TICK_SECONDS = 1
PRUNE_SECONDS = 600
KEEP = {State.DONE: timedelta(days=7), State.FAILED: timedelta(days=30)}

logger = logging.getLogger(__name__)


class Scheduler:
    """Starts the jobs that are due, and takes back those whose lease has expired.

    It takes jobs back only once it has been able to reach the database for half a lease. After an
    outage, or a night with the laptop's lid shut, every lease has run out although the workers are
    alive. They must have the chance to say so, or their jobs would run twice.
    """

    def __init__(self) -> None:
        self.in_sight_since = timezone.now()
        self.last_tick: datetime | None = None

    def tick(self) -> None:
        now = timezone.now()
        if self.last_tick is None or now - self.last_tick > LEASE / 2:
            self.in_sight_since = now
        if now - self.in_sight_since >= LEASE / 2:
            recover_expired()
        start_what_is_due()
        self.last_tick = now


def run_scheduler() -> NoReturn:
    scheduler, next_prune = Scheduler(), 0.0
    while True:
        try:
            scheduler.tick()
            if time.monotonic() >= next_prune:
                next_prune = time.monotonic() + PRUNE_SECONDS
                prune()
        except DATABASE_OUTAGE as error:
            logger.warning("The scheduler waits for the database: %s", describe(error))
            connection.close()
        except Exception as error:
            log_failure("The scheduler", error)
            connection.close()
        time.sleep(TICK_SECONDS)


def recover_expired() -> None:
    leases.recover(Job.objects.filter(state=State.RUNNING, leased_until__lt=timezone.now()))


def start_what_is_due() -> None:
    for name, every in _periods().items():
        runs = Job.objects.filter(key=job_key(name, {}))
        # In this order, a run that ends between the two queries is still seen.
        if not runs.unfinished().exists() and not runs.finished_within(every).exists():
            enqueue(name)
    for lane in Lane:
        if Job.objects.claimable(lane).exists():
            wake(lane)


def prune() -> None:
    for state, period in KEEP.items():
        old = Job.objects.filter(state=state, finished_at__lt=timezone.now() - period)
        for name, every in _periods().items():
            # A periodic job's last row is what says that it is not due yet.
            old = old.exclude(name=name, finished_at__gt=timezone.now() - every)
        old.delete()
    Worker.objects.exclude(pk__in=Worker.objects.alive()).delete()
    forget_delivered_messages()


def _periods() -> dict[str, timedelta]:
    return {name: kind.every for name, kind in kinds().items() if kind.every}
