"""Whisper's encoder, at the cost of the speech and not of 30 seconds.

One state can stand for several positions: attention to it is then multiplied by their number (the
proportional attention of Bolya et al. 2023, "Token merging"). That saves work twice. Whisper
mishears a window that is not padded with silence, and a few silent states stand for all of the
padding. And in the upper layers, neighbours that have grown alike are merged.
"""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from ml.speech.recognition.network.layers import Block, Hardware, Linear, Norm, attend
from ml.speech.recognition.network.weights import Weights

STATES_PER_SECOND = 50
# oneDNN compiles a kernel for each length that it meets, so lengths are multiples of this.
LENGTH_STEP = 16
_SILENT_STATES = 48
# The layers before which states are merged, by the encoder's depth. Only the small model has been
# measured with it: smaller ones are quick enough, and larger ones are chosen for their accuracy.
_MERGING = {12: (4, 7, 10)}
_MERGED_SHARE = 0.25
_CACHED_STATES = 256  # Feeding more forward at once spills out of the processor's cache.


class Encoded(NamedTuple):
    states: Tensor
    counts: np.ndarray  # How many positions each state stands for.

    def bias(self, dtype: torch.dtype) -> Tensor:
        return torch.from_numpy(np.log(self.counts)).to(self.states.device, dtype)

    def by_position(self, attention: np.ndarray) -> np.ndarray:
        """Attention to the states, shared out among their positions."""
        shares = attention[..., : len(self.counts)] / self.counts.astype(np.float32)
        return np.repeat(shares, self.counts, axis=-1)

    def merged(self, heard: int) -> "Encoded":
        """Average the most alike pairs in the first `heard` positions, such as those of a pause."""
        states, counts = self
        spoken = int(np.searchsorted(counts.cumsum(), heard))
        normal = functional.layer_norm(states - states.mean(0), states.shape[1:])
        distances = normal[:spoken].diff(dim=0).square().mean(1).cpu().numpy()
        costs = distances * (counts[: spoken - 1] + counts[1:spoken])
        wanted = int(_MERGED_SHARE * spoken / LENGTH_STEP + 0.5) * LENGTH_STEP
        joins = np.zeros(len(counts) + 1, bool)  # Whether a state joins the one before it.
        for state in costs.argsort() + 1:
            if wanted and not (joins[state - 1] or joins[state + 1]):
                joins[state], wanted = True, wanted - 1
        groups = np.cumsum(~joins[:-1]) - 1
        totals = np.bincount(groups, counts).astype(int)
        weighted = states * states.new_tensor(counts / totals[groups])[:, None]
        sums = states.new_zeros(len(totals), states.shape[1])
        sums.index_add_(0, states.new_tensor(groups, dtype=torch.long), weighted)
        return Encoded(sums, totals)


class Encoder:
    def __init__(self, weights: Weights, hardware: Hardware) -> None:
        self._hardware = hardware
        self.bands = weights["conv1/weight"].shape[1]
        floats = Hardware(hardware.device, torch.float32)
        self._convolutions = Linear(weights / "conv1", floats), Linear(weights / "conv2", hardware)
        self._positions = hardware.floats(weights["position_encodings/encodings"])
        self._layers = [
            (Block(layer / "self_attention", hardware), Block(layer / "ffn", hardware))
            for layer in weights.layers()
        ]
        self._norm = Norm(weights / "layer_norm", hardware)
        self._merging = _MERGING.get(len(self._layers), ())

    def __call__(self, spectrogram: np.ndarray) -> Encoded:
        """`spectrogram` is (band, frame).

        One of 30 seconds is encoded exactly as Whisper does. A shorter one must end in silence.
        """
        heard = self._hardware.floats(torch.from_numpy(spectrogram.T))
        for stride, convolution in enumerate(self._convolutions, start=1):
            patches = functional.pad(heard, (0, 0, 1, 1)).unfold(0, 3, stride).flatten(1)
            heard = functional.gelu(convolution(patches))
        positions, counts = _kept(len(heard), len(self._positions))
        # The very last state has seen the edge of the spectrogram.
        sources = np.append(positions[:-1].clip(max=len(heard) - 2), -1)
        encoded = Encoded(heard[sources] + self._positions[positions], counts)
        for index, (own, feed) in enumerate(self._layers):
            if index in self._merging and len(heard) < len(self._positions):
                encoded = encoded.merged(len(heard))
            states, bias = encoded.states[None], encoded.bias(self._hardware.dtype)
            heads = own.heads(states).to(bias.dtype, memory_format=torch.contiguous_format)
            queries, keys, values = heads.chunk(3, 1)
            states += own.output(attend(queries, keys, values, bias[None]))
            for part in states.split(_CACHED_STATES, 1):
                part.add_(feed.feed_forward(part))
        return Encoded(self._norm(encoded.states), encoded.counts)


def _kept(heard: int, total: int) -> tuple[np.ndarray, np.ndarray]:
    """The positions to encode, and how many each stands for.

    Silence is kept more densely near the speech, which attends to it most.
    """
    left = total - 1 - heard
    if left <= _SILENT_STATES:
        return np.arange(total), np.ones(total, int)
    steps = np.arange(_SILENT_STATES)
    spread = ((left - steps[-1]) * (steps / steps[-1]) ** 2).round().astype(int)
    edges = np.concatenate([np.arange(heard), heard + steps + spread, [total]])
    return (edges[:-1] + edges[1:]) // 2, np.diff(edges)
