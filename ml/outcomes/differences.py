"""Intervals for customers' outcomes, and how these differ between two kinds of call.

The difference is Mantel and Haenszel's weighted mean over strata. Its variance uses each kind's
overall rate, with one success and one failure added as in Agresti and Caffo's interval, so that it
holds for small strata and for rates near 0 or 1.
"""

import math
from collections.abc import Iterable
from statistics import NormalDist
from typing import NamedTuple

CONFIDENCE = 0.9
# The least calls of each kind that give a difference.
MIN_CALLS = 10


class Interval(NamedTuple):
    value: float
    low: float
    high: float


class Count(NamedTuple):
    """How many of some calls had an outcome."""

    hits: int
    calls: int


def net_promoter(promoters: int, detractors: int, answers: int) -> Interval:
    """NPS from -1 to 1. The interval adds three answers, so that a few alike still leave doubt."""
    total = answers + 3
    up, down = (promoters + 0.75) / total, (detractors + 0.75) / total
    half = _z(1) * math.sqrt((up + down - (up - down) ** 2) / total)
    return _around((promoters - detractors) / answers, up - down, half)


def difference(strata: Iterable[tuple[Count, Count]], comparisons: int = 1) -> Interval | None:
    """How much more often the first kind of call had the outcome than the second, within strata.

    The interval is widened so that `comparisons` of them hold together. None with too few calls.
    """
    both = [(one, other) for one, other in strata if one.calls and other.calls]
    totals = [Count(*map(sum, zip(*kind, strict=True))) for kind in zip(*both, strict=True)]
    if not totals or min(total.calls for total in totals) < MIN_CALLS:
        return None
    rates = [(total.hits + 1) / (total.calls + 2) for total in totals]
    first, second = (rate * (1 - rate) for rate in rates)
    weights = gaps = variance = 0.0
    for one, other in both:
        weight = one.calls * other.calls / (one.calls + other.calls)
        weights += weight
        gaps += weight * (one.hits / one.calls - other.hits / other.calls)
        variance += weight**2 * (first / one.calls + second / other.calls)
    value = gaps / weights
    return _around(value, value, _z(comparisons) * math.sqrt(variance) / weights)


def _around(value: float, centre: float, half: float) -> Interval:
    return Interval(value, min(max(centre - half, -1), value), max(min(centre + half, 1), value))


def _z(comparisons: int) -> float:
    return NormalDist().inv_cdf(1 - (1 - CONFIDENCE) / 2 / comparisons)
