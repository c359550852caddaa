"""CallAI (Shabanpour et al., "Aspect-based Automated Evaluation of Dialogues", section 4.1).

Task A finds a section's sentences and, within those, each child tag's, to any depth. Task B judges
their quality. Departure: the paper trains a model for each node; here each node is one output of
a shared network, trained only on its parent's sentences, and its probability is multiplied by its
ancestors'.
"""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Self

import numpy as np
from numpy.typing import NDArray

from ml.patterns.tags import Tag
from ml.tagging.examples import Example
from ml.tagging.hybrid import Detector
from ml.tagging.j48s.tree import J48S
from ml.tagging.labels import corpus_of
from ml.tagging.logistic import LogisticTagger
from ml.tagging.report import REPORT_FILE, Report, read_report
from ml.tagging.taablm.model import TAABLM
from ml.tagging.taablm.network import Inputs
from ml.text.encoder import SentenceEncoder, encoder_named

Column = NDArray[np.floating]


@dataclass(frozen=True)
class SentenceModels:
    """The learned detectors of one rubric's tags."""

    report: Report
    # Task A, with a column for each tag of the report.
    finder: TAABLM
    # Task B, with a column for each of those whose quality is judged.
    quality: TAABLM | None
    logistic: Mapping[str, LogisticTagger]
    trees: Mapping[str, J48S]
    overrides: Mapping[str, Detector] = field(default_factory=dict)

    @property
    def encoder(self) -> SentenceEncoder:
        """The encoder whose vectors these models read."""
        return encoder_named(self.report.encoder)

    def with_detectors(self, overrides: Mapping[str, Detector]) -> Self:
        """The same models, with an admin's choice of detector for some tags."""
        return replace(self, overrides=overrides)

    def detector(self, tag: Tag) -> Detector:
        if tag.key not in self.report.tags:
            return Detector.PATTERN
        return self.overrides.get(tag.key) or self.report.tags[tag.key].detector(tag)

    def predict(self, sentences: Sequence[Example]) -> "Predictions":
        """The models' predictions for these sentences.

        It reads their text, speaker, turn before and vectors, and never their labels.
        """
        return Predictions(self, sentences)

    def save(self, folder: Path) -> None:
        self.finder.save(folder / "finder")
        if self.quality:
            self.quality.save(folder / "judge")
        for key in self.report.tags:
            self.logistic[key].save(folder / "logistic" / key)
            self.trees[key].save(folder / "j48s" / key)
        (folder / REPORT_FILE).write_text(self.report.model_dump_json(indent=1), encoding="utf-8")

    @classmethod
    def load(cls, folder: Path) -> Self:
        report = read_report(folder)
        has_quality = any(tag.quality for tag in report.tags.values())
        return cls(
            report=report,
            finder=TAABLM.load(folder / "finder"),
            quality=TAABLM.load(folder / "judge") if has_quality else None,
            logistic={key: LogisticTagger.load(folder / "logistic" / key) for key in report.tags},
            trees={key: J48S.load(folder / "j48s" / key) for key in report.tags},
        )


class Predictions:
    """What the models say of some sentences. Each model runs only if it is asked."""

    def __init__(self, models: SentenceModels, sentences: Sequence[Example]) -> None:
        self.models, self.sentences = models, sentences
        with_context = models.report.with_context
        sentences = [
            s if s.speaker in with_context else replace(s, before="", before_vector=None)
            for s in sentences
        ]
        self._corpus = corpus_of(sentences, models.report.language, models.encoder)

    @cached_property
    def _inputs(self) -> Inputs:
        return self.models.finder.features_.inputs(self._corpus)

    @cached_property
    def found(self) -> dict[str, Column]:
        """Task A: by tag, each sentence's probability of having it."""
        above = {key: tag.above for key, tag in self.models.report.tags.items()}
        return through_layers(self.models.finder.probabilities(self._inputs), above)

    @cached_property
    def poor(self) -> dict[str, Column]:
        """Task B: by tag, each sentence's probability of being a bad one, if it has the tag."""
        if not self.models.quality:
            return {}
        judged = [key for key, tag in self.models.report.tags.items() if tag.quality]
        return dict(zip(judged, self.models.quality.predict_proba(self._corpus).T, strict=True))

    def is_poor(self, key: str) -> NDArray[np.bool_]:
        tag = self.models.report.tags.get(key)
        if tag and tag.quality:
            return self.poor[key] >= tag.quality.threshold
        return np.zeros(len(self._corpus), bool)

    def firing(self, key: str, detector: Detector) -> tuple[Detector, Column]:
        """The detector's learned part, and its probability where it fires; elsewhere zero."""
        tag = self.models.report.tags[key]
        learned = tag.partner if detector == Detector.HYBRID else detector
        if learned == Detector.TAABLM:
            probabilities = self.found[key]
        else:
            models = self.models.logistic if learned == Detector.LOGISTIC else self.models.trees
            probabilities = models[key].predict_proba(self._corpus)[:, 1]
        return learned, probabilities * (probabilities >= tag.thresholds[detector])

    def key_words(self, key: str, row: int, count: int) -> list[tuple[int, int]]:
        """Where the words stand that spoke most for the tag in one sentence."""
        column = list(self.models.report.tags).index(key)
        words = self.models.finder.explain_row(self._corpus, self._inputs, row, column)
        strongest = sorted(words, key=lambda word: -word.effect)[:count]
        return sorted((word.start, word.end) for word in strongest if word.effect > 0)


def through_layers(
    outputs: NDArray[np.floating], above: Mapping[str, Sequence[str]]
) -> dict[str, Column]:
    """Each tag's unconditional probability, from outputs that are each given the tag's parent."""
    own = dict(zip(above, outputs.T, strict=True))
    return {key: math.prod((own[k] for k in above[key]), start=own[key]) for key in above}
