"""One round of SLIPPER after another: Cohen and Singer 1999, figure 2 and section 3."""

import math

import numpy as np

from ml.escalation.conditions import Conditions, Flags, Floats, Indices

GROWING_SHARE = 2 / 3
MOST_CONDITIONS = 4
# The first rules may use any condition. Later ones get a share, which spreads weak evidence.
FREE_ROUNDS = 10
SHARE_OFFERED = 0.25
# A rule's evidence is weighed against about so many examples of the rarer class on either side.
DOUBTED_EXAMPLES = 8
MOST_SMOOTHING = 0.1
_DUST = 1e-6


class Booster:
    """Learns from `rows` alone, but keeps every example's margin, so the rest can test it."""

    def __init__(
        self, conditions: Conditions, labels: Flags, rows: Indices, rate: float, seed: int
    ) -> None:
        self._conditions, self._labels, self._rate = conditions, labels, rate
        self._sides = (rows[labels[rows]], rows[~labels[rows]])
        self._random = np.random.default_rng(seed)
        self._smoothing = min(DOUBTED_EXAMPLES / min(map(len, self._sides)), MOST_SMOOTHING)
        self.margins: Floats = np.zeros(conditions.size)
        self.rules: dict[tuple[int, ...], float] = {}
        self.default = 0.0
        self._rounds = 0
        self._reweigh()

    def add_rule(self) -> None:
        self._rounds += 1
        growing, pruning = zip(*map(self._split, self._sides), strict=True)
        rule = self._prune(self._grow(*growing), growing, pruning) if self._conditions.all else []
        if not rule:
            return
        covered = np.logical_and.reduce([self._conditions.covers(each) for each in rule])
        confidence = self._rate * self._confidence(*self._covered(covered, self._sides))
        if confidence > 0:
            key = tuple(sorted(rule))
            self.rules[key] = self.rules.get(key, 0) + confidence
            self.margins[covered] += confidence
            self._reweigh()

    def _reweigh(self) -> None:
        """Refit the default rule and update the weights, leaving both classes the same weight."""
        weights = np.exp(np.where(self._labels, -self.margins, self.margins))
        positive, negative = (weights[side].sum() for side in self._sides)
        shift = math.log(positive / negative) / 2
        self.default += shift
        self.margins += shift
        self._weights = weights / np.where(self._labels, 2 * positive, 2 * negative)

    def _split(self, rows: Indices) -> tuple[Indices, Indices]:
        grows = self._random.random(len(rows)) < GROWING_SHARE
        return rows[grows], rows[~grows]

    def _covered(self, covered: Flags, sides: tuple[Indices, ...]) -> list[float]:
        return [float(self._weights[side] @ covered[side]) for side in sides]

    def _confidence(self, positive: float, negative: float) -> float:
        return math.log((positive + self._smoothing) / (negative + self._smoothing)) / 2

    def _grow(self, positives: Indices, negatives: Indices) -> list[int]:
        """Add the condition that most raises sqrt(W+) - sqrt(W-), until none does."""
        rule: list[int] = []
        best = 0.0
        share = 1 if self._rounds <= FREE_ROUNDS else SHARE_OFFERED
        offered = self._random.random(len(self._conditions.all)) < share
        while len(rule) < MOST_CONDITIONS and len(negatives):
            gains = np.sqrt(self._weigh(positives)) - np.sqrt(self._weigh(negatives))
            # Rounded, so that the first of equals wins: the commoner and shorter word.
            chosen = int((gains * offered).round(7).argmax())
            if not offered[chosen] or gains[chosen] <= best + _DUST:
                break
            rule.append(chosen)
            best, covered = gains[chosen], self._conditions.covers(chosen)
            positives, negatives = positives[covered[positives]], negatives[covered[negatives]]
        return rule

    def _weigh(self, rows: Indices) -> Floats:
        return self._conditions.weigh(rows, self._weights) + self._smoothing

    def _prune(
        self, rule: list[int], growing: tuple[Indices, ...], pruning: tuple[Indices, ...]
    ) -> list[int]:
        """The beginning of the rule whose loss is least on the examples that did not grow it."""
        covered, losses = np.ones(self._conditions.size, dtype=bool), []
        for condition in rule:
            covered &= self._conditions.covers(condition)
            confidence = self._confidence(*self._covered(covered, growing))
            positive, negative = self._covered(covered, pruning)
            losses.append(positive * math.expm1(-confidence) + negative * math.expm1(confidence))
        return rule[: int(np.argmin(losses)) + 1] if rule else []
