"""Each tag's detectors, compared on held-out labels: their thresholds, figures and the best."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ml.patterns.tags import TagKind
from ml.tagging.hybrid import LEARNED, Detector
from ml.tagging.report import Figures
from ml.tagging.thresholds import best_threshold

# How many misses one false alarm is worth. Labelled sentences are far richer in each tag than calls
# are, and one false alarm among a call's many sentences is enough to change its answer.
FALSE_ALARM_COST = {TagKind.WANTED: 1.5, TagKind.NEUTRAL: 3.0, TagKind.FORBIDDEN: 12.0}
# Calling a good sentence poor costs an agent points.
FALSE_POOR_COST = 3.0
# Thresholds tuned on starter sentences are too eager on real talk. Until a centre's own labels set
# them, a model must be at least this sure, and surer still to add to a tag's phrases.
STARTER_FLOOR = {TagKind.WANTED: 0.25, TagKind.NEUTRAL: 0.6, TagKind.FORBIDDEN: 0.95}
STARTER_FLOOR_BESIDE_PHRASES = 0.75
STARTER_POOR_FLOOR = 0.75

Mask = NDArray[np.bool_]


@dataclass(frozen=True, slots=True)
class Trial:
    """One tag's labelled sentences, and what detectors that never saw them said."""

    truth: Mask
    weights: NDArray[np.float64]
    false_alarm_cost: float
    # The lowest threshold allowed; zero where the labels are the centre's own.
    floor: float = 0.0

    def threshold(self, probabilities: NDArray[np.floating]) -> float:
        return max(self.floor, best_threshold(self.truth, probabilities, self._costs()))

    def merit(self, fired: Mask) -> float:
        """F1 with false alarms at their cost. One imagined hit keeps it defined."""
        costs = self._costs()
        right = 2 * costs[fired & self.truth].sum() + 1
        return float(right / (right + costs[fired != self.truth].sum()))

    def _costs(self) -> NDArray[np.float64]:
        costs = self.weights * np.where(self.truth, 1, self.false_alarm_cost)
        return costs / float(self.weights.mean())


@dataclass(frozen=True, slots=True)
class Comparison:
    # The hybrid's threshold is for its partner, the learned detector that it adds to the phrases.
    thresholds: dict[Detector, float]
    partner: Detector
    # The best first.
    ranking: list[Detector]


def compare(
    trial: Trial,
    kind: TagKind,
    matched: Mask,
    probabilities: Mapping[Detector, NDArray[np.floating]],
) -> Comparison:
    """Tune each detector's threshold for a tag, and rank the detectors by how well they do.

    `matched` marks the sentences in which the tag's phrases, regexes or examples find it.
    """
    thresholds = {detector: trial.threshold(probabilities[detector]) for detector in LEARNED}
    fired = {Detector.PATTERN: matched}
    fired |= {detector: probabilities[detector] >= thresholds[detector] for detector in LEARNED}
    joined = {detector: np.where(matched, 1, probabilities[detector]) for detector in LEARNED}
    floor = STARTER_FLOOR_BESIDE_PHRASES if trial.floor and matched.any() else 0
    bars = {detector: max(floor, trial.threshold(joined[detector])) for detector in LEARNED}
    partner = max(LEARNED, key=lambda d: trial.merit(joined[d] >= bars[d]))
    thresholds[Detector.HYBRID] = bars[partner]
    fired[Detector.HYBRID] = joined[partner] >= bars[partner]
    # In a tie the hybrid may yet catch a paraphrase, but it may also accuse someone wrongly.
    pair = (Detector.HYBRID, Detector.PATTERN)
    order = (*(pair[::-1] if kind == TagKind.FORBIDDEN else pair), *LEARNED)
    ranking = sorted(order, key=lambda detector: -trial.merit(fired[detector]))
    return Comparison(thresholds, partner, ranking)


def figures(truth: Mask, fired: Mask) -> Figures:
    return Figures(
        found=int((truth & fired).sum()),
        missed=int((truth & ~fired).sum()),
        false_alarms=int((~truth & fired).sum()),
        true_negatives=int((~truth & ~fired).sum()),
    )
