"""Finding reasons among calls. Those already known stay as they are, and only gain examples."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import linear_sum_assignment

from ml.reasons.clustering import Labels, Vectors, cluster
from ml.reasons.examples import LEAST_FIT, NO_REASON, Examples, fit_to_each_other

# Indexes of calls.
Group = NDArray[np.intp]

FEWEST_EXAMPLES = 5
MOST_EXAMPLES = 80
# A group is a new reason if its calls fit each other this much better than any known reason.
NOVELTY = 0.12
# A known reason takes on only examples that fit it this well, so that it does not drift.
SURE_FIT = 0.6


@dataclass(frozen=True)
class Discovery:
    # The examples of each new reason, the largest first.
    new: list[Group]
    # Further examples of known reasons, by their ids.
    more: dict[int, Group]


def discover(
    vectors: Vectors, known: Examples | None = None, is_taken: NDArray[np.bool_] | None = None
) -> Discovery:
    """Look for reasons among some calls. `is_taken` marks those that are examples already."""
    known = known or Examples(vectors[:0], np.zeros(0, np.intp))
    is_free = np.ones(len(vectors), bool) if is_taken is None else ~is_taken
    reasons, fits = known.best(vectors)
    new: list[Group] = []
    sure: list[int] = []
    for group in _groups(vectors, np.arange(len(vectors))):
        free = group[is_free[group]]
        if (examples := _as_new_reason(vectors, free, fits)) is not None:
            new.append(examples)
        else:
            [(commonest, _)] = Counter(reasons[group]).most_common(1)
            sure += list(free[(reasons[free] == commonest) & (fits[free] >= SURE_FIT)])
    # Beside common reasons, a rare one gets no group to itself. It does among what is left over.
    for examples in new:
        fits = np.maximum(fits, Examples(vectors[examples], examples * 0).best(vectors)[1])
    for group in _groups(vectors, np.flatnonzero(is_free & (fits < LEAST_FIT))):
        if (examples := _as_new_reason(vectors, group, fits)) is not None:
            new.append(examples)
    counts, ordered = Counter(known.reasons), np.sort(np.array(sure, np.intp))
    more = {
        int(pk): evenly(ordered[reasons[ordered] == pk], MOST_EXAMPLES - counts[pk])
        for pk in set(reasons[ordered]) - {NO_REASON}
        if counts[pk] < MOST_EXAMPLES
    }
    return Discovery(sorted(new, key=len, reverse=True), more)


def _groups(vectors: Vectors, among: Group) -> Iterator[Group]:
    if len(among) >= FEWEST_EXAMPLES:
        labels = cluster(vectors[among])
        yield from (among[labels == label] for label in np.unique(labels))


def _as_new_reason(vectors: Vectors, group: Group, known_fits: Vectors) -> Group | None:
    """The examples that a group would give, if it is a reason and none that is known."""
    # No more than a known reason has, since the fit rises with the number of examples.
    group = evenly(group, MOST_EXAMPLES)
    if len(group) < FEWEST_EXAMPLES:
        return None
    fits = fit_to_each_other(vectors[group])
    examples = group[fits >= LEAST_FIT]
    is_new = np.median(fits - known_fits[group]) >= NOVELTY
    return examples if is_new and len(examples) >= FEWEST_EXAMPLES else None


def evenly(group: Group, most: int) -> Group:
    """At most that many, taken from all through the group."""
    return group.take(np.linspace(0, len(group) - 1, min(most, len(group))).round().astype(int))


def successors(groups: Sequence[Group], before: Labels) -> dict[int, int]:
    """By a group's position, the earlier reason that it continues: they share the most calls."""
    earlier = np.setdiff1d(before, [NO_REASON])
    shared = np.array([[(before[group] == pk).sum() for pk in earlier] for group in groups])
    pairs = zip(*linear_sum_assignment(-shared.reshape(len(groups), len(earlier))), strict=True)
    return {int(at): int(earlier[which]) for at, which in pairs if shared[at, which]}
