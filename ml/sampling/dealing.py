"""Dealing a reviewer the list of calls that fits the time they have."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from ml.sampling.draws import How, draw

RANDOM_SHARE = 0.1
PER_AGENT = 3


@dataclass(frozen=True, slots=True)
class Candidate:
    """A call that nobody has reviewed or holds."""

    id: int
    agent: int | None
    # The time that its review will take.
    seconds: float
    # By risk. The lowest is dealt first.
    sort_key: float
    auto_fail: bool = False
    pinned: bool = False
    # Its running chance of having been drawn; see `ml.sampling.draws`.
    chance: float = 0.0
    # Set if an earlier deal drew it. It stays owed until it is reviewed.
    drawn: How | None = None
    # False if only a random draw may take it, as when a filter on the machine's findings hides it.
    is_wanted: bool = True


@dataclass(frozen=True, slots=True)
class Pick:
    id: int
    how: How
    chance: float


@dataclass(frozen=True, slots=True)
class Deal:
    """The list, and what to store about the calls from which it was dealt."""

    picks: tuple[Pick, ...]
    # Calls to mark as drawn. One that did not fit this list goes on a later one.
    drawn: Mapping[int, How]
    # Raise the chance of every call in scope, heard or not, to at least this ...
    level: float
    # ... and of these agents' calls to at least these.
    agent_levels: Mapping[int, float]

    def raised(self, chance: float, agent: int | None) -> float:
        """A call's chance after this deal."""
        own = 0.0 if agent is None else self.agent_levels.get(agent, 0.0)
        return max(chance, self.level, own)


def deal(
    candidates: Sequence[Candidate],
    minutes: float,
    due: Mapping[int, int],
    rng: np.random.Generator,
    most: int | None = None,
) -> Deal:
    """Choose and order the calls that fit a reviewer's minutes, and no more than `most`.

    Pinned calls come first, then suspected auto-fails, then the rest by risk, with random draws
    scattered among those.

    `candidates` are all the calls in the reviewer's scope, not only the worst. `due` holds each
    agent's `quota_due`.
    """
    queue, seconds = _in_order(candidates), 60 * minutes
    size = list_size(queue, minutes, most)
    # Neither its length nor its risk may bear on a call's being drawn, so the draw comes first.
    owed = [c for c in queue if c.drawn and not c.pinned and c.seconds <= seconds]
    pool = [c for c in queue if not c.drawn and not c.pinned]
    lottery = _draw(pool, owed, size, due, rng)
    drawn = {c.id: c.drawn for c in owed if c.drawn} | dict(lottery.drawn)

    fresh = [c for c in pool if c.id in lottery.drawn]
    blind = [calls[i] for calls in (owed, fresh) for i in rng.permutation(len(calls))]
    pinned = [c for c in queue if c.pinned]
    blind = blind[: math.ceil(size / 2)]
    by_risk = [c for c in pool if c.is_wanted and c.id not in drawn]
    listed = _fill([*pinned, *blind, *by_risk], seconds, drawn)[:most]

    ranked = [c for c in listed if c.id not in drawn]
    first = sum(c.pinned or c.auto_fail for c in ranked)
    for call in listed:
        if call.id in drawn:
            ranked.insert(int(rng.integers(first, len(ranked) + 1)), call)
    picks = tuple(
        Pick(c.id, drawn.get(c.id) or _why(c), lottery.raised(c.chance, c.agent)) for c in ranked
    )
    # When no call is left out, each review stands for its own call alone.
    level = 1.0 if picks and len(picks) == len(queue) else lottery.level
    return Deal(picks, lottery.drawn, level, lottery.agent_levels)


def list_size(candidates: Iterable[Candidate], minutes: float, most: int | None = None) -> int:
    """How many calls a list would hold without draws. The number of draws follows from it."""
    return len(_fill(_in_order(c for c in candidates if c.is_wanted), 60 * minutes)[:most])


def quota_room(size: int, owed: int) -> int:
    """How many quota draws a list has room for, beside the calls that earlier deals drew."""
    return max(0, math.ceil(size / 2) - owed)


def _in_order(candidates: Iterable[Candidate]) -> list[Candidate]:
    return sorted(candidates, key=lambda c: (not c.pinned, not c.auto_fail, c.sort_key, c.id))


def _draw(
    pool: Sequence[Candidate],
    owed: Sequence[Candidate],
    size: int,
    due: Mapping[int, int],
    rng: np.random.Generator,
) -> Deal:
    """Draw calls at random: first for agents' quotas, up to half of the list, then among all."""
    calls_of: defaultdict[int | None, list[Candidate]] = defaultdict(list)
    for call in pool:
        calls_of[call.agent].append(call)
    waiting = Counter(c.agent for c in owed if c.drawn == How.QUOTA)
    turns = sorted(
        (turn - count + waiting[agent], rng.random(), agent)
        for agent, count in due.items()
        for turn in range(min(count - waiting[agent], PER_AGENT, len(calls_of[agent])))
    )
    room = quota_room(size, len(owed))
    drawn: dict[int, How] = {}
    levels: dict[int, float] = {}
    for agent, count in Counter(agent for *_, agent in turns[:room]).items():
        calls = calls_of[agent]
        rows, levels[agent] = draw(np.array([c.chance for c in calls]), count, rng)
        drawn |= {calls[row].id: How.QUOTA for row in rows}

    quota = Deal((), drawn, 0.0, levels)
    rest = [c for c in pool if c.id not in drawn]
    # Some draws are always among all calls, or a call without an agent would have no chance.
    share = RANDOM_SHARE * size
    wanted = max(share - len(drawn), share / 2) if len(owed) < size / 2 else 0
    rows, level = draw(np.array([quota.raised(c.chance, c.agent) for c in rest]), wanted, rng)
    return Deal((), drawn | {rest[row].id: How.RANDOM for row in rows}, level, levels)


def _fill(queue: Iterable[Candidate], seconds: float, drawn: Iterable[int] = ()) -> list[Candidate]:
    """Every call that still fits, in order. Only picks by risk are limited per agent."""
    exempt = set(drawn)
    listed = []
    taken: Counter[int | None] = Counter()
    for call in queue:
        if call.seconds > seconds:
            continue
        limited = call.agent is not None and call.id not in exempt and _why(call) == How.RISK
        if not limited or taken[call.agent] < PER_AGENT:
            listed.append(call)
            taken[call.agent] += 1
            seconds -= call.seconds
    return listed


def _why(call: Candidate) -> How:
    return How.HAND if call.pinned else How.AUTO_FAIL if call.auto_fail else How.RISK
