"""What is learned for one turn: SLIPPER's rules and a scorecard. It needs no numerical library."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal

# A number, a category or a set of words. A fact that is not known is left out.
Fact = float | str | frozenset[str]
Facts = Mapping[str, Fact]
Test = Literal[">=", "<", "is", "is not", "has", "lacks"]


@dataclass(frozen=True, slots=True)
class Condition:
    feature: str
    test: Test
    value: float | str

    def holds(self, facts: Facts) -> bool:
        """No condition holds of a fact that is not known."""
        fact = facts.get(self.feature)
        if fact is None:
            return False
        if isinstance(fact, frozenset):
            return (self.value in fact) == (self.test == "has")
        if isinstance(fact, str) or isinstance(self.value, str):
            return (fact == self.value) == (self.test == "is")
        return fact >= self.value if self.test == ">=" else fact < self.value

    def __str__(self) -> str:
        return f"{self.feature} {self.test} {self.value}"


@dataclass(frozen=True, slots=True)
class Rule:
    conditions: tuple[Condition, ...]
    # What it adds to the log-odds when it fires. Otherwise it abstains.
    confidence: float

    @property
    def odds_ratio(self) -> float:
        return math.exp(self.confidence)

    def fires(self, facts: Facts) -> bool:
        return all(condition.holds(facts) for condition in self.conditions)


def terms_of(facts: Facts) -> list[str]:
    """What a scorecard weighs: each word, tag and step, and each power of two that an amount
    has reached."""
    terms = []
    for name, fact in facts.items():
        if isinstance(fact, str):
            terms.append(name.replace("{}", fact))
        elif not isinstance(fact, frozenset):
            terms += [f"{name} >= {2**power}" for power in range(int(fact).bit_length())]
        # The last turn's words are among the others already.
        elif not name.startswith("the last "):
            terms += [name.replace("{}", word) for word in fact]
    return terms


@dataclass(frozen=True, slots=True)
class Scorecard:
    # By term, its inverse document frequency and its weight.
    terms: Mapping[str, tuple[float, float]]
    constant: float = 0.0

    def log_odds(self, facts: Facts) -> float:
        known = [self.terms[term] for term in terms_of(facts) if term in self.terms]
        # Summed exactly, so that the order of a set cannot change a risk.
        length = math.sqrt(math.fsum(idf**2 for idf, _ in known)) or 1
        return self.constant + math.fsum(idf * weight for idf, weight in known) / length

    def times(self, factor: float) -> "Scorecard":
        terms = {term: (idf, factor * weight) for term, (idf, weight) in self.terms.items()}
        return Scorecard(terms, factor * self.constant)


@dataclass(frozen=True, slots=True)
class RuleSet:
    """The strongest rule comes first."""

    rules: tuple[Rule, ...]
    # The log-odds when no rule fires.
    default: float
    scorecard: Scorecard | None = None

    def fired(self, facts: Facts) -> list[Rule]:
        return [rule for rule in self.rules if rule.fires(facts)]

    def log_odds(self, facts: Facts) -> float:
        by_rules = sum(rule.confidence for rule in self.fired(facts))
        return self.default + by_rules + (self.scorecard.log_odds(facts) if self.scorecard else 0)

    def probability(self, facts: Facts) -> float:
        return (1 + math.tanh(self.log_odds(facts) / 2)) / 2
