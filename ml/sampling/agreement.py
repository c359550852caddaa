"""How often the machine's answer to a criterion is the one that a blind reviewer gave."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, partial

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ml.assessment import UNSURE
from ml.rubric.form import Criterion
from ml.sampling.estimates import Estimate, capped, sampling_factor, wilson

MIN_COMPARISONS = 5
# A method is unreliable once a whole interval lies beyond one of these.
LEAST_AGREEMENT = 0.75
MOST_MISSED_OR_FALSE = 0.5


@dataclass(frozen=True, slots=True)
class Comparison:
    """Both answers for one call. Only blind reviews count: others may just leave one standing."""

    machine: str
    human: str
    # From `ml.sampling.draws.weight`.
    weight: float


@dataclass(frozen=True, slots=True)
class Share(Estimate):
    """A weighted share of all calls' answers. As plainly counted, it held for `count` of `n`."""

    count: int


@dataclass(frozen=True, slots=True)
class Agreement:
    """How well the machine agrees with people on a criterion.

    Each figure is a share from 0 to 1, or None where too few calls bear on it.
    """

    # Of all calls, those where the machine was not `unsure`. The others are over these.
    answered: Share | None
    agreed: Share | None
    # Of the failures that people found, those that the machine let pass.
    missed_failures: Share | None
    # Of the failures that the machine found, those that people let pass.
    false_alarms: Share | None

    @property
    def proved_unreliable(self) -> bool:
        """Whether agreement is surely too low, or missed failures or false alarms too common.

        Agreement alone would excuse a method that never finds a rare failure.
        """
        errors = (self.missed_failures, self.false_alarms)
        return (self.agreed is not None and self.agreed.high < LEAST_AGREEMENT) or any(
            error is not None and error.low > MOST_MISSED_OR_FALSE for error in errors
        )


def agreement(criterion: Criterion, comparisons: Sequence[Comparison]) -> Agreement:
    """Estimate how well the machine agrees with people on a criterion.

    A failure is any option that earns less than the best.
    """
    outcome = cache(partial(outcome_of, criterion))
    outcomes = [outcome(each.machine, each.human) for each in comparisons]
    return pooled_agreement(outcomes, [each.weight for each in comparisons])


def outcome_of(criterion: Criterion, machine: str, human: str) -> NDArray[np.int64]:
    """What one pair of answers adds to each share of an `Agreement`: to its count, and to its n."""
    failures = {o.key for o in criterion.options if o.points < criterion.best.points}
    is_decided = machine != UNSURE
    is_failure, is_alarm = is_decided and human in failures, machine in failures
    return np.array(
        [
            (is_decided, True),
            (is_decided and machine == human, is_decided),
            (is_failure and not is_alarm, is_failure),
            (is_alarm and not is_failure, is_alarm),
        ],
        np.int64,
    )


def pooled_agreement(outcomes: ArrayLike, weights: ArrayLike) -> Agreement:
    """The same for several answers a call, from each call's weight and the sum of its outcomes."""
    counts, known = np.reshape(outcomes, (-1, 4, 2)), np.asarray(weights, float)
    return Agreement(*(_share(held, of, known) for held, of in counts.transpose(1, 2, 0)))


def _share(
    held: NDArray[np.int64], answers: NDArray[np.int64], weights: NDArray[np.float64]
) -> Share | None:
    counts = (answers > 0) & (weights > 0)
    if counts.sum() < MIN_COMPARISONS:
        return None
    held, answers, weights = held[counts], answers[counts], weights[counts]
    steady = capped(weights)
    value = min(float(steady @ held / (steady @ answers)), 1.0)
    # A call's answers tend to be right or wrong together, so each call counts as one trial.
    low, high = wilson(value, sampling_factor(weights * answers))
    return Share(value, low, high, int(answers.sum()), int(held.sum()))
