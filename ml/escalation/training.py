"""Training one model for each turn, and trying them on dialogues that they have not seen."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from sys import intern
from typing import cast

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit, logit

from ml.escalation.conditions import Flags, Floats
from ml.escalation.features import Features
from ml.escalation.rules import Rule, RuleSet, terms_of
from ml.escalation.scorecard import fit_scorecard
from ml.escalation.slipper import SlipperClassifier
from ml.escalation.turns import Turn
from ml.escalation.warning import EarlyWarning
from ml.patterns.tags import Tag, Term

TURNS = 12
# Of dialogues that failed, and of those that did not.
FEWEST_OF_EACH = 4
# With this many dialogues, fewer folds and larger steps keep training quick, and later turns have
# little more to teach.
MANY = 10_000
# About how many snapshots of later turns are kept, over all dialogues.
MOST_SNAPSHOTS = 20_000
# The rules' share before any evidence. It is under half because their held-out log-odds flatter
# them: the number of rounds was chosen on the same folds.
RULES_SHARE = 0.25
# How firmly the shares are held. Some hundreds of dialogues tell them too roughly to be followed.
PRIOR_PRECISION = 30.0


@dataclass(frozen=True, slots=True)
class Example:
    turns: Sequence[Turn]
    failed: bool
    # How many dialogues it stands for, where some kinds were likelier to be labelled than others.
    weight: float
    # The scorecard's terms after some of its turns, by turn.
    snapshots: Mapping[int, Sequence[str]]


def examples_of(
    dialogues: Sequence[Sequence[Turn]],
    failed: Sequence[bool],
    features: Features,
    weights: Sequence[float] | None = None,
) -> list[Example]:
    """Read each dialogue once, for the scorecards of all turns."""
    stride = max(math.ceil(TURNS * len(dialogues) / MOST_SNAPSHOTS), 1)
    taken = range(TURNS, 0, -stride) if len(dialogues) < MANY else ()

    def snapshots(turns: Sequence[Turn]) -> dict[int, list[str]]:
        ends = sorted({min(turn, len(turns)) for turn in taken})
        return {end: list(map(intern, terms_of(features.of(turns[:end])))) for end in ends}

    rows = zip(dialogues, failed, weights or [1.0] * len(dialogues), strict=True)
    return [Example(turns, fails, weight, snapshots(turns)) for turns, fails, weight in rows]


def rules_after(turn: int, examples: Sequence[Example], features: Features) -> RuleSet:
    """Learn rules and a scorecard, and weigh the two by what they say of unseen examples."""
    facts = [features.of(each.turns[:turn]) for each in examples]
    learner, failed = SlipperClassifier(), np.array([each.failed for each in examples])
    if len(examples) >= MANY:
        learner.set_params(max_rounds=80, learning_rate=0.5, cv=3)
    learned = cast(RuleSet, learner.fit(facts, failed).rule_sets_[0])
    snapshots = [
        [list(map(intern, terms_of(now))), *(t for at, t in each.snapshots.items() if at > turn)]
        for now, each in zip(facts, examples, strict=True)
    ]
    fitted = fit_scorecard(snapshots, failed, learner.cv)
    scorecard, by_scorecard = fitted or (None, np.zeros(len(failed)))
    weights = np.array([each.weight for each in examples])
    of_rules, of_scorecard, level = _stack(learner.held_out_[0], by_scorecard, failed, weights)
    rules = tuple(Rule(r.conditions, of_rules * r.confidence) for r in learned.rules if of_rules)
    default = of_rules * learned.default + level
    return RuleSet(rules, default, scorecard.times(of_scorecard) if scorecard else None)


def _stack(by_rules: Floats, by_scorecard: Floats, failed: Flags, weights: Floats) -> list[float]:
    """The share of each, which is never negative, and a constant."""
    # Without weight on both outcomes, every risk would be 0 or 1.
    is_usable = weights[failed].any() and weights[~failed].any()
    # Scaled to Kish's effective number of examples, so that uneven weights leave more to the prior.
    weights = weights * weights.sum() / (weights @ weights) if is_usable else np.ones(len(failed))
    inputs = np.column_stack([by_rules, by_scorecard, np.ones(len(failed))])
    prior = np.array([RULES_SHARE, 1 - RULES_SHARE, (1 - RULES_SHARE) * logit(failed.mean())])
    precision = np.array([PRIOR_PRECISION, PRIOR_PRECISION, 0])

    def loss(shares: Floats) -> tuple[float, Floats]:
        odds, pull = inputs @ shares, precision * (shares - prior)
        value = weights @ (np.logaddexp(0, odds) - failed * odds) + pull @ (shares - prior) / 2
        return value, inputs.T @ (weights * (expit(odds) - failed)) + pull

    bounds = [(0, None), (0, None), (None, None)]
    return [float(x) for x in minimize(loss, prior, jac=True, bounds=bounds).x]


def train_warning(
    dialogues: Sequence[Sequence[Turn]],
    failed: Sequence[bool],
    tags: tuple[Tag, ...] = (),
    terms: tuple[Term, ...] = (),
    on_turn: Callable[[int], object] = lambda turn: None,
    weights: Sequence[float] | None = None,
) -> EarlyWarning | None:
    """Train a rule set for each turn, or return None if there are too few dialogues.

    Model n learns from the dialogues that got that far, and is asked about their first n turns.
    """
    features, by_turn = Features(tags, terms), []
    examples = examples_of(dialogues, failed, features, weights)
    for turn in range(1, TURNS + 1):
        going = [each for each in examples if len(each.turns) >= turn]
        failures = sum(each.failed for each in going)
        if min(failures, len(going) - failures) < FEWEST_OF_EACH:
            break
        on_turn(turn)
        by_turn.append(rules_after(turn, going, features))
    return EarlyWarning(tuple(by_turn), tags, terms) if by_turn else None


def risks_by_turn(model: EarlyWarning, dialogues: Sequence[Sequence[Turn]], turns: int) -> Floats:
    """A row for each dialogue, with NaN from where it had ended."""
    risks = np.full((len(dialogues), turns), np.nan)
    for row, dialogue in zip(risks, dialogues, strict=True):
        for at in range(min(turns, len(dialogue))):
            row[at] = model.forecast(dialogue[: at + 1]).risk
    return risks
