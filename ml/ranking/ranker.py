"""A trained ranker: the MaxEnt model of Zweig et al. 2006 (equation 1), and the blend's weights.

With two classes, equation 1 is a logistic function of a weighted sum. Beside the paper's indicator
functions, a term may be a number itself, held to the range seen in training.
"""

from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple, Self

from pydantic import BaseModel, ConfigDict

from ml.ranking.features import Feature
from ml.ranking.reading import chance


class Blend(NamedTuple):
    """How much each part counts towards risk."""

    p_bad: float = 0.6
    questions: float = 0.2
    taablm: float = 0.2


class Term(NamedTuple):
    feature: Feature
    # With a threshold, the term is 1 above it and else 0.
    threshold: float | None
    low: float
    high: float
    # Its value on a typical call, which also stands in where it is unknown.
    typical: float
    weight: float = 0.0

    def effect(self, value: float | None) -> float:
        """What it adds to the log-odds of a typical call."""
        if value is None:
            return 0.0
        if self.threshold is not None:
            value = float(value > self.threshold)
        return self.weight * (min(max(value, self.low), self.high) - self.typical)


class Ranker(BaseModel):
    model_config = ConfigDict(frozen=True)

    terms: tuple[Term, ...]
    intercept: float
    blend: Blend = Blend()
    # Its share of a call's risk. The rest is the risk that the call would have without a ranker.
    # None in one that was stored before there was a reader.
    trust: float | None = None
    # The score at which the bottom 20% ended, if there were enough random reviews to tell.
    cutoff: float | None = None
    calls: int = 0

    def effects(self, values: Mapping[Feature, float]) -> list[float]:
        return [term.effect(values.get(term.feature)) for term in self.terms]

    def p_bad(self, effect: float) -> float:
        return chance(self.intercept + effect)

    def save(self, folder: Path) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        (folder / "ranker.json").write_text(self.model_dump_json(), encoding="utf-8")

    @classmethod
    def load(cls, folder: Path) -> Self:
        return cls.model_validate_json((folder / "ranker.json").read_bytes())
