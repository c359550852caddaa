"""One rule set for each turn (Schmitt, Hank and Liscombe, section 6), ready to be asked."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Self

from pydantic import TypeAdapter

from ml.escalation.features import Features
from ml.escalation.rules import RuleSet
from ml.escalation.turns import Turn
from ml.escalation.wording import explains, sentence
from ml.patterns.tags import Tag, Term

FILE = "rules.json"


@dataclass(frozen=True)
class Forecast:
    risk: float
    # The rules that fired, the strongest first, but last those that explain nothing.
    reasons: list[str]


@dataclass(frozen=True)
class EarlyWarning:
    by_turn: tuple[RuleSet, ...]
    # As they were in training, so that editing the rubric does not change what a rule means.
    tags: tuple[Tag, ...] = ()
    terms: tuple[Term, ...] = ()

    @cached_property
    def features(self) -> Features:
        return Features(self.tags, self.terms)

    def forecast(self, turns: Sequence[Turn]) -> Forecast:
        """The risk after these turns, and the rules that fired, in words.

        If there are more turns than models, the last model reads the latest turns.
        """
        latest = turns[-len(self.by_turn) :]
        rules, facts = self.by_turn[len(latest) - 1], self.features.of(latest)
        fired = sorted(rules.fired(facts), key=lambda rule: not explains(rule))
        return Forecast(rules.probability(facts), list(dict.fromkeys(map(sentence, fired))))

    def save(self, folder: Path) -> None:
        (folder / FILE).write_bytes(TypeAdapter(type(self)).dump_json(self, exclude_defaults=True))

    @classmethod
    def load(cls, folder: Path) -> Self:
        return TypeAdapter(cls).validate_json((folder / FILE).read_bytes())
