"""Whether the queue finds the bad calls: the measures of Zweig et al. 2006, section 4.2.

The paper had a human score for every test call. Here they are estimated from those reviewed.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ml.sampling.estimates import (
    BAD_SHARE,
    MIN_FOR_CUTOFF,
    Estimate,
    Review,
    Reviews,
    Z,
    cutoff,
    cutoff_at,
    review_weights,
    sampling_factor,
)

CURVE_POINTS = 100
# A curve starts once it rests on this many reviews.
MIN_FOR_POINT = 5


@dataclass(frozen=True, slots=True)
class Catch:
    """The reviews found the share `found` of the bad calls; random picks would find `by_chance`."""

    found: Estimate
    by_chance: float
    lift: Estimate
    heard: int


@dataclass(frozen=True, slots=True)
class Curve:
    precision: NDArray[np.float64]
    recall: NDArray[np.float64]
    lift: NDArray[np.float64]


@dataclass(frozen=True, slots=True)
class Curves:
    """What hearing the first `heard` calls would give, under three orders."""

    heard: NDArray[np.float64]
    machine: Curve
    random: Curve
    perfect: Curve
    n: int


def catch(reviews: Sequence[Review] | Reviews, calls: int) -> Catch | None:
    """How the queue's picks did among a period's `calls`. None with too few random reviews.

    A fifth of the calls are bad by definition and every pick's score is known, so only the
    cut-off is uncertain. Its interval (Woodruff's) gives the others.
    """
    columns = Reviews.of(reviews)
    dealt = columns.where(~columns.by_hand)
    if cutoff(dealt) is None:
        return None
    scores, weights = dealt.scores, review_weights(dealt)
    by_chance = len(dealt) / max(calls, len(dealt))
    # Only the calls that nobody heard leave the cut-off in doubt.
    factor = sampling_factor(dealt.weights) * (1 - by_chance)
    error = Z * math.sqrt(BAD_SHARE * (1 - BAD_SHARE) * factor)
    # The j-th lowest of n scores lies at j / (n + 1), and its error is skewed upwards.
    skew = (1 - 2 * BAD_SHARE) * (Z * Z + 2) * factor / 6
    shares = (BAD_SHARE, max(BAD_SHARE - error + skew, 0), BAD_SHARE + error + skew)
    value, low, high = (
        min(float(cutoff_at(scores, weights, s).below(scores).mean()) / BAD_SHARE, 1 / by_chance)
        for s in shares
    )
    n = int(dealt.random.sum())
    found = Estimate(value * by_chance, low * by_chance, high * by_chance, n)
    return Catch(found, by_chance, Estimate(value, low, high, n), len(dealt))


def curves(reviews: Sequence[Review] | Reviews, calls: int) -> Curves | None:
    """Precision, recall and lift against the calls heard. None with too few random reviews.

    Each review stands for the stretch of the machine's order that is nearest to it. So the
    picks by risk draw the start of the curves in detail, and the random ones the rest.
    """
    columns = Reviews.of(reviews)
    placed = columns.where(~np.isnan(columns.shares_ahead) & ~columns.by_hand)
    n = int(placed.random.sum())
    if n < MIN_FOR_CUTOFF:
        return None
    shares, rows, counts = np.unique(placed.shares_ahead, return_inverse=True, return_counts=True)
    edges = np.concatenate([[0], (shares[1:] + shares[:-1]) / 2, [1]])
    scores, weights = placed.scores, (np.diff(edges) / counts)[rows]
    bad = np.bincount(rows, weights * cutoff_at(scores, weights, BAD_SHARE).below(scores))
    start = edges[np.searchsorted(np.cumsum(counts), MIN_FOR_POINT) + 1]
    heard = np.unique(np.ceil(np.linspace(start, 1, CURVE_POINTS) * calls))
    share = heard / calls

    def curve(found: NDArray[np.float64]) -> Curve:
        return Curve(found / share, found / BAD_SHARE, found / share / BAD_SHARE)

    machine = np.interp(share, edges, np.concatenate([[0], np.cumsum(bad)]))
    perfect = np.minimum(share, BAD_SHARE)
    return Curves(heard, curve(machine), curve(share * BAD_SHARE), curve(perfect), n)
