"""Dealing a reviewer the list of calls that fits the time they have."""

import math
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ml.sampling.draws import How, draw

RANDOM_SHARE = 0.1
PER_AGENT = 3
NO_AGENT = -1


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
class Pool:
    """The calls that a draw may take, riskiest first. They are columns, since a month has many."""

    ids: NDArray[np.int64]
    agents: NDArray[np.int64]
    chances: NDArray[np.float64]
    # Gives the calls with these ids, which a draw has taken.
    read: Callable[[Collection[int]], Iterable[Candidate]]

    @classmethod
    def of(cls, calls: Sequence[Candidate]) -> "Pool":
        return cls(
            np.array([c.id for c in calls], np.int64),
            np.array([NO_AGENT if c.agent is None else c.agent for c in calls], np.int64),
            np.array([c.chance for c in calls], float),
            lambda ids: [c for c in calls if c.id in ids],
        )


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

    def levels(self, agents: NDArray[np.int64]) -> NDArray[np.float64]:
        """The least chance after this deal of each of some calls, given their agents."""
        levels = np.full(len(agents), self.level)
        for agent, level in self.agent_levels.items():
            levels[agents == agent] = max(level, self.level)
        return levels


def deal(
    candidates: Sequence[Candidate],
    minutes: float,
    due: Mapping[int, int],
    rng: np.random.Generator,
    most: int | None = None,
    pool: Pool | None = None,
) -> Deal:
    """Choose and order the calls that fit a reviewer's minutes, and no more than `most`.

    Pinned calls come first, then suspected auto-fails, then the rest by risk, with random draws
    scattered among those.

    `candidates` are all the calls in the reviewer's scope, not only the worst. Beside a `pool` of
    those that are neither pinned nor drawn, they need only be those two kinds and the worst.
    `due` holds each agent's `quota_due`.
    """
    queue, seconds = _in_order(candidates), 60 * minutes
    size = len(_fill((c for c in queue if c.is_wanted), seconds)[:most])
    # Neither its length nor its risk may bear on a call's being drawn, so the draw comes first.
    owed = [c for c in queue if c.drawn and not c.pinned and c.seconds <= seconds]
    others = [c for c in queue if not c.drawn and not c.pinned]
    pool = pool or Pool.of(others)
    lottery = _draw(pool, owed, size, due, rng)
    drawn = {c.id: c.drawn for c in owed if c.drawn} | dict(lottery.drawn)

    fresh = _in_order(pool.read(lottery.drawn))
    blind = [calls[i] for calls in (owed, fresh) for i in rng.permutation(len(calls))]
    pinned = [c for c in queue if c.pinned]
    blind = blind[: math.ceil(size / 2)]
    by_risk = [c for c in others if c.is_wanted and c.id not in drawn]
    listed = _fill([*pinned, *blind, *by_risk], seconds, drawn)[:most]

    ranked = [c for c in listed if c.id not in drawn]
    first = sum(c.pinned or c.auto_fail for c in ranked)
    for call in listed:
        if call.id in drawn:
            ranked.insert(int(rng.integers(first, len(ranked) + 1)), call)
    picks = tuple(
        Pick(c.id, drawn.get(c.id) or c.drawn or _why(c), _chance_when_dealt(c, lottery))
        for c in ranked
    )
    # When no call is left out, each review stands for its own call alone.
    calls = len(pool.ids) + len(queue) - len(others)
    level = 1.0 if picks and len(picks) == calls else lottery.level
    return Deal(picks, lottery.drawn, level, lottery.agent_levels)


def _chance_when_dealt(call: Candidate, lottery: Deal) -> float:
    """A pinned call had no part in the draw."""
    return call.chance if call.pinned else lottery.raised(call.chance, call.agent)


def _in_order(candidates: Iterable[Candidate]) -> list[Candidate]:
    return sorted(candidates, key=lambda c: (not c.pinned, not c.auto_fail, c.sort_key, c.id))


def _draw(
    pool: Pool,
    owed: Sequence[Candidate],
    size: int,
    due: Mapping[int, int],
    rng: np.random.Generator,
) -> Deal:
    """Draw calls at random: first for agents' quotas, up to half of the list, then among all."""
    calls_of = Counter(dict(zip(*np.unique(pool.agents, return_counts=True), strict=True)))
    waiting = Counter(c.agent for c in owed if c.drawn == How.QUOTA)
    turns = sorted(
        (turn - count + waiting[agent], rng.random(), agent)
        for agent, count in due.items()
        for turn in range(min(count - waiting[agent], PER_AGENT, calls_of[agent]))
    )
    room = max(0, math.ceil(size / 2) - len(owed))
    drawn: dict[int, How] = {}
    levels: dict[int, float] = {}
    for agent, count in Counter(agent for *_, agent in turns[:room]).items():
        is_own = pool.agents == agent
        rows, levels[agent] = draw(pool.chances[is_own], count, rng)
        drawn |= dict.fromkeys(pool.ids[is_own][rows].tolist(), How.QUOTA)

    is_left = ~np.isin(pool.ids, list(drawn))
    chances = np.maximum(pool.chances, Deal((), drawn, 0.0, levels).levels(pool.agents))
    # Some draws are always among all calls, or a call without an agent would have no chance.
    share = RANDOM_SHARE * size
    wanted = max(share - len(drawn), share / 2) if len(owed) < size / 2 else 0
    rows, level = draw(chances[is_left], wanted, rng)
    drawn |= dict.fromkeys(pool.ids[is_left][rows].tolist(), How.RANDOM)
    return Deal((), drawn, level, levels)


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
