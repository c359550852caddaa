"""A reason is known only by its example calls, so there is no model from which to erase one."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from ml.reasons.clustering import Labels, Vectors

NO_REASON = -1
# A call's fit to a reason is its mean cosine with this many of the reason's nearest examples.
NEAREST = 3
# Below this fit, a call has no reason.
LEAST_FIT = 0.4
# A call keeps its reason unless another fits better by this much.
LOYALTY = 0.02


@dataclass(frozen=True)
class Examples:
    vectors: Vectors
    # For each vector, the id of its reason. An example of `NO_REASON` is one that fits none.
    reasons: Labels

    def plus(self, vectors: Vectors, reasons: Labels) -> Self:
        return type(self)(np.vstack([self.vectors, vectors]), np.append(self.reasons, reasons))

    def classify(self, vectors: Vectors, before: Labels | None = None) -> Labels:
        """Each vector's reason, or `NO_REASON`. `before` has the reasons that they had so far."""
        return self.best(vectors, before)[0]

    def best(self, vectors: Vectors, before: Labels | None = None) -> tuple[Labels, Vectors]:
        """Each vector's reason, and its fit to the reason that is nearest."""
        if not len(self.reasons):
            return np.full(len(vectors), NO_REASON), np.zeros(len(vectors), np.float32)
        ids, cosines = np.unique(self.reasons), vectors @ self.vectors.T
        fits = np.column_stack([_mean_of_highest(cosines[:, self.reasons == pk]) for pk in ids])
        favoured = fits if before is None else fits + LOYALTY * (before[:, None] == ids)
        is_found = favoured.max(axis=1) >= LEAST_FIT
        return np.where(is_found, ids[favoured.argmax(axis=1)], NO_REASON), fits.max(axis=1)


def fit_to_each_other(vectors: Vectors) -> Vectors:
    """How well each vector would fit a reason that had all the others as its examples."""
    cosines = vectors @ vectors.T
    np.fill_diagonal(cosines, 0)
    return _mean_of_highest(cosines)


def _mean_of_highest(cosines: Vectors) -> Vectors:
    means: Vectors = np.sort(cosines, axis=1)[:, -NEAREST:].mean(axis=1)
    return means
