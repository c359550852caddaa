"""What training learned and measured, as plain JSON that can be shown without loading a model."""

from hashlib import sha256
from pathlib import Path

from pydantic import BaseModel, ConfigDict

from ml.patterns.tags import Tag
from ml.tagging.hybrid import Detector

REPORT_FILE = "report.json"


class Figures(BaseModel):
    """Counts of held-out sentences. A rate is None where there is nothing to divide by."""

    model_config = ConfigDict(frozen=True)

    found: int
    missed: int
    false_alarms: int
    true_negatives: int

    @property
    def negatives(self) -> int:
        return self.false_alarms + self.true_negatives

    @property
    def sentences(self) -> int:
        return self.found + self.missed + self.negatives

    @property
    def precision(self) -> float | None:
        # With no sentence that lacks the tag, tagging everything would score 100%.
        return _share(self.found, self.false_alarms) if self.negatives else None

    @property
    def recall(self) -> float | None:
        return _share(self.found, self.missed)

    @property
    def true_negative_rate(self) -> float | None:
        return _share(self.true_negatives, self.false_alarms)

    @property
    def f1(self) -> float | None:
        return _share(2 * self.found, self.missed + self.false_alarms)


class QualityReport(BaseModel):
    model_config = ConfigDict(frozen=True)

    # A sentence is poor from this probability up. In the figures, poor sentences are the positives.
    threshold: float
    figures: Figures


class TagReport(BaseModel):
    model_config = ConfigDict(frozen=True)

    # The tags within whose sentences TAABLM looks for this one.
    above: tuple[str, ...]
    positives: int
    # Whether the figures come from the centre's own labels alone, or include the starter set.
    on_own_labels: bool
    default: Detector
    # The learned half of the hybrid.
    partner: Detector
    thresholds: dict[Detector, float]
    figures: dict[Detector, Figures]
    by_transcriber: dict[str, dict[Detector, Figures]]
    # Digests of the wording that took part in the comparison, and of what limited every detector.
    wording: str
    limits: str = ""
    top_terms: tuple[tuple[str, float], ...]
    tree: str
    quality: QualityReport | None = None

    def detector(self, tag: Tag) -> Detector:
        """The default detector, or the hybrid if the default would ignore changed wording.

        Phrases and examples that were written after the comparison are never left out.
        """
        if self.default.uses_patterns or wording_of(tag) == self.wording:
            return self.default
        return Detector.HYBRID

    def is_outdated(self, tag: Tag, detector: Detector) -> bool:
        """Whether the tag has changed so that this detector finds other sentences than it did."""
        is_reworded = detector.uses_patterns and wording_of(tag) != self.wording
        return is_reworded or self.limits not in ("", limits_of(tag))


class Report(BaseModel):
    model_config = ConfigDict(frozen=True)

    encoder: str
    language: str
    own_sentences: int
    starter_sentences: int
    # The speakers whose labelled sentences came with the turn before.
    with_context: tuple[str, ...]
    # Only the tags that had enough labels to learn from.
    tags: dict[str, TagReport]


def read_report(folder: Path) -> Report:
    """The report in a folder that `SentenceModels.save` wrote."""
    return Report.model_validate_json((folder / REPORT_FILE).read_bytes())


def wording_of(tag: Tag) -> str:
    return _digest(tag.phrases, tag.regexes, *filter(None, (tag.examples, tag.counterexamples)))


def limits_of(tag: Tag) -> str:
    return _digest(tag.unless, tag.despite_negation, tag.speaker, tag.kind.value)


def _digest(*parts: object) -> str:
    return sha256(repr(parts).encode()).hexdigest()[:16]


def _share(part: int, rest: int) -> float | None:
    return part / (part + rest) if part + rest else None
