"""How often the machine's answer to a criterion is the one that a blind reviewer gave."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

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
    return pooled_agreement(criterion, [[comparison] for comparison in comparisons])


def pooled_agreement(criterion: Criterion, calls: Sequence[Sequence[Comparison]]) -> Agreement:
    """The same for several answers a call, all with this criterion's options."""
    failures = {o.key for o in criterion.options if o.points < criterion.best.points}
    counted = [own for own in calls if own and own[0].weight > 0]
    decided = [[c for c in own if c.machine != UNSURE] for own in counted]
    failed = [[c for c in own if c.human in failures] for own in decided]
    alarms = [[c for c in own if c.machine in failures] for own in decided]
    return Agreement(
        _share(counted, lambda c: c.machine != UNSURE),
        _share(decided, lambda c: c.machine == c.human),
        _share(failed, lambda c: c.machine not in failures),
        _share(alarms, lambda c: c.human not in failures),
    )


def _share(
    calls: Sequence[Sequence[Comparison]], holds: Callable[[Comparison], bool]
) -> Share | None:
    rows = [(sum(map(holds, own)), len(own), own[0].weight) for own in calls if own]
    if len(rows) < MIN_COMPARISONS:
        return None
    held, answers, weights = np.array(rows, float).T
    steady = capped(weights)
    value = min(float(steady @ held / (steady @ answers)), 1.0)
    # A call's answers tend to be right or wrong together, so each call counts as one trial.
    low, high = wilson(value, sampling_factor(weights * answers))
    return Share(value, low, high, int(answers.sum()), int(held.sum()))
