"""What a centre's reviews and labels add to the reader's heads.

Each head gets a shift, which moves its thresholds, and weights on the stored components of each
turn. An answer rarely says which turn it is about, so a label belongs to a set of turns, and the
likeliest of them answers for the set (multiple-instance logistic regression).
"""

import json
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

import numpy as np
from numpy.typing import NDArray
from safetensors.numpy import load_file, save_file

from ml.reader.reading import NEVER, Reading

WEIGHTS_FILE, BASIS_FILE = "heads.safetensors", "basis.json"
# The variances of the priors. A few corrections move a threshold; many reshape the head.
SHIFT_VARIANCE, WEIGHT_VARIANCE = 1.0, 0.03


@dataclass(frozen=True)
class TurnLabel:
    """A person's word that one of these turns shows what the head finds, or that none does."""

    reading: Reading
    head: str
    turns: Sequence[int]
    is_present: bool
    weight: float = 1


@dataclass(frozen=True)
class Tuning:
    basis: str
    # By head, a weight for each component, and the shift last.
    weights: Mapping[str, NDArray[np.float32]]

    def apply(self, reading: Reading) -> Reading:
        """The reading with tuned log-odds, unless another model made it."""
        if reading.basis != self.basis:
            return reading
        inputs, odds = _inputs(reading), dict(reading.log_odds)
        for head in self.weights.keys() & odds.keys():
            odds[head] = np.where(
                odds[head] > NEVER, odds[head] + inputs @ self.weights[head], NEVER
            )
        return replace(reading, log_odds=odds)

    def save(self, folder: Path) -> None:
        save_file(dict(self.weights), folder / WEIGHTS_FILE)
        (folder / BASIS_FILE).write_text(json.dumps(self.basis), encoding="utf-8")

    @classmethod
    def load(cls, folder: Path) -> Self:
        return cls(json.loads((folder / BASIS_FILE).read_bytes()), load_file(folder / WEIGHTS_FILE))


def tune(basis: str, labels: Iterable[TurnLabel]) -> Tuning:
    by_head: dict[str, list[TurnLabel]] = defaultdict(list)
    for label in labels:
        odds = label.reading.log_odds.get(label.head)
        if label.reading.basis == basis and odds is not None:
            turns = [turn for turn in label.turns if odds[turn] > NEVER]
            by_head[label.head] += [replace(label, turns=turns)] if turns else []
    return Tuning(basis, {head: _fit(own) for head, own in by_head.items() if own})


def _fit(labels: Sequence[TurnLabel]) -> NDArray[np.float32]:
    from scipy.optimize import minimize

    inputs = np.vstack([_inputs(label.reading)[label.turns] for label in labels]).astype(float)
    base = np.concatenate([label.reading.log_odds[label.head][label.turns] for label in labels])
    sizes = [len(label.turns) for label in labels]
    starts = np.cumsum([0, *sizes[:-1]])
    signs = np.array([1.0 if label.is_present else -1.0 for label in labels])
    weights = np.array([label.weight for label in labels])
    precision = 1 / np.append(np.full(inputs.shape[1] - 1, WEIGHT_VARIANCE), SHIFT_VARIANCE)

    def loss(parameters: NDArray[np.float64]) -> tuple[float, NDArray[np.float64]]:
        odds = base + inputs @ parameters
        # A smooth maximum over each label's turns.
        pooled = np.logaddexp.reduceat(odds, starts)
        shares = np.exp(odds - pooled.repeat(sizes))
        slopes = -signs * weights * np.exp(-np.logaddexp(0, signs * pooled))
        value = weights @ np.logaddexp(0, -signs * pooled) + precision @ parameters**2 / 2
        return value, (slopes.repeat(sizes) * shares) @ inputs + precision * parameters

    found = minimize(loss, np.zeros(inputs.shape[1]), jac=True, method="L-BFGS-B")
    return np.asarray(found.x, np.float32)


def _inputs(reading: Reading) -> NDArray[np.float32]:
    ones = np.ones((len(reading.turns), 1), np.float32)
    return np.hstack([reading.components.astype(np.float32), ones])
