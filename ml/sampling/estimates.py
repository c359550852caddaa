"""What weighted reviews say about all calls. Every interval is a 90% one."""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, fields

import numpy as np
from numpy.typing import ArrayLike, NDArray

BAD_SHARE = 0.2
Z = 1.6448536269514722
# The least random reviews that give a cut-off, and an agent's average.
MIN_FOR_CUTOFF = 10
MIN_FOR_AVERAGE = 3
# The spread of the other agents' scores counts as this many of an agent's own reviews.
BORROWED_REVIEWS = 4
# So does one imagined review this many points away, in case all those seen are alike.
USUAL_SPREAD = 15
# No random review counts for more than this many times their mean weight.
HEAVIEST = 2


@dataclass(frozen=True, slots=True)
class Review:
    """A person's score for a call, and how that call came to be heard."""

    score: float
    # From `ml.sampling.draws.weight`.
    weight: float
    random: bool
    agent: int | None = None
    # The share of all calls, from 0 to 1, that the machine put ahead of it before the review.
    share_ahead: float | None = None
    by_hand: bool = False


@dataclass(frozen=True, slots=True)
class Reviews:
    """Reviews as columns, since a large centre's year has tens of thousands."""

    scores: NDArray[np.float64]
    weights: NDArray[np.float64]
    random: NDArray[np.bool_]
    # NaN where it is not known.
    shares_ahead: NDArray[np.float64]
    by_hand: NDArray[np.bool_]

    @classmethod
    def of(cls, reviews: "Sequence[Review] | Reviews") -> "Reviews":
        if isinstance(reviews, Reviews):
            return reviews
        return cls(
            np.array([review.score for review in reviews], float),
            np.array([review.weight for review in reviews], float),
            np.array([review.random for review in reviews], bool),
            np.array([review.share_ahead for review in reviews], float),
            np.array([review.by_hand for review in reviews], bool),
        )

    def __len__(self) -> int:
        return len(self.scores)

    def where(self, is_kept: NDArray[np.bool_]) -> "Reviews":
        return Reviews(*(getattr(self, field.name)[is_kept] for field in fields(self)))


@dataclass(frozen=True, slots=True)
class Estimate:
    value: float
    low: float
    high: float
    # The random reviews behind it.
    n: int


@dataclass(frozen=True, slots=True)
class Cutoff:
    """Calls under `score` are below it, and so is the share `ties` of those with just that."""

    score: float
    ties: float

    def below(self, scores: ArrayLike) -> NDArray[np.float64]:
        values = np.asarray(scores, float)
        return np.where(values == self.score, self.ties, values < self.score).astype(float)


def capped(weights: ArrayLike) -> NDArray[np.float64]:
    """Positive weights with the heaviest cut down, and the rest raised to keep the total.

    A call drawn from a pool that is seldom dealt from can outweigh dozens of others, and would
    decide a figure alone. Intervals still use the weights as they were: the cap steadies a figure,
    but adds no knowledge of such calls.
    """
    values = np.asarray(weights, float)
    if not len(values):
        return values
    cap = HEAVIEST * values.mean()
    # With the k heaviest at the cap, the others must be scaled by this to keep the total.
    scales = (values.sum() - cap * np.arange(len(values))) / np.cumsum(np.sort(values))[::-1]
    return np.asarray(np.minimum(values * scales.max(), cap))


def review_weights(reviews: Sequence[Review] | Reviews) -> NDArray[np.float64]:
    """How much each review counts in a figure: the random ones capped, and none picked by hand."""
    columns = Reviews.of(reviews)
    weights = np.where(columns.by_hand, 0.0, columns.weights)
    drawn = columns.random & (weights > 0)
    weights[drawn] = capped(weights[drawn])
    return weights


def cutoff_at(scores: ArrayLike, weights: ArrayLike, share: float) -> Cutoff:
    """The cut-off that has exactly `share` of the weight below it."""
    values, rows = np.unique(np.asarray(scores, float), return_inverse=True)
    mass = np.bincount(rows, np.asarray(weights, float))
    values, mass = values[mass > 0], mass[mass > 0] / mass.sum()
    total = np.cumsum(mass)
    at = min(int(np.searchsorted(total, share - 1e-12)), len(values) - 1)
    return Cutoff(float(values[at]), float(np.clip(1 - (total[at] - share) / mass[at], 0, 1)))


