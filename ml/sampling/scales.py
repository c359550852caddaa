"""Scores from several forms on one scale. A 70 on a strict form may be a 95 on a lenient one."""

from collections.abc import Hashable, Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ml.sampling.estimates import Review, cutoff, review_weights

# Keeps the order among reviews that stand for no other call.
LEAST_WEIGHT = 0.01


def percentiles(scores: ArrayLike, weights: ArrayLike) -> NDArray[np.float64]:
    """For each score, the percentage of the weight that lies below it. Ties count half."""
    _, rows = np.unique(np.asarray(scores, float), return_inverse=True)
    mass = np.bincount(rows, np.asarray(weights, float))
    return np.asarray(100 * (np.cumsum(mass) - mass / 2) / mass.sum())[rows]


def on_one_scale(reviews: Sequence[Review], forms: Sequence[Hashable]) -> list[Review]:
    """The reviews, with each score as a percentile among the calls of its own form.

    Until a form has enough random reviews, that is among its reviewed calls. With only one form,
    the scores stay as they are.
    """
    scaled = list(reviews)
    if len(set(forms)) < 2:
        return scaled
    for form in set(forms):
        rows = [row for row, own in enumerate(forms) if own == form]
        own = [reviews[row] for row in rows]
        weights = review_weights(own) + LEAST_WEIGHT if cutoff(own) else np.ones(len(own))
        scores = percentiles([review.score for review in own], weights).tolist()
        for row, score in zip(rows, scores, strict=True):
            scaled[row] = replace(reviews[row], score=score)
    return scaled
