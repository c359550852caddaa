"""The tagger's network in numpy: a convolution and a bidirectional LSTM over the words.

It reads each word as a fixed vector, taken from all-MiniLM-L6-v2, plus learned vectors for its
features. `fixtures/redaction/train.py` holds the same network in torch, and names the weights.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from safetensors import safe_open

from ml.redaction.kinds import Kind
from ml.redaction.tagger.features import Features

Array = NDArray[np.float32]

WEIGHTS = Path(__file__).with_name("weights.safetensors")
# What a word can be tagged as, after the first class, which is for no secret.
KINDS = tuple(kind for kind in Kind if kind not in {Kind.NAME, Kind.KEYPAD, Kind.OTHER})
# In words. A call is read in overlapping windows, about as long as the dialogues trained on.
_BEFORE, _STRIDE, _AFTER = 56, 80, 24
_WINDOWS_AT_ONCE = 64


@dataclass(frozen=True)
class Index:
    """The rows of words' vectors and of features' vectors. Row 0 is for an unknown one."""

    words: Mapping[str, int]
    features: Mapping[str, int]

    @classmethod
    def of(cls, words: Sequence[str], features: Sequence[str]) -> "Index":
        return cls(*({name: n for n, name in enumerate(names, 1)} for names in (words, features)))

    def rows(self, described: Sequence[Features]) -> NDArray[np.int32]:
        """For each word, the row of its fixed vector and then those of its features."""
        word, feature = self.words.get, self.features.get
        return np.array(
            [
                [word(each[0]) or word(each[0].removesuffix("s"), 0)]
                + [feature(name, 0) for name in each]
                for each in described
            ],
            np.int32,
        )


@dataclass(frozen=True)
class Network:
    index: Index
    weights: Mapping[str, Array]

    def chances(self, described: Sequence[Features]) -> Array:
        """For each word, the chance that it is no secret and then that it is each of `KINDS`."""
        rows = self.index.rows(described)
        size = min(len(rows), _BEFORE + _STRIDE + _AFTER)
        firsts = range(0, len(rows), _STRIDE if size < len(rows) else size)
        starts = np.clip(np.array(firsts) - _BEFORE, 0, len(rows) - size)
        windows = starts[:, None] + np.arange(size)
        scores = [
            window
            for at in range(0, len(windows), _WINDOWS_AT_ONCE)
            for window in self.scores(rows[windows[at : at + _WINDOWS_AT_ONCE]])
        ]
        kept = zip(scores, firsts - starts, strict=True)
        joined = np.concatenate([window[first:][: firsts.step] for window, first in kept])
        odds: Array = np.exp(joined - joined.max(axis=1, keepdims=True))
        odds /= odds.sum(axis=1, keepdims=True)
        return odds

    def scores(self, rows: NDArray[np.int32]) -> Array:
        """The logits by window, word and class."""
        words = self._linear("meaning", self.weights["vectors"][rows[..., 0]])
        words += self.weights["features.weight"][rows[..., 1:]].sum(axis=2)
        padded = np.pad(words, ((0, 0), (1, 1), (0, 0)))
        threes = np.concatenate([padded[:, :-2], words, padded[:, 2:]], axis=2)
        words += np.maximum(self._linear("neighbours", threes), 0)
        read = np.concatenate([words, *self._both_ways(words)], axis=2)
        return self._linear("output", np.maximum(self._linear("hidden", read), 0))

    def _linear(self, name: str, inputs: Array) -> Array:
        return inputs @ self.weights[f"{name}.weight"].T + self.weights[f"{name}.bias"]

    def _both_ways(self, words: Array) -> tuple[Array, Array]:
        """The LSTM's states forwards and backwards, computed in one loop."""

        def both(name: str) -> Array:
            return np.stack([self.weights[f"lstm.{name}_l0{way}"].T for way in ("", "_reverse")])

        inputs = np.stack([words, words[:, ::-1]]) @ both("weight_ih")[:, None]
        inputs += (both("bias_ih") + both("bias_hh"))[:, None, None]
        recurrent = both("weight_hh")
        size = recurrent.shape[1]
        states = np.zeros((*inputs.shape[:3], size), np.float32)
        state = cell = states[:, :, 0]
        for at in range(words.shape[1]):
            sums = inputs[:, :, at] + state @ recurrent
            gates = 0.5 * np.tanh(0.5 * sums) + 0.5  # The logistic function, without overflow.
            new = np.tanh(sums[..., 2 * size : 3 * size])
            cell = gates[..., size : 2 * size] * cell + gates[..., :size] * new
            state = states[:, :, at] = gates[..., 3 * size :] * np.tanh(cell)
        return states[0], states[1][:, ::-1]


@cache
def network() -> Network:
    with safe_open(WEIGHTS, framework="numpy") as file:
        names: list[str] = file.keys()
        weights = {name: file.get_tensor(name).astype(np.float32) for name in names}
        listed = file.metadata()
    return Network(Index.of(listed["words"].split("\n"), listed["features"].split("\n")), weights)
