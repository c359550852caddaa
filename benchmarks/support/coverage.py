"""Simulated months of dealing and reviewing, where the truth behind every estimate is known."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from datetime import date

import numpy as np
from numpy.typing import NDArray

from ml.rubric.form import Criterion
from ml.sampling.agreement import Comparison, agreement
from ml.sampling.dealing import Candidate, Pick, deal
from ml.sampling.draws import How, quota_due, weight
from ml.sampling.estimates import BAD_SHARE, Estimate, Review, agent_averages, cutoff_at
from ml.sampling.proof import catch

CRITERION = Criterion(key="any", title="Any")
MEASURES = ("coverage", "bias", "error")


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
    # The share of lists that are dealt from one team's calls alone, which makes weights uneven.
    one_team: float = 0.0


@dataclass(frozen=True, slots=True)
class Month:
    """Every call's score and agent, and the reviews that were made."""

    scores: NDArray[np.float64]
    agents: NDArray[np.int64]
    # Whether the machine's answer to a criterion is the one that a reviewer would give.
    is_right: NDArray[np.bool_]
    # By call.
    reviews: dict[int, Review]


def simulate_month(centre: Centre, rng: np.random.Generator) -> Month:
    """Scores are skewed and tied, as on real forms. Bad calls run longer; some agents take more.

    The machine errs more on bad calls, and on those of some agents.
    """
    count = centre.days * centre.calls_a_day
    volume = rng.uniform(1, 3, centre.agents)
    agents = rng.choice(centre.agents, count, p=volume / volume.sum())
    trouble = rng.normal(0, 0.4, centre.agents)[agents] + rng.normal(size=count)
    scores = np.clip(5 * np.round((105 - 20 * np.exp(0.6 * trouble)) / 5), 0, 100)
    seconds = 240 * np.exp(0.2 * trouble + rng.normal(0, 0.3, count))
    shares_ahead = np.argsort(np.argsort(-trouble - rng.normal(0, 1.2, count))) / count
    slips = rng.normal(0, 0.5, centre.agents)[agents] + 0.5 * trouble + rng.logistic(size=count)

    chances = np.zeros(count)
    drawn: dict[int, How] = {}
    heard: dict[int, Pick] = {}
    done: Counter[int] = Counter()
    for day in np.repeat(np.arange(1, centre.days + 1), centre.lists_a_day).tolist():
        first = max(0, day - centre.open_days) * centre.calls_a_day
        scope = np.arange(first, day * centre.calls_a_day)
        if rng.random() < centre.one_team:
            scope = scope[agents[scope] < centre.agents / 2]
        columns = (column[scope].tolist() for column in (agents, seconds, shares_ahead, chances))
        candidates = [
            Candidate(call, agent, length, sort_key, chance=chance, drawn=drawn.get(call))
            for call, agent, length, sort_key, chance in zip(scope.tolist(), *columns, strict=True)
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
    reviews = {
        call: Review(
            scores[call],
            weight(pick.how, pick.chance, chances[call]),
            pick.how.is_random,
            int(agents[call]),
            shares_ahead[call],
        )
        for call, pick in heard.items()
    }
    return Month(scores, agents, slips < 1.8, reviews)


def interval_coverage(centre: Centre, months: int = 200, seed: int = 0) -> dict[str, float]:
    """How often the 90% intervals held the truth, and how far off the estimates were on average."""
    rng = np.random.default_rng(seed)
    figures = defaultdict(list)

    def check(name: str, estimate: Estimate, truth: float) -> None:
        figures[f"{name}_coverage"].append(float(estimate.low <= truth <= estimate.high))
        figures[f"{name}_bias"].append(estimate.value - truth)
        figures[f"{name}_error"].append(abs(estimate.value - truth))

    for _ in range(months):
        month = simulate_month(centre, rng)
        reviews = list(month.reviews.values())
        bad = cutoff_at(month.scores, np.ones(len(month.scores)), BAD_SHARE)
        if found := catch(reviews, len(month.scores)):
            check("lift", found.lift, bad.below([r.score for r in reviews]).mean() / BAD_SHARE)
        for agent, average in agent_averages(reviews).items():
            check("average", average, month.scores[month.agents == agent].mean())
        blind = [
            Comparison("yes" if month.is_right[call] else "no", "yes", review.weight)
            for call, review in month.reviews.items()
            if review.random
        ]
        if agreed := agreement(CRITERION, blind).agreed:
            check("agreement", agreed, float(month.is_right.mean()))
        figures["weight_per_call"].append(sum(r.weight for r in reviews) / len(month.scores))
        random = Counter(review.agent for review in reviews if review.random)
        figures["random_share"].append(random.total() / len(reviews))
        figures["quotas_filled"] += [random[a] >= centre.quota for a in range(centre.agents)]
    return {name: float(np.mean(values)) for name, values in figures.items()}


def coverage_of_centres() -> dict[str, float]:
    """The figures for a centre that deals evenly, and as `uneven_…` for one that does not."""
    uneven = interval_coverage(Centre(minutes=60, quota=0, open_days=3, one_team=0.9))
    kept = {f"uneven_{name}": x for name, x in uneven.items() if name.endswith(MEASURES)}
    return interval_coverage(Centre()) | kept
