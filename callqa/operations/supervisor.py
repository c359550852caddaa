"""Keeping an installation's processes running, and stopping them all together."""

import logging
import os
import signal
import subprocess
import sys
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field
from functools import partial
from types import FrameType
from typing import NoReturn

from django.db import Error as DatabaseError
from django.db import connection

from callqa.jobs import deadlines, leases
from callqa.jobs.errors import describe
from callqa.jobs.models import JobQuerySet, Worker
from callqa.storage.scratch import scratch_folder

POLL_SECONDS = 0.2
# A process that dies as it starts is not started again faster than this.
RESTART_SECONDS = 3

logger = logging.getLogger(__name__)


@dataclass
class Child:
    """One run of `callqa.operations.child`, in a process group of its own."""

    title: str
    arguments: list[str]
    environment: dict[str, str] = field(default_factory=dict)
    descriptors: tuple[int, ...] = ()
    # How long it may take to finish what it is doing. Workers get none: they may be minutes
    # into one call, and their jobs survive being killed.
    grace_seconds: float = 0
    process: subprocess.Popen[bytes] | None = None
    started_at: float = float("-inf")
    scratch: ExitStack = field(default_factory=ExitStack)

    def start(self) -> None:
        self.started_at = time.monotonic()
        # Temporary files may hold unredacted audio: they stay inside the data folder, and are
        # removed here, because a killed process cannot tidy up.
        self.scratch.close()
        scratch = self.scratch.enter_context(scratch_folder())
        shared = {
            # With -P: import exactly what this process does, whatever the working folder.
            "PYTHONPATH": os.pathsep.join(sys.path),
            "TMPDIR": str(scratch),
            # A line for each request and job, unless a person is watching the terminal.
            "CALLQA_LOG_LEVEL": os.environ.get("CALLQA_LOG_LEVEL")
            or ("warning" if sys.stderr.isatty() else "info"),
        }
        self.process = subprocess.Popen(
            [sys.executable, "-P", "-m", "callqa.operations.child", *self.arguments],
            env=os.environ | self.environment | shared,
            pass_fds=self.descriptors,
            # Never written to. It closes when this process ends, however it ends.
            stdin=subprocess.PIPE,
            process_group=0,
        )

    def has_died(self) -> bool:
        return self.process is not None and self.process.poll() is not None

    def stop(self, settle_jobs: Callable[[JobQuerySet], None]) -> None:
        """End the process and whatever it started, then deal with the jobs that it held."""
        if self.process is None:
            return
        if self.grace_seconds:
            self.process.terminate()
            with suppress(subprocess.TimeoutExpired):
                self.process.wait(self.grace_seconds)
        # macOS answers "not permitted" for a group that holds only the dead.
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(self.process.pid, signal.SIGKILL)
        self.process.communicate()
        with suppress(OSError):
            self.scratch.close()
        pid, self.process = self.process.pid, None
        if self.arguments[0] == "worker":
            self._sign_off(pid, settle_jobs)

    def _sign_off(self, pid: int, settle_jobs: Callable[[JobQuerySet], None]) -> None:
        connection.close()  # It has been idle for long, and the database may have restarted.
        try:
            settle_jobs(leases.held_by(pid))
            Worker.objects.filter(name=leases.worker_name(pid)).delete()
        except DatabaseError as error:
            logger.warning("Jobs of the %s wait out their lease: %s", self.title, describe(error))


@contextmanager
def stopping(children: Iterable[Child]) -> Iterator[None]:
    """Ctrl-C, SIGTERM or a closed terminal leaves the block; leaving it stops the children."""
    signals = [signal.SIGINT, signal.SIGTERM]
    if signal.getsignal(signal.SIGHUP) != signal.SIG_IGN:  # As under nohup.
        signals.append(signal.SIGHUP)

    def ignore_signals() -> None:
        for number in signals:
            signal.signal(number, signal.SIG_IGN)

    def interrupt(number: int, frame: FrameType | None) -> None:
        ignore_signals()
        raise KeyboardInterrupt

    previous = {number: signal.signal(number, interrupt) for number in signals}
    try:
        with suppress(KeyboardInterrupt):
            yield
    finally:
        ignore_signals()
        # Workers go first, so that none still holds the database when a request needs it.
        for child in sorted(children, key=lambda child: child.grace_seconds):
            child.stop(leases.release)
        for number, handler in previous.items():
            signal.signal(number, handler)


def _clear_up_after(dead: Child) -> None:
    if dead.process and dead.process.returncode == deadlines.RAN_OUT:
        logger.warning("The %s was ended to stop its job, and is being restarted.", dead.title)
        dead.stop(partial(leases.recover, cause=leases.OVERRAN))
    else:
        logger.error("The %s stopped unexpectedly and is being restarted.", dead.title)
        dead.stop(leases.recover)


def keep_running(children: list[Child]) -> NoReturn:
    while True:
        for child in children:
            if child.has_died():
                _clear_up_after(child)
            if child.process is None and time.monotonic() > child.started_at + RESTART_SECONDS:
                try:
                    child.start()
                except OSError as error:
                    # With the disk or the memory full, the other processes must still run.
                    logger.error("The %s cannot start yet: %s", child.title, describe(error))
        time.sleep(POLL_SECONDS)
