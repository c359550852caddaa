"""A long table takes a minute to parse. Whoever asked for it may do other work in between."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TypeVar

T = TypeVar("T")

_take_break: ContextVar[Callable[[], None]] = ContextVar("take_break", default=lambda: None)


@contextmanager
def breaks_for(work: Callable[[], None]) -> Iterator[None]:
    """Within the block, `work` is called between rows, so it must usually return at once."""
    token = _take_break.set(work)
    try:
        yield
    finally:
        _take_break.reset(token)


def with_breaks(items: Iterable[T]) -> Iterator[T]:
    take_break = _take_break.get()
    for item in items:
        take_break()
        yield item
