"""How often the machine's answer to a criterion is the one that a blind reviewer gave."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ml.assessment import UNSURE
from ml.rubric.form import Criterion
from ml.sampling.estimates import Estimate, wilson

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
class Agreement:
    """How well the machine agrees with people on a criterion.

    Each figure is a share from 0 to 1, or None where too few calls bear on it.
    """

    # Of all calls, those where the machine was not `unsure`. The others are over these.
    answered: Estimate | None
    agreed: Estimate | None
    # Of the failures that people found, those that the machine let pass.
    missed_failures: Estimate | None
    # Of the failures that the machine found, those that people let pass.
    false_alarms: Estimate | None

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
    failures = {o.key for o in criterion.options if o.points < criterion.best.points}
    counted = [c for c in comparisons if c.weight > 0]
    decided = [c for c in counted if c.machine != UNSURE]
    return Agreement(
        _share([(c.machine != UNSURE, c.weight) for c in counted]),
        _share([(c.machine == c.human, c.weight) for c in decided]),
        _share([(c.machine not in failures, c.weight) for c in decided if c.human in failures]),
        _share([(c.human not in failures, c.weight) for c in decided if c.machine in failures]),
    )


def _share(outcomes: Sequence[tuple[bool, float]]) -> Estimate | None:
    if len(outcomes) < MIN_COMPARISONS:
        return None
    held, weights = np.array(outcomes, float).T
    value = float(np.average(held, weights=weights))
    # Kish's effective size, with no allowance for calls already heard: this judges a method.
    low, high = wilson(value, float((weights**2).sum() / weights.sum() ** 2))
    return Estimate(value, low, high, len(outcomes))
