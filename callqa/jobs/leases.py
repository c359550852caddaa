"""Every change of a job's state after it is enqueued: claimed, kept alive, ended or given back."""

import logging
import os
import socket
from datetime import datetime, timedelta
from math import ceil

from django.db import IntegrityError, transaction
from django.db.models import Exists, F, OuterRef
from django.utils import timezone

from callqa.jobs.errors import log_failure
from callqa.jobs.models import LEASE, Job, JobQuerySet, Lane, State, Worker
from callqa.jobs.registry import kinds

# The pause before each further attempt. After the last one the job fails.
BACK_OFF = [timedelta(seconds=seconds) for seconds in (2, 15, 60)]
WAIT_FOR_ROOM = timedelta(seconds=15)
DISK_FULL = "The disk is full. It goes on when there is room."
WORKER_DIED = "Its worker stopped unexpectedly. The machine may have run out of memory."
OVERRAN = "It made no progress for too long, and was stopped."
STOPPED = "An admin stopped it."
# A hang holds up its lane until the deadline, so it gets fewer attempts than an error.
ATTEMPTS_AT_A_HANG = 2

logger = logging.getLogger(__name__)


def worker_name(pid: int) -> str:
    return f"{socket.gethostname()}:{pid}"


def held_by(pid: int) -> JobQuerySet:
    return Job.objects.filter(state=State.RUNNING, worker=worker_name(pid))


def claim(lane: Lane, among: JobQuerySet | None = None) -> list[Job]:
    """Take the lane's next job, with as many more of its kind as fit in a batch."""
    claimable = (Job.objects if among is None else among).claimable(lane)
    # Looking first keeps an idle worker off SQLite's one write lock.
    while claimable.exists():
        try:
            with transaction.atomic():
                return _lease(_next_batch(lane, claimable))
        except IntegrityError:
            continue  # Another worker started a twin in the same instant.
    return []


def _next_batch(lane: Lane, claimable: JobQuerySet) -> list[Job]:
    # PostgreSQL locks the rows; on SQLite the IMMEDIATE transaction locks the whole file.
    claimable = claimable.select_for_update(skip_locked=True)
    first = claimable.first()
    if first is None:
        return []
    kind = kinds().get(first.name)
    # A job that has gone wrong before runs alone, so that it takes no other job with it.
    if kind is None or kind.batch_size == 1 or first.attempts:
        return [first]
    others = claimable.filter(name=first.name, attempts=0).exclude(key=first.key)
    # A short backlog is shared out, or one worker would take it all while the rest stood idle.
    idle = _idle_workers(lane)
    size = ceil((1 + others[: kind.batch_size * idle - 1].count()) / idle)
    return [first, *{job.key: job for job in others[: size - 1]}.values()]


def _idle_workers(lane: Lane) -> int:
    """How many of the lane's workers are idle, counting this one."""
    busy = Job.objects.filter(state=State.RUNNING).values("worker")
    others = Worker.objects.alive().filter(lane=lane).exclude(name=worker_name(os.getpid()))
    return 1 + others.exclude(name__in=busy).count()


def _lease(jobs: list[Job]) -> list[Job]:
    now = timezone.now()
    for job in jobs:
        job.state, job.worker = State.RUNNING, worker_name(os.getpid())
        job.started_at, job.leased_until = now, now + LEASE
        job.attempts += 1
        job.progress, job.message, job.is_stopping = 0, "", False
        job.save()
    return jobs


def renew(job: Job) -> datetime | None:
    """Give the lease's new end, or None if the job is no longer this worker's to do."""
    until = timezone.now() + LEASE
    return until if job.still_held().filter(is_stopping=False).update(leased_until=until) else None


def ask_to_stop(job: Job) -> int:
    """Have a running job and its batch stopped at the next heartbeat, and say how many they are."""
    batch = Job.objects.filter(state=State.RUNNING, worker=job.worker, started_at=job.started_at)
    return batch.update(is_stopping=True) if job.state == State.RUNNING else 0


def is_stopping(job: Job) -> bool:
    return job.still_held().filter(is_stopping=True).exists()


def finish(job: Job) -> None:
    job.still_held().update(state=State.DONE, finished_at=timezone.now(), progress=1, error="")


def retry_or_fail(job: Job, error: str) -> None:
    """End an attempt that went wrong. `error` is shown to people and must hold no call text."""
    now = timezone.now()
    if is_stopping(job):
        error = STOPPED
    elif job.attempts < (ATTEMPTS_AT_A_HANG if error == OVERRAN else 1 + len(BACK_OFF)):
        run_at = now + BACK_OFF[job.attempts - 1]
        # It has had its wait. By its new time alone it would go behind the whole backlog.
        priority = job.priority + (job.attempts == 1)
        job.still_held().update(state=State.WAITING, run_at=run_at, priority=priority, error=error)
        return
    # One transaction, so that a crash cannot leave a failed job whose owner was never told.
    with transaction.atomic():
        if job.still_held().update(state=State.FAILED, finished_at=now, error=error):
            job.refresh_from_db()
            _tell_owner(job)


def wait_for_room(job: Job) -> None:
    """Put a job back to run later, because the disk is full.

    This costs no attempt, or a full disk would turn the whole backlog into failures.
    """
    release(job.still_held(), run_at=timezone.now() + WAIT_FOR_ROOM, error=DISK_FULL)


def postpone(job: Job, wait: timedelta, reason: str) -> None:
    """Put a job back, and keep all of its kind from starting, until the wait is over.

    This costs no attempt.
    """
    until = timezone.now() + wait
    release(job.still_held(), run_at=until, error=reason)
    Job.objects.due().filter(lane=job.lane, name=job.name).update(run_at=until)


def _tell_owner(job: Job) -> None:
    kind = kinds().get(job.name)
    if kind and kind.on_failure:
        try:
            with transaction.atomic():
                kind.on_failure(job, job.error)
        except Exception as error:
            log_failure(f"The failure handler of {job}", error)


def recover(abandoned: JobQuerySet, cause: str = WORKER_DIED) -> None:
    """Count an attempt against each running job whose worker is dead."""
    # A host was only waiting for its guest, which is the one that crashed, hung or was stopped.
    guests = abandoned.filter(worker=OuterRef("worker"), started_at__gt=OuterRef("started_at"))
    hosts = set(abandoned.filter(Exists(guests)).values_list("pk", flat=True))
    for pk in list(abandoned.values_list("pk", flat=True)):
        with transaction.atomic():
            # Asked again under the lock, because a late heartbeat may have renewed the lease.
            # A frozen worker may hold that lock, and must not freeze the scheduler with it.
            if job := abandoned.select_for_update(skip_locked=True).filter(pk=pk).first():
                logger.warning("%s lost its worker.", job, extra=job.log_fields)
                if pk in hosts and not job.is_stopping:
                    release(job.still_held())
                else:
                    retry_or_fail(job, cause)


def release(running: JobQuerySet, **changes: object) -> None:
    """Give jobs back after a deliberate stop: they keep their turn and lose no attempt."""
    running.update(state=State.WAITING, attempts=F("attempts") - 1, **changes)


def revive(failed: JobQuerySet) -> int:
    """Give failed jobs a fresh set of attempts, and say how many there were."""
    return failed.filter(state=State.FAILED).update(
        state=State.WAITING, attempts=0, run_at=timezone.now(), finished_at=None, error=""
    )
