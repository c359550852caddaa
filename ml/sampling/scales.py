"""Scores from several forms on one scale. A 70 on a strict form may be a 95 on a lenient one."""

from collections.abc import Hashable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ml.sampling.estimates import Review, Reviews, cutoff, review_weights

# Keeps the order among reviews that stand for no other call.
LEAST_WEIGHT = 0.01


def percentiles(scores: ArrayLike, weights: ArrayLike) -> NDArray[np.float64]:
    """For each score, the percentage of the weight that lies below it. Ties count half."""
    _, rows = np.unique(np.asarray(scores, float), return_inverse=True)
    mass = np.bincount(rows, np.asarray(weights, float))
    return np.asarray(100 * (np.cumsum(mass) - mass / 2) / mass.sum())[rows]


def on_one_scale(reviews: Sequence[Review], forms: Sequence[Hashable]) -> list[Review]:
    """The reviews, with the scores that `scores_on_one_scale` gives."""
    scores = scores_on_one_scale(Reviews.of(reviews), np.array(list(forms))).tolist()
    return [replace(review, score=score) for review, score in zip(reviews, scores, strict=True)]


def scores_on_one_scale(reviews: Reviews, forms: NDArray[Any]) -> NDArray[np.float64]:
    """Each score as a percentile among the calls of its own form.

    Until a form has enough random reviews, that is among its reviewed calls. With only one form,
    the scores stay as they are.
    """
    scores, kinds = reviews.scores.copy(), set(forms.tolist())
    for form in kinds if len(kinds) > 1 else ():
        own = reviews.where(is_own := forms == form)
        weights = review_weights(own) + LEAST_WEIGHT if cutoff(own) else np.ones(len(own))
        scores[is_own] = percentiles(own.scores, weights)
    return scores
