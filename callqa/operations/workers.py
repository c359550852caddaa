"""The background processes, and how they share the machine's cores."""

import os
from collections import Counter
from collections.abc import Iterable, Sequence

from callqa.jobs.broker import wake
from callqa.jobs.models import Lane
from callqa.operations.supervisor import Child, keep_running, stopping
from ml.speech.cores import usable_cores

# Pages and sending come first, then scoring, then a backlog of calls, and training last.
# An import is not lowered, since it would then hold SQLite's write lock while it waits for a core.
# At 19, training would all but stand still for as long as there is a call to transcribe or read.
NICENESS = {
    Lane.SENDING: 0,
    Lane.IMPORTING: 0,
    Lane.QUICK: 5,
    Lane.SPEECH: 10,
    Lane.READING: 10,
    Lane.SLOW: 15,
}
MOST_THREADS = {Lane.QUICK: 2, Lane.SENDING: 1, Lane.IMPORTING: 1}


def lanes_meant_by(named: Sequence[Lane]) -> list[Lane]:
    """`quick` and `slow` bring other lanes with them, so naming three covers all work."""
    wanted = Counter(named)
    if wanted[Lane.QUICK]:
        wanted.setdefault(Lane.IMPORTING, 1)
    if slow := wanted[Lane.SLOW]:
        wanted.setdefault(Lane.READING, slow)
        wanted.setdefault(Lane.SENDING, 1)
    return list(wanted.elements())


def work(lanes: Iterable[Lane]) -> None:
    """Run the lanes' workers and a scheduler until interrupted."""
    children = background_processes(lanes)
    prepare_broker()
    with stopping(children):
        keep_running(children)


def background_processes(lanes: Iterable[Lane]) -> list[Child]:
    workers = [
        Child(f"{lane} worker", ["worker", lane, str(NICENESS[lane])], thread_settings(lane, count))
        for lane, count in Counter(lanes).items()
        for _ in range(count)
    ]
    return [*workers, Child("scheduler", ["scheduler"])]


def prepare_broker() -> None:
    """Wake every lane once, so that the embedded broker's tables exist before workers start.

    The first message creates those tables, and workers would race to create them.
    """
    for lane in Lane:
        wake(lane)


def thread_settings(lane: Lane, workers: int) -> dict[str, str]:
    """What torch and NumPy read as they load. The operator's own values win."""
    share = max(usable_cores() // workers, 1)
    threads = min(share, MOST_THREADS.get(lane, share))
    defaults = {
        "OMP_NUM_THREADS": str(threads),
        # Lanes share cores, so a thread that waits must soon sleep instead of spinning.
        "OMP_WAIT_POLICY": "PASSIVE",
        "GOMP_SPINCOUNT": "10000",
        # OpenBLAS has a pool of its own, which always spins.
        "OPENBLAS_NUM_THREADS": "1",
    }
    return {name: os.environ.get(name, value) for name, value in defaults.items()}
