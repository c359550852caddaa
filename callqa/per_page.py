"""Answers that many parts of one page ask for, such as a person's blind calls, are read once."""

from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import wraps
from typing import Any, TypeVar, TypeVarTuple, cast

Arguments = TypeVarTuple("Arguments")
Result = TypeVar("Result")

_answers: ContextVar[dict[Hashable, Any] | None] = ContextVar("answers", default=None)


@contextmanager
def showing_a_page() -> Iterator[None]:
    """Only for a request that changes nothing. Elsewhere, every call reads afresh."""
    outside = _answers.set({})
    try:
        yield
    finally:
        _answers.reset(outside)


def once_a_page(read: Callable[[*Arguments], Result]) -> Callable[[*Arguments], Result]:
    @wraps(read)
    def remembering(*arguments: *Arguments) -> Result:
        if (answers := _answers.get()) is None:
            return read(*arguments)
        if (key := (read, arguments)) not in answers:
            answers[key] = read(*arguments)
        return cast("Result", answers[key])

    return remembering
