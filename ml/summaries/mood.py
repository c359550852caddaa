"""The customer's mood: at the start and at the end of a call, and turn by turn.

Each end has a multinomial logistic regression on the inputs of `mood_inputs.py`. A centre's own
model is fitted with a Gaussian prior around the shipped one, so a few corrections move it a little.
"""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from ml.dialogue import Dialogue
from ml.reader.reading import Reading
from ml.summaries.mood_inputs import END, START, WITH_ANY_READER, Inputs, customer_turns

MOODS = NEGATIVE, NEUTRAL, POSITIVE = "negative", "neutral", "positive"
FILE = "mood.json"
# Of calling one mood another. The opposite misleads a supervisor far more than a neighbour does.
COSTS = np.array([[0, 1, 2.5], [1, 0, 1], [2.5, 1, 0]])
# The variances of the priors: for the weight of a head or a word, and for that of a component.
VARIANCE, COMPONENT_VARIANCE = 4.0, 0.12
# From this probability, a turn's heads give it a mood.
SHOWN = 0.5

Weights = NDArray[np.float64]


class TurnMood(NamedTuple):
    # The indexes of the turn's first and last utterance.
    first: int
    last: int
    mood: str


class MoodLabel(NamedTuple):
    inputs: Inputs
    mood: str
    weight: float = 1


def labelled(
    inputs: Mapping[str, Inputs], moods: Sequence[str], weight: float = 1
) -> list[MoodLabel]:
    """The labels of one call, from its moods at the start and at the end."""
    said = zip((START, END), moods, strict=True)
    return [MoodLabel(inputs[edge], mood, weight) for edge, mood in said if inputs and mood]


@dataclass(frozen=True)
class MoodModel:
    # By the name of a vector of inputs: a row for each input, and a column for each mood.
    weights: Mapping[str, Weights]

    def log_odds(self, inputs: Inputs) -> Weights:
        known = inputs.keys() & self.weights.keys()
        return sum((inputs[name] @ self.weights[name] for name in known), np.zeros(len(MOODS)))

    def mood(self, inputs: Inputs) -> str:
        odds = self.log_odds(inputs)
        return MOODS[int(np.argmin(COSTS @ np.exp(odds - odds.max())))]

    def taught(self, labels: Sequence[MoodLabel]) -> "MoodModel":
        """This model, moved towards the labels."""
        from scipy.optimize import minimize
        from scipy.sparse import csr_array
        from scipy.special import log_softmax

        if not labels:
            return self
        sizes = {name: len(each) for label in labels for name, each in label.inputs.items()}
        rows = [
            np.concatenate([label.inputs.get(name, np.zeros(n)) for name, n in sizes.items()])
            for label in labels
        ]
        inputs = csr_array(np.array(rows))
        variances = np.concatenate([np.full(n, _variance(name)) for name, n in sizes.items()])
        base = np.array([self.log_odds(label.inputs) for label in labels])
        wanted = np.array([[label.mood == mood for mood in MOODS] for label in labels], float)
        weights = np.array([[label.weight] for label in labels])

        def loss(flat: Weights) -> tuple[float, Weights]:
            change = flat.reshape(-1, len(MOODS))
            logs, pull = log_softmax(base + inputs @ change, axis=1), change / variances[:, None]
            slopes = inputs.T @ (weights * (np.exp(logs) - wanted)) + pull
            return (pull * change).sum() / 2 - (weights * wanted * logs).sum(), slopes.ravel()

        found = minimize(loss, np.zeros(len(variances) * len(MOODS)), jac=True, method="L-BFGS-B")
        changes = np.split(found.x.reshape(-1, len(MOODS)), np.cumsum([*sizes.values()])[:-1])
        moved = {n: self.weights.get(n, 0) + each for n, each in zip(sizes, changes, strict=True)}
        return MoodModel({**self.weights, **moved})

    def save(self, folder: Path) -> None:
        rows = (f'"{name}": {each.round(3).tolist()}' for name, each in self.weights.items())
        (folder / FILE).write_text("{\n" + ",\n".join(rows) + "\n}\n", encoding="utf-8")

    @classmethod
    def load(cls, folder: Path) -> Self:
        stored = json.loads((folder / FILE).read_bytes())
        return cls({name: np.array(rows) for name, rows in stored.items()})


@cache
def shipped_mood_model() -> MoodModel:
    return MoodModel.load(Path(__file__).parent)


def _variance(name: str) -> float:
    return VARIANCE if name in WITH_ANY_READER else COMPONENT_VARIANCE


def moods_of_turns(dialogue: Dialogue, reading: Reading) -> list[TurnMood]:
    """The mood that each of the customer's turns shows by itself."""
    unhappy = np.maximum(reading.chances("upset"), reading.chances("unresolved"))
    happy, found = reading.chances("satisfied"), []
    for turn in customer_turns(dialogue, reading):
        mood = NEGATIVE if unhappy[turn] >= happy[turn] else POSITIVE
        is_shown = max(unhappy[turn], happy[turn]) >= SHOWN
        first, last = reading.turns[turn].tolist()
        found.append(TurnMood(first, last, mood if is_shown else NEUTRAL))
    return found
