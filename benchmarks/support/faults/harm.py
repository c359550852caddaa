"""The faults. Each strikes only processes, servers and disks that the benchmark made."""

import errno
import random
import sqlite3
import subprocess
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from functools import partial
from pathlib import Path

import psutil

from benchmarks.support.deployment import Deployment
from benchmarks.support.faults.neighbours import CHAT, Neighbours
from benchmarks.support.own_servers import PATIENCE_SECONDS, Server, wait_for

DISK_MEGABYTES = 256
AIM_SECONDS = 4
JOB_OF = {
    "quick": "scoring.assess",
    "speech": "scoring.transcribe",
    "reading": "judge.answer",
    "sending": "notices.%",
    "slow": "reasons.discover",
}


@contextmanager
def small_disk(folder: Path) -> Iterator[Path | None]:
    """A tmpfs on the folder, or None where this user may not mount one."""
    folder.mkdir(parents=True)
    mount = ["mount", "-t", "tmpfs", "-o", f"size={DISK_MEGABYTES}m", "tmpfs", str(folder)]
    if subprocess.run(mount, capture_output=True, check=False).returncode:
        yield None
        return
    try:
        yield folder
    finally:
        subprocess.run(["umount", "--lazy", str(folder)], check=True)


class Harm:
    """A method gives False if it found nothing to strike, and is then not counted."""

    def __init__(self, deployment: Deployment, disk: Path | None, start: Callable[[], None]):
        self.deployment, self.disk, self._start = deployment, disk, start
        self.killed_at_work = 0
        self._rng = random.Random(0)
        self._frozen: psutil.Process | None = None

    def kill(self, *role: str) -> bool:
        def candidates() -> list[psutil.Process]:
            return [each for each in self.deployment.processes(*role) if each != self._frozen]

        found = wait_for(candidates, PATIENCE_SECONDS)
        return bool(found) and _signal(self._rng.choice(found).kill)

    def kill_worker(self, lane: str) -> bool:
        """At work, if it can be caught at it."""
        if held := wait_for(lambda: self._held(lane), AIM_SECONDS, pause=0.05):
            time.sleep(self._rng.uniform(0, 0.8 if lane == "speech" else 0.05))
            job, worker = self._rng.choice(held)
            self.killed_at_work += (job, worker) in self._held(lane)
            return _signal(worker.kill)
        return self.kill("worker", lane)

    def kill_discovery(self) -> bool:
        """While it looks for the reasons for calling, which it first does after fifty calls."""
        held = wait_for(lambda: self._held("slow"), PATIENCE_SECONDS, pause=0.3)
        return bool(held) and _signal(held[0][1].kill)

    def hang(self, outside: Neighbours, path: str, press: Callable[[str], int]) -> bool:
        """Until the worker lets go: a webhook's after a time, the reader's when Stop is pressed.

        The reader's deadline is over a quarter of an hour.
        """
        outside.to_hang.add(path)
        if not wait_for(lambda: path in outside.hanging, PATIENCE_SECONDS / 3):
            outside.to_hang.discard(path)
            return False

        def has_let_go() -> bool:
            for job, _ in self._held("reading") if path == CHAT else ():
                press(f"/system/stop/{job}/")
            return path not in outside.hanging

        if not wait_for(has_let_go, PATIENCE_SECONDS, pause=2):
            raise RuntimeError(f"The hang at {path} was never ended.")
        return True

    def hang_mail(self, outside: Neighbours) -> bool:
        """Until the job's deadline ends its worker."""
        mail = outside.mail
        mail.is_to_hang = True
        if not wait_for(lambda: mail.is_hanging, PATIENCE_SECONDS):
            mail.is_to_hang = False
            return False
        if not wait_for(lambda: not mail.is_hanging, PATIENCE_SECONDS, pause=1):
            raise RuntimeError("The mail server's hang was never ended.")
        return True

    def stop_mail(self, outside: Neighbours, seconds: float) -> bool:
        outside.mail.is_down = True
        time.sleep(seconds)
        outside.mail.is_down = False
        return True

    @contextmanager
    def lanes_held(self, *lanes: str) -> Iterator[None]:
        """As by hours of training, or one long recording."""
        workers = [each for lane in lanes for each in self.deployment.processes("worker", lane)]
        for worker in workers:
            _signal(worker.suspend)
        try:
            yield
        finally:
            for worker in workers:
                _signal(worker.resume)

    def kill_everything(self) -> bool:
        self.deployment.stop(kill=True)
        self._start()
        return True

    def restart(self, server: Server | None) -> bool:
        assert server
        server.crash()
        time.sleep(self._rng.uniform(0, 2))
        server.start()
        return True

    def empty_embedded_broker(self) -> bool:
        with closing(sqlite3.connect(self.deployment.home / "broker.sqlite3")) as broker, broker:
            broker.execute("DELETE FROM kombu_message")
        return True

    def fill_disk(self) -> bool:
        """For some seconds, taking up at once whatever room the product frees."""
        if self.disk is None:
            return False
        ends = time.monotonic() + self._rng.uniform(2, 5)
        with (self.disk / "ballast").open("wb", buffering=0) as ballast:
            while time.monotonic() < ends:
                try:
                    ballast.write(bytes(2**20))
                except OSError as error:
                    if error.errno != errno.ENOSPC:
                        raise
                    time.sleep(0.02)
        (self.disk / "ballast").unlink()
        return True

    def freeze_worker(self, lease_seconds: int) -> bool:
        """Until its job has been taken from it. It then wakes, and believes that it has the job."""
        while held := self._next_recording():
            job, self._frozen = held[0]
            _signal(self._frozen.suspend)
            # Where there is no second worker to finish it, the time runs out.
            wait_for(partial(self._is_over, job), 1.5 * lease_seconds, pause=1)
            woken, self._frozen = self._frozen, None
            # Unless another fault has killed it meanwhile.
            if _signal(woken.resume):
                return True
        return False

    def poison_recording(self) -> bool:
        """Kill every worker that takes it up, as a crashing decoder would, until it fails."""
        while held := self._next_recording():
            poisoned, deadline = held[0][0], time.monotonic() + 2 * PATIENCE_SECONDS
            while not self._is_over(poisoned) and time.monotonic() < deadline:
                for job, worker in self._held("speech"):
                    if job == poisoned:
                        _signal(worker.kill)
                time.sleep(0.4)
            if self._state(poisoned) == "failed":
                return True
        return False

    def _next_recording(self) -> list[tuple[int, psutil.Process]]:
        return wait_for(lambda: self._held("speech"), PATIENCE_SECONDS / 3, pause=0.4)

    def _is_over(self, job: int) -> bool:
        return self._state(job) in ("done", "failed")

    def _held(self, lane: str) -> list[tuple[int, psutil.Process]]:
        running = self.deployment.peek(
            "SELECT id, worker FROM jobs_job"
            f" WHERE state = 'running' AND name LIKE '{JOB_OF[lane]}'"
        )
        workers = self.deployment.processes("worker", lane) if running else []
        return [
            (job, worker)
            for job, name in running
            for worker in workers
            if name.endswith(f":{worker.pid}") and worker != self._frozen
        ]

    def _state(self, job: int) -> str:
        rows = self.deployment.peek(f"SELECT state FROM jobs_job WHERE id = {job}")
        return str(rows[0][0]) if rows else ""


def _signal(send: Callable[[], None]) -> bool:
    with suppress(psutil.NoSuchProcess):
        send()
        return True
    return False
