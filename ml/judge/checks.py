"""Choosing the answers that a person should check, and correcting the model's leaning by them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.special import softmax

from ml.judge.judgement import question_digest
from ml.judge.precedents import Precedents, offsets
from ml.reader.lines import NumberedLine
from ml.rubric.form import Criterion

# Of the chosen answers, the shares from the worst end, the best end and the uncertain middle. The
# rest are spread evenly. Failures are usually rare, so the worst end gets the most.
WORST, BEST, UNCERTAIN = 0.3, 0.15, 0.25

Array = NDArray[np.float32]


@dataclass(frozen=True)
class WithOffsets(Precedents):
    """Precedents, and for each question that has none, the offset that its check fitted."""

    offsets: Mapping[str, Sequence[float]]

    def leaning(
        self, criterion: Criterion, lines: Sequence[NumberedLine], features: NDArray[np.float16]
    ) -> Array:
        digest = question_digest(criterion)
        if digest in self.offsets and digest not in self.weights:
            return np.array(self.offsets[digest], np.float32)
        return super().leaning(criterion, lines, features)


def expected_by_scores(criterion: Criterion, scores: Sequence[float]) -> float:
    """How well the local model expects a call to do, from 0 (the worst option) to 1 (the best)."""
    return float(softmax(np.array(scores, float)) @ [*_shares(criterion).values()])


def expected_by_answer(criterion: Criterion, value: str, confidence: float | None) -> float:
    """The same from a bare answer, which counts for less the less sure it is."""
    return 0.5 + (_shares(criterion).get(value, 0.5) - 0.5) * (confidence or 0.5)


def _shares(criterion: Criterion) -> dict[str, float]:
    low, high = criterion.worst.points, criterion.best.points
    return {option.key: (option.points - low) / (high - low or 1) for option in criterion.options}


def spanning(expected: Sequence[float], count: int) -> list[int]:
    """The indexes of `count` calls that cover both ends, the middle and the stretches between."""
    left = sorted(range(len(expected)), key=expected.__getitem__)
    if len(left) <= count:
        return left
    worst, best = round(WORST * count), len(left) - round(BEST * count)
    chosen, left = left[:worst] + left[best:], left[worst:best]
    chosen += sorted(left, key=lambda at: abs(expected[at] - 0.5))[: round(UNCERTAIN * count)]
    left, more = [at for at in left if at not in chosen], count - len(chosen)
    return chosen + [left[int((step + 0.5) * len(left) / more)] for step in range(more)]


def fit_offset(
    criterion: Criterion, scores: Sequence[Sequence[float]], values: Sequence[str]
) -> tuple[list[float], list[str]]:
    """The offset that fits a person's answers, and the model's answer to each call under it.

    Each of those is given with an offset that was fitted without that call (leave-one-out). A call
    whose value is no option, such as `na`, gets an answer and teaches nothing.
    """
    keys, table = [option.key for option in criterion.options], np.array(scores, np.float32)

    def without(left_out: int | None) -> Array:
        rows = [at for at, value in enumerate(values) if value in keys and at != left_out]
        return offsets(table[rows], [keys.index(values[at]) for at in rows], [1.0] * len(rows))

    answers = [keys[int((own + without(at)).argmax())] for at, own in enumerate(table)]
    return without(None).tolist(), answers
