"""Running jobs: in a Celery worker when it is woken, or right here."""

import logging
import os
import time
import warnings
from collections.abc import Callable, Iterable
from functools import partial

from django.db import close_old_connections, connection

from callqa.celery import BROKER_URL, app
from callqa.jobs import deadlines, leases
from callqa.jobs.broker import WAKE_TASK, wake
from callqa.jobs.errors import (
    DATABASE_OUTAGE,
    Postponed,
    TooLongForGuest,
    describe,
    explain,
    is_disk_full,
    log_failure,
)
from callqa.jobs.heartbeat import fenced, leases_kept_alive, shown_as_alive
from callqa.jobs.models import Job, Lane
from callqa.jobs.registry import kinds

EMBEDDED_POLL_SECONDS = 0.15
OUTAGE_PAUSE_SECONDS = 1
UNFINISHED = "Its handler ended without finishing it."

logger = logging.getLogger(__name__)


def run_pending(lanes: Iterable[Lane] = Lane) -> int:
    """Run due jobs in this process until none is left, and say how many were started."""
    lanes = list(lanes)
    started = 0
    while jobs := next(filter(None, map(leases.claim, lanes)), None):
        run_claimed(jobs)
        started += len(jobs)
    return started


def run_worker(lane: Lane) -> None:
    """Be the lane's Celery worker until the process is ended."""
    # Run as root, Celery tells people to pass an option that `callqa` does not have.
    warnings.filterwarnings("ignore", "You're running the worker with superuser privileges")
    # Now, or an upgrade before the first job would leave this process half old and half new.
    kinds()
    if not BROKER_URL:
        # This transport hands all its options to SQLAlchemy, so the interval cannot be one.
        app.connection().get_transport_cls().polling_interval = EMBEDDED_POLL_SECONDS
    worker = app.Worker(
        hostname=f"{lane}@{leases.worker_name(os.getpid())}",
        queues=[lane.value],
        quiet=True,
        without_gossip=True,
        without_mingle=True,
        without_heartbeat=True,
    )
    with shown_as_alive(lane), deadlines.enforced():
        worker.start()


@app.task(name=WAKE_TASK)
def drain(lane_name: str) -> None:
    lane = Lane(lane_name)
    close_old_connections()
    while jobs := leases.claim(lane):
        if Job.objects.claimable(lane).exists():
            wake(lane)  # Another worker can start on the rest.
        run_claimed(jobs)


def run_claimed(jobs: list[Job]) -> bool:
    """Run the jobs and record how they ended. False means that they declined to be guests."""
    unfinished = {job.pk: job for job in jobs}
    began = time.monotonic()

    def end(job: Job, outcome: str, settle: Callable[[Job], None]) -> None:
        _when_database_answers(partial(settle, job))
        unfinished.pop(job.pk, None)
        deadlines.note_progress()
        took = {"seconds": round(time.monotonic() - began, 3), "batch": len(jobs)}
        logger.info("%s %s.", job, outcome, extra=job.log_fields | took | {"outcome": outcome})

    settle: Callable[[Job], None] = partial(leases.retry_or_fail, error=UNFINISHED)
    with leases_kept_alive(unfinished):
        try:
            kind = kinds()[jobs[0].name]
            with deadlines.watched(kind.time_limit):
                for job in fenced(kind.run(list(jobs)), unfinished):
                    end(job, "done", leases.finish)
        except KeyboardInterrupt:
            for job in unfinished.values():
                leases.release(job.still_held())
            raise
        except TooLongForGuest:
            for job in jobs:
                end(job, "put back", lambda job: leases.release(job.still_held()))
            return False
        except Postponed as pause:
            settle = partial(leases.postpone, wait=pause.wait, reason=str(pause))
        except Exception as error:
            log_failure(", ".join(map(str, unfinished.values())) or jobs[0].name, error)
            retry = partial(leases.retry_or_fail, error=explain(error))
            settle = leases.wait_for_room if is_disk_full(error) else retry
        for job in list(unfinished.values()):
            end(job, "stopped", settle)
    return True


def _when_database_answers(write: Callable[[], None]) -> None:
    """Call `write`, trying again until the database answers.

    A job whose end went unrecorded would run again, so a database restart is waited out.
    """
    while True:
        try:
            return write()
        except DATABASE_OUTAGE as error:
            if connection.in_atomic_block:
                raise
            logger.warning("A job's end waits for the database: %s", describe(error))
            connection.close()
            deadlines.note_progress()  # The wait is not the job's fault.
            time.sleep(OUTAGE_PAUSE_SECONDS)
