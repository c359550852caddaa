"""Which reasons rose by more than chance, given that every reason is tested."""

from collections.abc import Mapping
from typing import TypeVar

Key = TypeVar("Key")

# The chance that a week in which nothing rose shows any rise.
FALSE_ALARMS = 0.05
# With many calls the slightest shift is beyond chance, and yet no two weeks are quite alike.
LEAST_RISE = 1.25


def rose(now: Mapping[Key, int], before: Mapping[Key, int], length_ratio: float) -> list[Key]:
    """The reasons that rose, the surest first, from their calls in two stretches of time.

    `length_ratio` is the length of `now` over that of `before`. A reason must have risen both as
    a share, or a busy week would raise them all, and in calls a day, or the end of an outage would
    raise all the others. Each share has Fisher's exact test, with Holm's correction.
    """
    from scipy.stats import hypergeom

    total_now, total_before = sum(now.values()), sum(before.values())
    if not (total_now and total_before):
        return []
    keys = list({**now, **before})
    calls = [now.get(key, 0) for key in keys]
    in_both = [now.get(key, 0) + before.get(key, 0) for key in keys]
    chances = hypergeom.sf([n - 1 for n in calls], total_now + total_before, in_both, total_now)
    expected = LEAST_RISE * max(length_ratio, total_now / total_before)
    risen = []
    for rank, at in enumerate(chances.argsort(kind="stable")):
        if chances[at] > FALSE_ALARMS / (len(keys) - rank):
            break
        if calls[at] >= expected * before.get(keys[at], 0):
            risen.append(keys[at])
    return risen
