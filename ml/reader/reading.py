"""What the reader made of one call. It is stored, so that assessing again needs no model."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray
from safetensors.numpy import load, save

DEFAULT_MODEL = "HuggingFaceTB/SmolLM3-3B"
# The log-odds of a head in a turn that it is not about, such as the other speaker's.
NEVER = -20.0
# Beside the heads that tags can name: the log-odds that the whole call is a bad one.
BAD_CALL = "bad_call"

Column = NDArray[np.float32]


class ReaderUnavailable(RuntimeError):
    """The model cannot be loaded or reached. No call is at fault, and the message quotes none."""


@dataclass(frozen=True, eq=False)
class Reading:
    # For each turn, the indexes of its first and last utterance.
    turns: NDArray[np.int32]
    # By head, each turn's calibrated log-odds.
    log_odds: Mapping[str, Column]
    # For each turn, the main components of the model's state, from which reviews retrain the heads.
    # A server gives none.
    components: NDArray[np.float16]
    # Which model and heads made it. Only readings with the same `basis` have comparable components.
    basis: str = ""
    # Why nothing that it found or missed is certain, such as a language that it was not fitted on.
    doubt: str = ""

    def chances(self, head: str) -> Column:
        """Each turn's probability of showing what the head finds."""
        odds = self.log_odds.get(head, np.full(len(self.turns), NEVER, np.float32))
        return np.asarray(1 / (1 + np.exp(-np.clip(odds, NEVER, -NEVER))), np.float32)

    def highest(self, head: str) -> float:
        return float(self.chances(head).max(initial=0))

    def utterances(self, turn: int) -> range:
        return range(self.turns[turn, 0], self.turns[turn, 1] + 1)

    def to_bytes(self) -> bytes:
        odds = {f"head.{head}": column.astype(np.float16) for head, column in self.log_odds.items()}
        return save({"turns": self.turns, "components": self.components, **odds})

    @classmethod
    def from_bytes(cls, data: bytes, basis: str = "", doubt: str = "") -> Self:
        arrays = load(data)
        turns, components = arrays.pop("turns"), arrays.pop("components")
        odds = {name.removeprefix("head."): a.astype(np.float32) for name, a in arrays.items()}
        return cls(turns, odds, components, basis, doubt)

    @classmethod
    def from_chances(
        cls, utterances: int, chances: Mapping[str, Mapping[int, float]], doubt: str = ""
    ) -> Self:
        """A reading with a turn for each utterance, from probabilities by head and utterance."""
        odds = {head: np.full(utterances, NEVER, np.float32) for head in chances}
        for head, found in chances.items():
            for index, chance in found.items():
                odds[head][index] = np.log(chance / (1 - chance))
        turns = np.arange(utterances, dtype=np.int32).repeat(2).reshape(-1, 2)
        return cls(turns, odds, np.zeros((utterances, 0), np.float16), doubt=doubt)
