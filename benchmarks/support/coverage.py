"""Simulated months of dealing and reviewing, where the truth behind every estimate is known."""

from collections import Counter
from dataclasses import dataclass
from datetime import date

import numpy as np
from numpy.typing import NDArray

from ml.sampling.dealing import Candidate, Pick, deal
from ml.sampling.draws import How, quota_due, weight
from ml.sampling.estimates import BAD_SHARE, Review, agent_averages, cutoff_at
from ml.sampling.proof import catch


@dataclass(frozen=True, slots=True)
class Centre:
    agents: int = 12
    calls_a_day: int = 60
    lists_a_day: int = 2
    minutes: float = 30
    quota: int = 4
    days: int = 28
    # How long a call stays in the queue.
    open_days: int = 7
    # The share of dealt calls that go back unheard.
    abandoned: float = 0.1


@dataclass(frozen=True, slots=True)
class Month:
    """Every call's score and agent, and the reviews that were made."""

    scores: NDArray[np.float64]
    agents: NDArray[np.int64]
    reviews: list[Review]


def simulate_month(centre: Centre, rng: np.random.Generator) -> Month:
    """Scores are skewed and tied, as on real forms. Bad calls run longer; some agents take more."""
    count = centre.days * centre.calls_a_day
    volume = rng.uniform(1, 3, centre.agents)
    agents = rng.choice(centre.agents, count, p=volume / volume.sum())
    trouble = rng.normal(0, 0.4, centre.agents)[agents] + rng.normal(size=count)
    scores = np.clip(5 * np.round((105 - 20 * np.exp(0.6 * trouble)) / 5), 0, 100)
    seconds = 240 * np.exp(0.2 * trouble + rng.normal(0, 0.3, count))
    shares_ahead = np.argsort(np.argsort(-trouble - rng.normal(0, 1.2, count))) / count

    chances = np.zeros(count)
    drawn: dict[int, How] = {}
    heard: dict[int, Pick] = {}
    done: Counter[int] = Counter()
    for day in np.repeat(np.arange(1, centre.days + 1), centre.lists_a_day).tolist():
        scope = range(max(0, day - centre.open_days) * centre.calls_a_day, day * centre.calls_a_day)
        columns = (column[scope].tolist() for column in (agents, seconds, shares_ahead, chances))
        candidates = [
            Candidate(call, agent, length, sort_key, chance=chance, drawn=drawn.get(call))
            for call, agent, length, sort_key, chance in zip(scope, *columns, strict=True)
            if call not in heard
        ]
        today = date(2027, 2, day)
        due = {a: quota_due(a, done[a], centre.quota, today) for a in range(centre.agents)}
        dealt = deal(candidates, centre.minutes, due, rng)
        levels = np.array([dealt.raised(0, agent) for agent in range(centre.agents)])
        chances[scope] = np.maximum(chances[scope], levels[agents[scope]])
        drawn |= dealt.drawn
        for pick in dealt.picks:
            if rng.random() >= centre.abandoned:
                heard[pick.id] = pick
                done[int(agents[pick.id])] += pick.how == How.QUOTA
            elif not pick.how.is_random:
                chances[pick.id] = pick.chance
    reviews = [
        Review(
            scores[call],
            weight(pick.how, pick.chance, chances[call]),
            pick.how.is_random,
            int(agents[call]),
            shares_ahead[call],
        )
        for call, pick in heard.items()
    ]
    return Month(scores, agents, reviews)


def interval_coverage(centre: Centre, months: int = 200, seed: int = 0) -> dict[str, float]:
    """How often the 90% intervals held the truth, and how far off the estimates were on average."""
    rng = np.random.default_rng(seed)
    lifts, averages, totals, random_shares, quotas = [], [], [], [], []
    for _ in range(months):
        month = simulate_month(centre, rng)
        bad = cutoff_at(month.scores, np.ones(len(month.scores)), BAD_SHARE)
        truth = bad.below([review.score for review in month.reviews]).mean() / BAD_SHARE
        if found := catch(month.reviews, len(month.scores)):
            lifts.append((found.lift.low <= truth <= found.lift.high, found.lift.value - truth))
        for agent, average in agent_averages(month.reviews).items():
            truth = month.scores[month.agents == agent].mean()
            averages.append((average.low <= truth <= average.high, average.value - truth))
        totals.append(sum(review.weight for review in month.reviews) / len(month.scores))
        random = Counter(review.agent for review in month.reviews if review.random)
        random_shares.append(random.total() / len(month.reviews))
        quotas += [random[agent] >= centre.quota for agent in range(centre.agents)]
    figures = {
        "lift_coverage": [covered for covered, _ in lifts],
        "lift_bias": [error for _, error in lifts],
        "average_coverage": [covered for covered, _ in averages],
        "average_bias": [error for _, error in averages],
        "weight_per_call": totals,
        "random_share": random_shares,
        "quotas_filled": quotas,
    }
    return {name: float(np.mean(values)) for name, values in figures.items() if values}
