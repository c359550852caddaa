"""Which function does which job. Apps declare theirs in `tasks.py`.

Every process imports every `tasks.py`, so handlers import heavy libraries in their bodies.
A job whose worker dies runs again, so running a handler twice must do no harm.
"""

import functools
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import timedelta
from typing import TypeVar

from django.utils.module_loading import autodiscover_modules

from callqa.jobs.models import Job, Lane

__all__ = ["JobType", "Lane", "batch_job", "job", "kinds"]

BatchHandler = Callable[[list[Job]], Iterator[Job]]
OnFailure = Callable[[Job, str], object]
Handler = TypeVar("Handler", bound=Callable[..., object])

# How long a job may go without progress, unless it declares a `time_limit`. The slow lane's is long
# because on a busy machine it gets only a small share of the processor.
TIME_LIMITS = {
    Lane.SPEECH: timedelta(minutes=15),
    Lane.QUICK: timedelta(minutes=15),
    Lane.IMPORTING: timedelta(minutes=15),
    Lane.READING: timedelta(minutes=30),
    Lane.SENDING: timedelta(seconds=40),
    Lane.SLOW: timedelta(hours=3),
}


@dataclass(frozen=True)
class JobType:
    lane: Lane
    run: BatchHandler
    time_limit: timedelta
    batch_size: int = 1
    every: timedelta | None = None
    on_failure: OnFailure | None = None


_kinds: dict[str, JobType] = {}


def job(
    name: str,
    lane: Lane = Lane.QUICK,
    *,
    every: timedelta | None = None,
    on_failure: OnFailure | None = None,
    time_limit: timedelta | None = None,
) -> Callable[[Handler], Handler]:
    """Declare `handler(job, **arguments)`. With `every`, the scheduler also starts it."""

    def declare(handler: Handler) -> Handler:
        def run(jobs: list[Job]) -> Iterator[Job]:
            (only,) = jobs
            handler(only, **only.arguments)
            yield only

        limit = time_limit or TIME_LIMITS[lane]
        _kinds[name] = JobType(lane, run, limit, every=every, on_failure=on_failure)
        return handler

    return declare


def batch_job(
    name: str, lane: Lane, *, size: int, on_failure: OnFailure | None = None
) -> Callable[[BatchHandler], BatchHandler]:
    """Declare a generator that takes up to `size` waiting jobs and yields each as it finishes."""

    def declare(handler: BatchHandler) -> BatchHandler:
        _kinds[name] = JobType(lane, handler, TIME_LIMITS[lane], size, on_failure=on_failure)
        return handler

    return declare


@functools.cache
def kinds() -> dict[str, JobType]:
    autodiscover_modules("tasks")
    return _kinds
