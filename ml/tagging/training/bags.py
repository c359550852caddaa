"""Multiple-instance learning: of a call's sentences, which is the one that a detector missed?

After EM-DD (Zhang and Goldman 2001), with nearest neighbours in place of a fitted concept. The
sentence sought resembles those known to have the tag, and something in the other calls that have
it, but nothing in the calls that lack it.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

NEIGHBOURS = 3
ROUNDS = 3
# How much a likeness to the tag's own description counts. It decides while little else is known.
DESCRIPTION_WEIGHT = 0.25

Vectors = NDArray[np.float32]


def witnesses(
    bags: Sequence[Vectors], positives: Vectors, negatives: Vectors, description: Vectors
) -> list[tuple[int, float]]:
    """Each bag's likeliest row, and its margin: above 0 it is more like the tag than not.

    All are unit vectors. No bag is empty, and none votes for itself.
    """
    known = [_nearest(bag @ positives.T) for bag in bags]
    priors = [
        DESCRIPTION_WEIGHT * bag @ description - _nearest(bag @ negatives.T).mean(axis=1)
        for bag in bags
    ]
    # In the first round any sentence of a bag may be its witness.
    voters = list(bags)
    for _ in range(ROUNDS):
        pooled, starts = np.concatenate(voters), np.cumsum([0, *map(len, voters[:-1])])
        picks = []
        for number, bag in enumerate(bags):
            others = np.delete(np.maximum.reduceat(bag @ pooled.T, starts, axis=1), number, axis=1)
            margins = _nearest(np.hstack([known[number], others])).mean(axis=1) + priors[number]
            picks.append((int(margins.argmax()), float(margins.max())))
        voters = [bag[[row]] for bag, (row, _) in zip(bags, picks, strict=True)]
    return picks


def _nearest(similarities: Vectors) -> Vectors:
    """Each row's few highest similarities. Missing neighbours count as unrelated ones."""
    padded = np.pad(similarities, ((0, 0), (0, NEIGHBOURS)))
    return np.partition(padded, -NEIGHBOURS, axis=1)[:, -NEIGHBOURS:]
