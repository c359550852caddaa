"""Letting others write during a long run of transactions. SQLite has one write lock for all."""

import time
from collections.abc import Iterable, Iterator
from typing import TypeVar

from django.db import connection

T = TypeVar("T")
WORK_SECONDS = 0.4
# A writer that waits is in no queue. It only tries the lock again, up to 0.1 seconds later.
PAUSE_SECONDS = 0.11


def with_pauses(items: Iterable[T]) -> Iterator[T]:
    """The items, for a loop that stores each in a short transaction of its own."""
    began = time.monotonic()
    for item in items:
        is_due = time.monotonic() - began >= WORK_SECONDS
        if is_due and connection.vendor == "sqlite" and not connection.in_atomic_block:
            time.sleep(PAUSE_SECONDS)
            began = time.monotonic()
        yield item
