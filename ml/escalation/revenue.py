"""What escalating is worth: Schmitt, Hank and Liscombe, section 7.

A call costs its minutes with the system, less the revenue if it was automated. Escalating stops
the minutes and gives up the revenue. The paper fixes the decision at turn 3; here the turn and
threshold are chosen on one half of the held-out calls, and the result is told from the other.
"""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from safetensors.numpy import load_file, save_file

from ml.escalation.turns import Log, Outcome, Scheme

Floats = NDArray[np.float64]

FILE = "held-out.safetensors"
# The highest first, so that of equal policies the one that escalates least is chosen.
THRESHOLDS = (0.99, 0.97, *(step / 20 for step in range(19, 0, -1)))
FEWEST_CALLS = 30


@dataclass(frozen=True)
class Prices:
    per_minute: float
    automated: float
    # Nothing in the paper's table 5, where calls cost the same under both labellings.
    partly_automated: float = 0


@dataclass(frozen=True)
class Policy:
    """For each turn that decides, from 1, the risk at which to escalate."""

    thresholds: dict[int, float]

    def escalates(self, turn: int, risk: float) -> bool:
        return turn in self.thresholds and risk >= self.thresholds[turn]

    def __str__(self) -> str:
        steps = [f"{risk:.0%} at turn {turn}" for turn, risk in sorted(self.thresholds.items())]
        return f"Escalate if the risk reaches {', '.join(steps)}" if steps else "Never escalate"


NEVER = Policy({})
PAPERS_POLICY = Policy({3: 0.5})


@dataclass(frozen=True)
class Trial:
    """A model's risks on held-out calls. It holds no text, and is kept to try new prices on."""

    # By call and turn. The risk is NaN once the call has ended.
    risks: Floats
    minutes_so_far: Floats
    # By call. NaN if a turn's duration was not logged.
    minutes: Floats
    automated: NDArray[np.bool_]
    partly_automated: NDArray[np.bool_]
    failed: NDArray[np.bool_]
    chooses: NDArray[np.bool_]

    @classmethod
    def of(
        cls, logs: Sequence[Log], risks: Floats, scheme: Scheme, chooses: Sequence[bool]
    ) -> Self:
        so_far, whole = np.zeros_like(risks), np.zeros(len(logs))
        for at, log in enumerate(logs):
            minutes = np.array([turn.duration for turn in log.turns], dtype=float).cumsum() / 60
            so_far[at, : len(minutes)], whole[at] = minutes[: risks.shape[1]], minutes[-1]
        return cls(
            risks,
            so_far,
            whole,
            np.array([log.outcome is Outcome.AUTOMATED for log in logs], bool),
            np.array([log.outcome is Outcome.PARTLY_AUTOMATED for log in logs], bool),
            np.array([scheme.escalates(log.outcome) for log in logs], bool),
            np.array(chooses, bool),
        )

    @property
    def turns(self) -> range:
        return range(1, self.risks.shape[1] + 1)

    def halves(self) -> tuple[Self, Self]:
        """The timed calls on which a policy is chosen, and those on which it is reported."""
        timed = ~np.isnan(self.minutes)
        return self._only(timed & self.chooses), self._only(timed & ~self.chooses)

    def accuracy(self, turn: int) -> tuple[float, float, int]:
        """The model's, that of guessing the commoner outcome, and the calls still going."""
        going = ~np.isnan(self.risks[:, turn - 1])
        if not going.any():
            return np.nan, np.nan, 0
        failed = self.failed[going]
        right = (self.risks[going, turn - 1] >= 0.5) == failed
        return float(right.mean()), float(max(failed.mean(), 1 - failed.mean())), len(failed)

    def escalated(self, policy: Policy) -> NDArray[np.bool_]:
        limits = [policy.thresholds.get(turn, np.inf) for turn in self.turns]
        return np.asarray((self.risks >= limits).any(axis=1))

    def costs(self, policy: Policy, prices: Prices) -> Floats:
        earned = prices.automated * self.automated + prices.partly_automated * self.partly_automated
        costs: Floats = prices.per_minute * self.minutes - earned
        for turn, threshold in sorted(policy.thresholds.items(), reverse=True):
            stopped = prices.per_minute * self.minutes_so_far[:, turn - 1]
            costs = np.where(self.risks[:, turn - 1] >= threshold, stopped, costs)
        return costs

    def cost(self, policy: Policy, prices: Prices) -> float:
        return float(self.costs(policy, prices).mean())

    def save(self, folder: Path) -> None:
        # safetensors writes an array's memory as it lies, which would scramble a slice.
        arrays = {name: np.ascontiguousarray(each) for name, each in self._arrays().items()}
        save_file(arrays, folder / FILE)

    @classmethod
    def load(cls, folder: Path) -> Self:
        return cls(**load_file(folder / FILE))

    def _arrays(self) -> dict[str, Any]:
        return {field.name: getattr(self, field.name) for field in fields(self)}

    def _only(self, calls: NDArray[np.bool_]) -> Self:
        return type(self)(**{name: array[calls] for name, array in self._arrays().items()})


@dataclass(frozen=True)
class Result:
    """A policy on calls that did not choose it. Money is for each call."""

    policy: Policy
    cost: float
    saving: float
    # Half the width of the saving's 95% interval.
    margin: float
    # Shares of all calls: those escalated, and those of them that would have been automated.
    escalated: float
    needless: float


@dataclass(frozen=True)
class Advice:
    calls: int
    cost_without: float
    fixed: Result
    dynamic: Result
    # Whichever of the two did better on the calls that chose them.
    best: Result

    @property
    def pays(self) -> bool:
        return self.best.saving > self.best.margin

    @property
    def policy(self) -> Policy:
        return self.best.policy if self.pays else NEVER


def advise(trial: Trial, prices: Prices) -> Advice | None:
    """The escalation policies that cost least at these prices, with their held-out results.

    None if too few held-out calls have their durations.
    """
    choosing, reporting = trial.halves()
    if min(len(choosing.minutes), len(reporting.minutes)) < FEWEST_CALLS:
        return None

    def cheapest(policies: Sequence[Policy]) -> Policy:
        return min(policies, key=lambda policy: round(choosing.cost(policy, prices), 9))

    once = [Policy({turn: risk}) for turn in trial.turns for risk in THRESHOLDS]
    # One that escalates nobody would hide that all the others lose money.
    fixed = cheapest([policy for policy in once if choosing.escalated(policy).any()] or [NEVER])
    # From the last turn back, so that escalating must beat waiting for a later turn to decide.
    dynamic = NEVER
    for turn in reversed(trial.turns):
        now = [Policy(dynamic.thresholds | {turn: risk}) for risk in THRESHOLDS]
        dynamic = cheapest([dynamic, *now])
    best = cheapest([fixed, dynamic]) if dynamic.thresholds else fixed
    results = (_result(reporting, policy, prices) for policy in (fixed, dynamic, best))
    return Advice(len(reporting.minutes), reporting.cost(NEVER, prices), *results)


def _result(trial: Trial, policy: Policy, prices: Prices) -> Result:
    costs = trial.costs(policy, prices)
    saved = trial.costs(NEVER, prices) - costs
    escalated = trial.escalated(policy)
    return Result(
        policy,
        float(costs.mean()),
        float(saved.mean()),
        float(1.96 * saved.std(ddof=1) / np.sqrt(len(saved))),
        float(escalated.mean()),
        float((escalated & trial.automated).mean()),
    )
