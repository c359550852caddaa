"""Choosing each tag's detector on held-out predictions, and measuring it as it will run."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from ml.patterns.tags import Tag, TagKind, lineage
from ml.rubric.form import Rubric
from ml.tagging.callai import Column
from ml.tagging.comparison import (
    FALSE_ALARM_COST,
    STARTER_FLOOR,
    Comparison,
    Mask,
    Trial,
    compare,
    figures,
)
from ml.tagging.evaluation import pattern_matches, quoted_by, with_children
from ml.tagging.examples import Example
from ml.tagging.hybrid import Detector
from ml.tagging.labels import presence
from ml.tagging.report import Figures
from ml.tagging.training.held_out import TrainingSet

# In this many calls people must have contradicted a tag's wording before a model may replace it.
CALLS_TO_OVERRULE = 3

# Each learned detector's probability for each sentence, from a model that never saw its call.
HeldOut = Mapping[Detector, Column]


@dataclass(frozen=True)
class Choice:
    default: Detector
    comparison: Comparison
    # For each sentence, whether each detector would find the tag itself there.
    fired: dict[Detector, Mask]


@dataclass(frozen=True)
class Measured:
    figures: dict[Detector, Figures]
    by_transcriber: dict[str, dict[Detector, Figures]]
    on_own_labels: bool


class DetectorTests:
    """The detectors of a rubric's tags, tried on its labelled sentences.

    A tag's own examples train it, but never test it: they are certain to be found.
    """

    def __init__(self, rubric: Rubric, examples: Sequence[Example], lessons: TrainingSet) -> None:
        self._tags, self._lessons = rubric.tags, lessons
        self._matched, self._excepted = pattern_matches(rubric, examples, lessons.corpus)
        self._matched_within = with_children(self._matched, rubric.tags)
        self._quoted = quoted_by(rubric.tags, examples)
        columns = presence(examples, rubric.tags).T
        self._stated = {
            tag.key: np.where(self._quoted[tag.key], np.nan, column)
            for tag, column in zip(rubric.tags, columns, strict=True)
        }
        self._is_certain = np.array([example.weight == 1 for example in examples])
        forbidden = [self._matched[tag.key] for tag in rubric.tags if tag.kind == TagKind.FORBIDDEN]
        self._breaks_a_rule = np.any([np.zeros(len(examples), bool), *forbidden], axis=0)

    def choose(self, tag: Tag, labels: Column, held_out: HeldOut) -> Choice:
        """Tune the tag's thresholds and pick its default. `labels` include presumed negatives."""
        key, lessons = tag.key, self._lessons
        rows, on_own_labels = lessons.judges(np.where(self._quoted[key], np.nan, labels))
        chances = {name: np.where(self._excepted[key], 0, p) for name, p in held_out.items()}
        floor = 0 if on_own_labels else STARTER_FLOOR[tag.kind]
        trial = Trial(labels[rows] == 1, lessons.weights[rows], FALSE_ALARM_COST[tag.kind], floor)
        tested = {name: p[rows] for name, p in chances.items()}
        result = compare(trial, tag.kind, self._matched_within[key][rows], tested)

        allowed = ~(self._breaks_a_rule & (tag.kind == TagKind.WANTED))
        chances[Detector.HYBRID] = chances[result.partner]
        fired = {name: (p >= result.thresholds[name]) & allowed for name, p in chances.items()}
        fired[Detector.HYBRID] |= self._matched[key]
        fired[Detector.PATTERN] = self._matched[key]
        return Choice(self._default(tag, result.ranking, trial, on_own_labels), result, fired)

    def _default(
        self, tag: Tag, ranking: list[Detector], trial: Trial, on_own_labels: bool
    ) -> Detector:
        """The best detector. It takes a centre's own labels to switch off wording that it wrote.

        Rejections are enough for that, since sentences with a forbidden tag may never be many.
        """
        if not (tag.phrases or tag.regexes or tag.examples):
            return next(detector for detector in ranking if detector != Detector.PATTERN)
        rejected = self._matched_within[tag.key] & (self._stated[tag.key] == 0)
        calls = set(self._lessons.calls[rejected & self._lessons.own & self._is_certain])
        if len(calls) >= CALLS_TO_OVERRULE or (on_own_labels and trial.truth.any()):
            return ranking[0]
        # Without a sentence that has the tag, nothing shows that a model would add anything.
        usable = (Detector.PATTERN, Detector.HYBRID) if trial.truth.any() else (Detector.PATTERN,)
        return next(detector for detector in ranking if detector in usable)

    def measure(self, key: str, choices: Mapping[str, Choice]) -> Measured:
        """Each detector's figures on the sentences that someone labelled for the tag.

        What the tags within it find counts too, as it does in a call.
        """
        parents = {tag.key: tag.parent for tag in self._tags}
        within = [
            choices[k].fired[choices[k].default] if k in choices else self._matched[k]
            for k in parents
            if key in lineage(k, parents)[1:]
        ]
        fired = {name: np.any([own, *within], axis=0) for name, own in choices[key].fired.items()}
        rows, on_own_labels = self._lessons.judges(self._stated[key])
        truth, transcribers = self._stated[key] == 1, self._lessons.transcribers

        def among(chosen: Mask) -> dict[Detector, Figures]:
            return {name: figures(truth[chosen], found[chosen]) for name, found in fired.items()}

        names = sorted(set(transcribers[rows].tolist()) - {""})
        by_transcriber = {name: among(rows & (transcribers == name)) for name in names}
        return Measured(among(rows), by_transcriber, on_own_labels)