def cutoff(reviews: Sequence[Review] | Reviews, share: float = BAD_SHARE) -> Cutoff | None:
    """Where the bottom `share` of all calls ends, or None with too few random reviews."""
    columns = Reviews.of(reviews)
    counted = columns.where((columns.weights > 0) & ~columns.by_hand)
    if counted.random.sum() < MIN_FOR_CUTOFF:
        return None
    return cutoff_at(counted.scores, review_weights(counted), share)


def sampling_factor(weights: ArrayLike) -> float:
    """A weighted mean's variance over one call's: 1/n, for Kish's effective number of reviews."""
    values = np.asarray(weights, float)
    return float((values**2).sum() / values.sum() ** 2)


def wilson(share: float, factor: float) -> tuple[float, float]:
    """Wilson's interval for a share, where `factor` is 1/n."""
    spread = Z * Z * factor
    centre = (share + spread / 2) / (1 + spread)
    half = math.sqrt(max(spread * share * (1 - share), 0) + spread**2 / 4) / (1 + spread)
    return max(centre - half, 0.0), min(centre + half, 1.0)


def weighted_mean(values: ArrayLike, weights: ArrayLike) -> Estimate:
    """The mean of several values from random reviews, with Student's interval."""
    known = np.asarray(values, float)
    mean = float(np.average(known, weights=capped(weights)))
    half = _student(len(known) - 1) * known.std(ddof=1) * math.sqrt(sampling_factor(weights))
    return Estimate(mean, mean - half, mean + half, len(known))


def agent_averages(reviews: Sequence[Review]) -> dict[int, Estimate]:
    """The average score over all their calls, for each agent with enough random reviews.

    Four reviews say little about how much scores vary, and are often all alike. So the spread
    is pooled with the other agents' (a moderated t interval): give the whole centre's reviews.
    The average itself is the agent's own. Hearing every call does not close the interval, since
    other calls or other reviewers would give another average.
    """
    reviews_of: defaultdict[int, list[Review]] = defaultdict(list)
    for review in reviews:
        if review.agent is not None and review.weight > 0 and not review.by_hand:
            reviews_of[review.agent].append(review)
    samples = {
        agent: _Sample.of(own)
        for agent, own in reviews_of.items()
        if sum(review.random for review in own) >= MIN_FOR_AVERAGE
    }
    all_squares = sum(sample.squares for sample in samples.values())
    all_freedom = sum(sample.freedom for sample in samples.values())
    averages = {}
    for agent, sample in samples.items():
        others = all_freedom - sample.freedom
        borrowed = min(1.0, BORROWED_REVIEWS / others) if others > 0 else 0.0
        freedom = sample.freedom + borrowed * others + 1
        squares = sample.squares + borrowed * (all_squares - sample.squares) + USUAL_SPREAD**2
        half = _student(freedom) * math.sqrt(squares / freedom * sample.factor)
        low, high = max(sample.mean - half, 0.0), min(sample.mean + half, 100.0)
        averages[agent] = Estimate(sample.mean, low, high, sample.n)
    return averages


@dataclass(frozen=True, slots=True)
class _Sample:
    mean: float
    squares: float
    freedom: float
    factor: float
    n: int

    @classmethod
    def of(cls, reviews: Sequence[Review]) -> "_Sample":
        weights = [review.weight for review in reviews]
        random = np.array([review.score for review in reviews if review.random])
        mean = float(
            np.average([review.score for review in reviews], weights=review_weights(reviews))
        )
        squares = float(random.var()) * len(random)
        return cls(mean, squares, len(random) - 1, sampling_factor(weights), len(random))


def _student(freedom: float) -> float:
    """The 95th percentile of Student's t, by the Cornish-Fisher series."""
    return (
        Z
        + (Z**3 + Z) / (4 * freedom)
        + (5 * Z**5 + 16 * Z**3 + 3 * Z) / (96 * freedom**2)
        + (3 * Z**7 + 19 * Z**5 + 17 * Z**3 - 15 * Z) / (384 * freedom**3)
    )
