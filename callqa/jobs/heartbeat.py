"""Showing that a worker lives, and stopping one that was given up for dead or told to stop."""

import logging
import os
import threading
from collections.abc import Callable, Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager, nullcontext
from typing import Any

from django.db import Error as DatabaseError
from django.db import connection
from django.utils import timezone

from callqa.jobs import deadlines, leases
from callqa.jobs.errors import describe
from callqa.jobs.models import LEASE, Job, Lane, LeaseLost, Worker

BEAT = LEASE / 6

logger = logging.getLogger(__name__)


def leases_kept_alive(unfinished: Mapping[int, Job]) -> AbstractContextManager[None]:
    def renew() -> None:
        deadlines.set_alarm()
        for job in list(unfinished.values()):
            if until := leases.renew(job):
                job.leased_until = until
            elif leases.is_stopping(job):
                deadlines.end_now()

    # Nobody else can see a lease that is not committed, and a heartbeat would wait for its lock.
    return nullcontext() if connection.in_atomic_block else _beating(renew, at_once=False)


def shown_as_alive(lane: Lane) -> AbstractContextManager[None]:
    name, started_at = leases.worker_name(os.getpid()), timezone.now()

    def sign() -> None:
        life = {"lane": lane, "started_at": started_at, "seen_at": timezone.now()}
        Worker.objects.update_or_create(name=name, defaults=life)

    return _beating(sign, at_once=True)


@contextmanager
def _beating(write: Callable[[], None], *, at_once: bool) -> Iterator[None]:
    """Call `write` at every heartbeat while the block runs.

    It is called from a thread, since a handler may sit in one call for minutes.
    """
    ended = threading.Event()

    def beat() -> None:
        pause = 0.0 if at_once else BEAT.total_seconds()
        while not ended.wait(pause):
            pause = BEAT.total_seconds()
            try:
                write()
            except DatabaseError as error:
                logger.warning("A heartbeat did not reach the database: %s", describe(error))
            finally:
                connection.close()

    heart = threading.Thread(target=beat, name="heartbeat", daemon=True)
    heart.start()
    try:
        yield
    finally:
        ended.set()
        # A beat that outlived its job could end the next one. The time-out is for a database that
        # has gone silent, which would otherwise hold the lane with no deadline running.
        heart.join(LEASE.total_seconds())


def fenced(handler: Iterator[Job], unfinished: Mapping[int, Job]) -> Iterator[Job]:
    """Run a handler, whose next query raises `LeaseLost` once another worker may have its job.

    While the heartbeat is on time this costs no query.
    """
    is_asking = False

    def fence(execute: Callable[..., Any], sql: object, *rest: object) -> Any:
        nonlocal is_asking
        if not is_asking and not str(sql).startswith(("ROLLBACK", "RELEASE")):
            # Two beats early, in case the scheduler's clock is ahead of this one.
            soon = timezone.now() + 2 * BEAT
            late = [job for job in unfinished.values() if (job.leased_until or soon) <= soon]
            is_asking = True
            try:
                if not all(map(leases.renew, late)):
                    raise LeaseLost
            finally:
                is_asking = False
        return execute(sql, *rest)

    while True:
        with connection.execute_wrapper(fence):
            finished = next(handler, None)
        if finished is None:
            return
        yield finished
