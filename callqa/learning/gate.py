"""Which calls are held out, and whether a new model may replace the current one.

A kind of model joins the loop with a trainer that gives a `Candidate`; see `runs.py`.
"""

import hashlib
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

from callqa.trained.models import ModelVersion

HELD_OUT_ONE_IN = 5

# Takes the share done, and what is being done.
Progress = Callable[[float, str], None]
# A call's id, or what stands for one where a labelled sentence came from a file.
CallId = TypeVar("CallId", int, str)


class TooLittle(Exception):
    """There is not enough to learn from. The message says what would be."""


@dataclass(frozen=True)
class Figure:
    """Both models, measured on the same calls, which neither learned from. Higher is better."""

    title: str
    current: float
    candidate: float
    calls: int
    # Each part of the calls was held out in turn, since too few are set aside for good so far.
    in_turn: bool = False


@dataclass(frozen=True)
class Candidate:
    data: Mapping[str, int]
    settings: Mapping[str, object]
    # Measures it beside a version, or beside having none. Empty if there are too few calls for it.
    compare: Callable[[ModelVersion | None], Sequence[Figure]]
    # Writes its files into a folder. Called only for a model that passes.
    save: Callable[[Path], object]
    # Those that it learned from. Without them, erasing any call that it could have marks it.
    calls: Collection[int] | None = None
    # Why it must not be used, whatever its figures.
    objection: str = ""


def is_held_out(call: int | str) -> bool:
    """Whether a call is kept out of training, to test models on.

    The call's id alone decides, so no version that is kept has learned from such a call.
    """
    return _lot(call, "held out") % HELD_OUT_ONE_IN == 0


def half_of(call: int | str) -> int:
    return _lot(call, "half") % 2


def folds_against(
    rival: ModelVersion | None, learning: Collection[CallId], count: int = 2
) -> list[frozenset[CallId]]:
    """Split the calls that a candidate learned from, and its rival did not, into folds.

    While few calls are held out for good, each fold is a test too: the candidate is trained again
    without it. Two folds are the halves of `half_of`.
    """
    if rival is None or rival.is_starter:
        unseen = list(learning)
    else:
        seen = set(rival.lessons.values_list("call", flat=True))
        # Whatever a version does not list, it may have learned from.
        listed = (call for call in learning if rival.lists_lessons and str(call).isdigit())
        unseen = [call for call in listed if int(call) not in seen]
    return folds_of(unseen, count)


def folds_of(calls: Collection[CallId], count: int) -> list[frozenset[CallId]]:
    folds = (frozenset(c for c in calls if _lot(c, "half") % count == n) for n in range(count))
    return [fold for fold in folds if fold]


def _lot(call: int | str, purpose: str) -> int:
    return int.from_bytes(hashlib.sha256(f"{purpose}:{call}".encode()).digest()[:8])


def gain(figures: Sequence[Figure]) -> float:
    """How much better the candidate is, with each figure counting by the calls behind it."""
    total = sum(figure.calls * (figure.candidate - figure.current) for figure in figures)
    # Rounded, so that float dust does not decide between equals.
    return round(total / sum(figure.calls for figure in figures), 9)
