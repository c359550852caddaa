"""Training one model for each turn, and trying them on dialogues that they have not seen."""

from collections.abc import Callable, Sequence

import numpy as np

from ml.escalation.conditions import Floats
from ml.escalation.features import Features
from ml.escalation.rules import Facts, RuleSet
from ml.escalation.slipper import SlipperClassifier
from ml.escalation.turns import Turn
from ml.escalation.warning import EarlyWarning
from ml.patterns.tags import Tag, Term

TURNS = 12
# Of dialogues that failed, and of those that did not.
FEWEST_OF_EACH = 4
# With this many dialogues, fewer folds and larger steps keep training quick.
MANY = 10_000


def rules_for(examples: Sequence[Facts], failed: Sequence[bool]) -> RuleSet:
    learner = SlipperClassifier()
    if len(examples) >= MANY:
        learner.set_params(max_rounds=80, learning_rate=0.5, cv=3)
    return learner.fit(examples, failed).rule_sets_[0]


def train_warning(
    dialogues: Sequence[Sequence[Turn]],
    failed: Sequence[bool],
    tags: tuple[Tag, ...] = (),
    terms: tuple[Term, ...] = (),
    on_turn: Callable[[int], object] = lambda turn: None,
) -> EarlyWarning | None:
    """Train a rule set for each turn, or return None if there are too few dialogues.

    Model n sees the first n turns of the dialogues that got that far, and nothing of the rest.
    """
    features, by_turn = Features(tags, terms), []
    for turn in range(1, TURNS + 1):
        going = [at for at, turns in enumerate(dialogues) if len(turns) >= turn]
        labels = [failed[at] for at in going]
        if min(labels.count(True), labels.count(False)) < FEWEST_OF_EACH:
            break
        on_turn(turn)
        examples = [features.of(dialogues[at][:turn]) for at in going]
        by_turn.append(rules_for(examples, labels))
    return EarlyWarning(tuple(by_turn), tags, terms) if by_turn else None


def risks_by_turn(model: EarlyWarning, dialogues: Sequence[Sequence[Turn]], turns: int) -> Floats:
    """A row for each dialogue, with NaN from where it had ended."""
    risks = np.full((len(dialogues), turns), np.nan)
    for row, dialogue in zip(risks, dialogues, strict=True):
        for at in range(min(turns, len(dialogue))):
            row[at] = model.forecast(dialogue[: at + 1]).risk
    return risks
