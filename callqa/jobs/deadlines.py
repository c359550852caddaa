"""Ending a job that hangs.

Python cannot interrupt native code, or a socket read in another thread. So a worker keeps an alarm
set in the kernel, which ends the whole process when it rings, and the supervisor starts another.
A job's time starts again with each sign of progress, so a large input never runs out of it.
"""

import os
import signal
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import timedelta
from types import FrameType

from django.conf import settings

# The return code of a process that the alarm has ended.
RAN_OUT = -signal.SIGALRM
# Code that never lets go of the interpreter also stops the heartbeat, and so cannot be asked to
# stop. Only heartbeats keep the alarm further off than this.
LONGEST_SILENCE_SECONDS = 5 * max(settings.LEASE_SECONDS, 60)


@dataclass
class _Run:
    limit: timedelta
    since: float

    @property
    def seconds_left(self) -> float:
        return self.since + self.limit.total_seconds() * settings.PATIENCE - time.monotonic()


_changing = threading.Lock()
_run: _Run | None = None
_is_enforced = False


@contextmanager
def enforced(last_words: str = "") -> Iterator[None]:
    """Let a job's deadline end this process. Outside this block, deadlines do nothing.

    A command that has no supervisor to explain its end gives `last_words`.
    """
    global _is_enforced

    def leave(number: int, frame: FrameType | None) -> None:
        os.write(2, f"\n{last_words}\n".encode())
        os._exit(1)  # An orderly exit would wait for the thread that hangs.

    previous = signal.signal(signal.SIGALRM, leave if last_words else signal.SIG_DFL)
    _is_enforced = True
    try:
        yield
    finally:
        _is_enforced = False
        signal.signal(signal.SIGALRM, previous)


@contextmanager
def time_limit(limit: timedelta) -> Iterator[None]:
    """Within the block, the running job may go this long without progress.

    A handler uses it for a step whose size it knows, such as a recording's length.
    """
    if run := _run:
        outer, run.limit = run.limit, limit
        note_progress()
    try:
        yield
    finally:
        if run:
            run.limit = outer
            note_progress()


@contextmanager
def watched(limit: timedelta) -> Iterator[None]:
    """Around one attempt at a job, or at a batch. Meanwhile a host's time stands still."""
    global _run
    host, _run = _run, _Run(limit, time.monotonic())
    set_alarm()
    try:
        yield
    finally:
        if host:
            host.since = time.monotonic()
        _run = host
        set_alarm()


def note_progress() -> None:
    if run := _run:
        run.since = time.monotonic()
        set_alarm()


def set_alarm() -> None:
    if not _is_enforced:
        return
    with _changing:
        # Zero takes the alarm back.
        seconds = min(max(run.seconds_left, 0.001), LONGEST_SILENCE_SECONDS) if (run := _run) else 0
        signal.setitimer(signal.ITIMER_REAL, seconds)


def end_now() -> None:
    if _is_enforced and _run:
        os.kill(os.getpid(), signal.SIGALRM)
