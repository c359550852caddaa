"""Which calls are held out, and whether a new model may replace the current one.

A kind of model joins the loop with a trainer that gives a `Candidate`; see `runs.py`.
"""

import hashlib
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

HELD_OUT_ONE_IN = 5

# Takes the share done, and what is being done.
Progress = Callable[[float, str], None]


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
    # Empty if too few calls are held out to measure anything.
    figures: Sequence[Figure]
    # Writes its files into a folder. Called only for a model that passes.
    save: Callable[[Path], object]
    # Those that it learned from. Without them, erasing any call that it could have marks it.
    calls: Collection[int] | None = None


def is_held_out(call: int | str) -> bool:
    """Whether a call is kept out of training, to test models on.

    The call's id alone decides, so no model of any run has learned from such a call.
    """
    return _lot(call, "held out") % HELD_OUT_ONE_IN == 0


def half_of(call: int | str) -> int:
    return _lot(call, "half") % 2


def _lot(call: int | str, purpose: str) -> int:
    return int.from_bytes(hashlib.sha256(f"{purpose}:{call}".encode()).digest()[:8])


def gain(figures: Sequence[Figure]) -> float:
    """How much better the candidate is, with each figure counting by the calls behind it."""
    total = sum(figure.calls * (figure.candidate - figure.current) for figure in figures)
    # Rounded, so that float dust does not decide between equals.
    return round(total / sum(figure.calls for figure in figures), 9)
