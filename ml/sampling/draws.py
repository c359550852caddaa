"""The random slice: drawing calls so that weighted reviews stand for all calls.

Calls picked for their risk leave the pool before later draws, so the chance of one draw is not
enough to weight by. Every call instead carries a running `chance`: how likely it is that some
draw so far would have taken it. A draw raises the lowest chances to a common level, and takes
each call with the probability that makes that level true. The level is then written to every
call in scope, *including those already heard*, and `weight` compares a review's chance when it
was picked with its call's chance now.
"""

import calendar
import math
from datetime import date
from enum import StrEnum

import numpy as np
from numpy.typing import ArrayLike, NDArray

# Quotas are paced to be full this long before the month ends, in case nobody reviews then.
SPARE_DAYS = 5
GOLDEN_RATIO = (1 + math.sqrt(5)) / 2


class How(StrEnum):
    """Why a call was reviewed."""

    HAND = "hand"
    AUTO_FAIL = "auto_fail"
    RISK = "risk"
    RANDOM = "random"
    QUOTA = "quota"  # At random among one agent's calls.

    @property
    def is_random(self) -> bool:
        return self in (How.RANDOM, How.QUOTA)


RANDOM_PICKS = [how for how in How if how.is_random]


def weight(how: How, chance_when_picked: float, chance_now: float) -> float:
    return float(weights([how], [chance_when_picked], [chance_now])[0])


def weights(hows: ArrayLike, when_picked: ArrayLike, now: ArrayLike) -> NDArray[np.float64]:
    """How many calls each review stands for. Over many deals, every call's expected weight is 1.

    With chances a (when picked) and b (now), a call due to be picked for its risk was drawn
    first with probability a, and a/b + (1 - a) * its weight as a risk pick must be 1.
    """
    how, a, b = np.asarray(hows, str), np.asarray(when_picked, float), np.asarray(now, float)
    with np.errstate(divide="ignore", invalid="ignore"):
        by_risk = np.where(a < b, (1 - a / b) / (1 - a), 0)
        found = np.where(np.isin(how, RANDOM_PICKS) | (b >= 1), 1 / b, by_risk)
    return np.where((how == How.HAND.value) | (b <= 0), 0.0, found)


def quota_due(agent: int, done: int, quota: int, today: date) -> int:
    """How many quota draws an agent is behind by, with the quota spread over the month.

    `done` counts this month's `How.QUOTA` reviews only. If a lucky `How.RANDOM` draw counted,
    an agent's later chances would depend on it, and that call would be given too much weight.
    """
    days = calendar.monthrange(today.year, today.month)[1] - SPARE_DAYS
    # So that the agents do not all fall due on the same day.
    stagger = agent * GOLDEN_RATIO % 1
    return max(0, math.floor(quota * min(today.day / days, 1) + stagger) - done)


def draw(
    chances: NDArray[np.float64], count: float, rng: np.random.Generator
) -> tuple[NDArray[np.intp], float]:
    """Draw `count` calls (rounded at random): their indexes, and the level that chances reach.

    The sample is systematic, so it spreads evenly along the order in which the calls are given.
    """
    if count <= 0 or not len(chances):
        return np.empty(0, np.intp), 0.0
    if count >= len(chances):
        return np.arange(len(chances)), 1.0
    # Reaching level L takes a call with probability (L - chance) / (1 - chance), if positive.
    slope = 1 / np.maximum(1 - chances, 1e-9)
    order = np.argsort(chances)
    levels = (count + np.cumsum((chances * slope)[order])) / np.cumsum(slope[order])
    level = float(min(levels.min(), 1))
    reach = np.cumsum(np.maximum(level - chances, 0) * slope)
    points = np.arange(rng.random(), reach[-1], 1)
    return np.unique(np.searchsorted(reach, points, side="right")), level
