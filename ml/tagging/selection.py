"""The workbench's order: which sentences a person should label next.

The model's doubt picks the candidates. Among them, each choice is the sentence that best stands for
doubtful sentences unlike any labelled or chosen so far (greedy facility location). So common
wordings come before oddities, and no wording comes twice.
"""

import heapq
from collections.abc import Iterator
from itertools import islice

import numpy as np
from numpy.typing import ArrayLike, NDArray

# Sentences whose vectors have a higher cosine than this say the same thing.
NEAR_DUPLICATE = 0.95
CANDIDATES = 2000
# How fast a label stops speaking for other sentences as their cosine falls.
SHARPNESS = 6.0


def next_to_label(
    vectors: NDArray[np.floating],
    probabilities: NDArray[np.floating] | None,
    labelled: ArrayLike,
    count: int,
    seed: int = 0,
) -> list[int]:
    """Up to `count` rows of the pool, the most informative first.

    `vectors` are the pool's stored unit vectors, labelled sentences included. `probabilities` has a
    column for each tag (NaN where it does not apply), or is None before there is a model.
    `labelled` is a mask or row numbers.
    """
    done = np.zeros(len(vectors), bool)
    if np.size(labelled):
        done[np.asarray(labelled)] = True
    values = np.ones(len(vectors)) if probabilities is None else _doubt(probabilities)
    rows = np.random.default_rng(seed).permutation(np.flatnonzero(~done))
    rows = rows[np.argsort(-values[rows], kind="stable")]
    return list(islice(_in_order(vectors, values, rows, vectors[done].astype(np.float32)), count))


def _doubt(probabilities: NDArray[np.floating]) -> NDArray[np.floating]:
    """How much a label for each sentence would tell, from the tags' probabilities.

    It is highest for a likely but unsure yes, since examples of a tag are what training lacks. It
    is summed over tags, with more weight on those that few sentences may have.
    """
    doubt = np.nan_to_num(probabilities * np.sqrt(1 - probabilities))
    return np.asarray(doubt @ (1 + doubt.sum(axis=0)) ** -0.5 + 1e-9)


def _in_order(
    vectors: NDArray[np.floating],
    values: NDArray[np.floating],
    rows: NDArray[np.intp],
    seen: NDArray[np.float32],
) -> Iterator[int]:
    for start in range(0, len(rows), CANDIDATES):
        candidates = rows[start : start + CANDIDATES]
        points = vectors[candidates].astype(np.float32)
        nearest = (points @ seen.T).max(axis=1, initial=0)
        # A blank sentence has a vector of zeros.
        new = (nearest < NEAR_DUPLICATE) & points.any(axis=1)
        candidates, points = candidates[new], points[new]
        chosen = []
        for position in _greedy(points @ points.T, nearest[new], values[candidates]):
            chosen.append(position)
            yield int(candidates[position])
        seen = np.vstack([seen, points[chosen]])


def _greedy(
    cosines: NDArray[np.float32], nearest: NDArray[np.float32], values: NDArray[np.floating]
) -> Iterator[int]:
    """Yield the candidates' positions, each time the one that covers the most uncovered value.

    `nearest` is each candidate's highest cosine with a sentence that is labelled or chosen.
    """
    reach, covered = np.exp(SHARPNESS * (cosines - 1)), np.exp(SHARPNESS * (nearest - 1))
    # Gains only fall, so an old gain is a bound and few need working out again after a choice.
    queue = [(-np.inf, position) for position in range(len(values))]
    while queue:
        _, position = heapq.heappop(queue)
        if nearest[position] >= NEAR_DUPLICATE:
            continue
        entry = (-float(np.maximum(reach[position] - covered, 0) @ values), position)
        if queue and entry > queue[0]:
            heapq.heappush(queue, entry)
        else:
            yield position
            nearest, covered = (
                np.maximum(nearest, cosines[position]),
                np.maximum(covered, reach[position]),
            )
