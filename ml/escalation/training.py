"""Training one model for each turn, and trying them on dialogues that they have not seen."""

from collections.abc import Callable, Sequence
from typing import cast

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit, logit

from ml.escalation.conditions import Flags, Floats
from ml.escalation.features import Features
from ml.escalation.rules import Facts, Rule, RuleSet
from ml.escalation.scorecard import fit_scorecard
from ml.escalation.slipper import SlipperClassifier
from ml.escalation.turns import Turn
from ml.escalation.warning import EarlyWarning
from ml.patterns.tags import Tag, Term

TURNS = 12
# Of dialogues that failed, and of those that did not.
FEWEST_OF_EACH = 4
# With this many dialogues, fewer folds and larger steps keep training quick.
MANY = 10_000
# The rules' share before any evidence, and the precision of that prior. It is under half because
# their held-out log-odds flatter them: the number of rounds was chosen on the same folds.
RULES_SHARE, PRIOR_PRECISION = 0.25, 8.0


def rules_for(
    examples: Sequence[Facts], failed: Sequence[bool], wholes: Sequence[Facts] = ()
) -> RuleSet:
    """Learn rules and a scorecard, and weigh the two by what they say of unseen examples.

    `wholes` are the facts of the same dialogues as they went on.
    """
    learner, labels = SlipperClassifier(), np.array(failed)
    if len(examples) >= MANY:
        learner.set_params(max_rounds=80, learning_rate=0.5, cv=3)
    learned = cast(RuleSet, learner.fit(examples, labels).rule_sets_[0])
    scorecard, by_scorecard = fit_scorecard(examples, labels, wholes, learner.cv)
    if not by_scorecard.any():
        return learned
    of_rules, of_scorecard, level = _stack(learner.held_out_[0], by_scorecard, labels)
    rules = tuple(Rule(r.conditions, of_rules * r.confidence) for r in learned.rules if of_rules)
    return RuleSet(rules, of_rules * learned.default + level, scorecard.times(of_scorecard))


def _stack(by_rules: Floats, by_scorecard: Floats, failed: Flags) -> list[float]:
    """The weight of each, which is never negative, and a constant."""
    inputs = np.column_stack([by_rules, by_scorecard, np.ones(len(failed))])
    prior = np.array([RULES_SHARE, 1 - RULES_SHARE, (1 - RULES_SHARE) * logit(failed.mean())])
    precision = np.array([PRIOR_PRECISION, PRIOR_PRECISION, 0])

    def loss(weights: Floats) -> tuple[float, Floats]:
        odds, pull = inputs @ weights, precision * (weights - prior)
        value = (np.logaddexp(0, odds) - failed * odds).sum() + pull @ (weights - prior) / 2
        return value, inputs.T @ (expit(odds) - failed) + pull

    bounds = [(0, None), (0, None), (None, None)]
    return [float(x) for x in minimize(loss, prior, jac=True, bounds=bounds).x]


def train_warning(
    dialogues: Sequence[Sequence[Turn]],
    failed: Sequence[bool],
    tags: tuple[Tag, ...] = (),
    terms: tuple[Term, ...] = (),
    on_turn: Callable[[int], object] = lambda turn: None,
) -> EarlyWarning | None:
    """Train a rule set for each turn, or return None if there are too few dialogues.

    Model n learns from the dialogues that got that far, and is asked about their first n turns.
    """
    features, by_turn = Features(tags, terms), []
    # With many dialogues, their later turns have little more to teach.
    wholes = [features.of(turns[:TURNS]) for turns in dialogues] if len(dialogues) < MANY else []
    for turn in range(1, TURNS + 1):
        going = [at for at, turns in enumerate(dialogues) if len(turns) >= turn]
        labels = [failed[at] for at in going]
        if min(labels.count(True), labels.count(False)) < FEWEST_OF_EACH:
            break
        on_turn(turn)
        examples = [features.of(dialogues[at][:turn]) for at in going]
        by_turn.append(rules_for(examples, labels, [wholes[at] for at in going if wholes]))
    return EarlyWarning(tuple(by_turn), tags, terms) if by_turn else None


def risks_by_turn(model: EarlyWarning, dialogues: Sequence[Sequence[Turn]], turns: int) -> Floats:
    """A row for each dialogue, with NaN from where it had ended."""
    risks = np.full((len(dialogues), turns), np.nan)
    for row, dialogue in zip(risks, dialogues, strict=True):
        for at in range(min(turns, len(dialogue))):
            row[at] = model.forecast(dialogue[: at + 1]).risk
    return risks
