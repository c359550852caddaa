"""What people said about calls, and the comparisons that the ranker learns from it.

A score says more than whether its call is bad. So beside the cut-off for the bottom 20%, each call
is compared with several other levels, all sharing one set of weights (a cumulative logit model).
"""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ml.assessment import Findings
from ml.dialogue import Dialogue
from ml.rubric.form import Rubric
from ml.sampling.estimates import BAD_SHARE, Cutoff, Review, cutoff, cutoff_at, review_weights

LEVELS = (0.1, 0.2, 0.35, 0.5, 0.65, 0.8)
# People move a call only where the queue looks wrong, so moves overstate its faults.
MOVE_WEIGHT = 0.5
# Customers also blame a call for prices and policies, which no agent can help.
LET_DOWN_WEIGHT = 0.25

Floats = NDArray[np.float64]


class Mark(StrEnum):
    BAD = "bad"
    FINE = "fine"
    EXEMPLARY = "exemplary"


@dataclass(frozen=True, slots=True)
class Example:
    """A call with a review, an imported score or a mark, or one that a move names.

    `findings` must come from sentence models that had not learned from this call: on their own
    training calls they look far better than they will on new ones.
    """

    id: int
    dialogue: Dialogue
    findings: Findings
    review: Review | None = None
    # From an earlier system, whose scale may differ.
    imported_score: float | None = None
    mark: Mark | None = None
    # How far to trust its label, from 0 to 1.
    weight: float = 1.0
    # The rubric that its findings are under, if that is not the one given with all the examples.
    rubric: Rubric | None = None
    # Whether the customer gave a low survey score or called again. It teaches, and is in no figure.
    let_down: bool | None = None


class Move(NamedTuple):
    """The ids of two calls, one of which a supervisor ranked as worse than the other."""

    worse: int
    better: int


@dataclass(frozen=True, slots=True)
class Labels:
    """The ranker's training labels, with a row for each call and a column for each level."""

    # How far the call is below the level, from 0 to 1. A tie lies between.
    below: Floats
    # Zero where that is unknown.
    weights: Floats
    # The share of calls expected below each level.
    shares: Floats
    # Rows of the worse and of the better call, one pair for each move.
    moves: NDArray[np.intp]

    @property
    def badness(self) -> Floats:
        """One number for each call: 0 for a typical one, and for one without a label."""
        return np.asarray(((self.below - self.shares) * self.weights).sum(1) / self._totals)

    @property
    def call_weights(self) -> Floats:
        return np.asarray(self.weights.sum(axis=1))

    @property
    def _totals(self) -> Floats:
        return np.maximum(self.call_weights, 1e-9)

    def among(self, calls: NDArray[np.bool_]) -> "Labels":
        """The same rows, with the labels and moves of all but these calls made unknown."""
        moves = self.moves[calls[self.moves].all(axis=1)]
        return Labels(self.below, self.weights * calls[:, None], self.shares, moves)


def bad_cutoff(examples: Sequence[Example]) -> Cutoff | None:
    return cutoff([example.review for example in examples if example.review])


def labels_of(examples: Sequence[Example], moves: Sequence[Move]) -> Labels:
    """Build the training labels from reviews, imported scores, marks and moves.

    Moves that name a call which is not among the examples are left out.
    """
    reviewed = np.array([e.review.score if e.review else np.nan for e in examples], float)
    imported = np.array([None if e.review else e.imported_score for e in examples], float)
    marks = [example.mark for example in examples]
    columns: list[tuple[float, Floats, float]] = []
    for scores in (reviewed, imported):
        known = scores[~np.isnan(scores)]
        levels = [(s, cutoff_at(known, np.ones(len(known)), s)) for s in LEVELS if len(known)]
        if scores is reviewed and (bad := bad_cutoff(examples)):
            levels.append((BAD_SHARE, bad))
        for share, level in levels:
            below = np.where(np.isnan(scores), np.nan, level.below(scores))
            columns.append((share, below, 1 / len(levels)))
    is_bad = np.array([mark and mark == Mark.BAD for mark in marks], float)
    is_short_of_best = np.array([mark and mark != Mark.EXEMPLARY for mark in marks], float)
    columns += [(BAD_SHARE, is_bad, 0.5), (1 - BAD_SHARE, is_short_of_best, 0.5)]

    shares, below, parts = (np.array(values).T for values in zip(*columns, strict=True))
    weights = ~np.isnan(below) * parts * np.array([e.weight for e in examples])[:, None]
    row_of = {example.id: row for row, example in enumerate(examples)}
    rows = [(row_of[a], row_of[b]) for a, b in moves if a != b and {a, b} <= row_of.keys()]
    return Labels(np.nan_to_num(below), weights, shares, np.array(rows, np.intp).reshape(-1, 2))


def with_outcomes(labels: Labels, examples: Sequence[Example]) -> Labels:
    """The labels with one more level: whether the customer was let down."""
    let_down = np.array([example.let_down for example in examples], float)
    known = ~np.isnan(let_down)
    if len(set(let_down[known])) < 2:
        return labels
    return Labels(
        np.column_stack([labels.below, np.nan_to_num(let_down)]),
        np.column_stack([labels.weights, LET_DOWN_WEIGHT * known]),
        np.append(labels.shares, let_down[known].mean()),
        labels.moves,
    )


def calls_stood_for(examples: Sequence[Example]) -> Floats:
    """Weights, with a mean of 1, that make the examples look like all calls, if any can."""
    if not bad_cutoff(examples):
        return np.ones(len(examples))
    weights = np.zeros(len(examples))
    reviews = {row: example.review for row, example in enumerate(examples) if example.review}
    weights[list(reviews)] = review_weights(list(reviews.values()))
    return np.asarray(weights / weights.mean())
