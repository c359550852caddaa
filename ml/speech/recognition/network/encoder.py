"""Whisper's encoder, at the cost of the speech and not of 30 seconds.

Whisper is made to hear a window padded with silence, and mishears without it. Here a few of the
silent positions stand for the rest: attention to each is multiplied by the number that it stands
for (the proportional attention of Bolya et al. 2023, "Token merging").
"""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from ml.speech.recognition.network.layers import Block, Hardware, Linear, Norm, attend
from ml.speech.recognition.network.weights import Weights

STATES_PER_SECOND = 50
_SILENT_STATES = 48
_CACHED_STATES = 256  # Feeding more forward at once spills out of the processor's cache.


class Encoded(NamedTuple):
    states: Tensor
    # The logarithm of the number of positions that each state stands for.
    bias: Tensor


class Encoder:
    def __init__(self, weights: Weights, hardware: Hardware) -> None:
        self._hardware = hardware
        self.bands = (weights / "conv1")["weight"].shape[1]
        floats = Hardware(hardware.device, torch.float32)
        self._convolutions = Linear(weights / "conv1", floats), Linear(weights / "conv2", hardware)
        self._positions = hardware.floats(weights["position_encodings/encodings"])
        self._layers = [
            (Block(layer / "self_attention", hardware), Block(layer / "ffn", hardware))
            for layer in weights.layers()
        ]
        self._norm = Norm(weights / "layer_norm", hardware)

    def __call__(self, spectrogram: np.ndarray) -> Encoded:
        """`spectrogram` is (band, frame). If it is under 30 seconds, it must end in silence."""
        heard = self._hardware.floats(torch.from_numpy(spectrogram.T))
        for stride, convolution in enumerate(self._convolutions, start=1):
            patches = functional.pad(heard, (0, 0, 1, 1)).unfold(0, 3, stride).flatten(1)
            heard = functional.gelu(convolution(patches))
        positions, counts = _kept(len(heard), len(self._positions))
        # The very last state has seen the edge of the spectrogram.
        sources = np.append(positions[:-1].clip(max=len(heard) - 2), -1)
        states = (heard[sources] + self._positions[positions])[None]
        bias = torch.from_numpy(np.log(counts)).to(self._hardware.device, self._hardware.dtype)
        for own, feed in self._layers:
            heads = own.heads(states).to(bias.dtype, memory_format=torch.contiguous_format)
            queries, keys, values = heads.chunk(3, 1)
            states += own.output(attend(queries, keys, values, bias[None]))
            for part in states.split(_CACHED_STATES, 1):
                part.add_(feed.feed_forward(part))
        return Encoded(self._norm(states[0]), bias)


def _kept(heard: int, total: int) -> tuple[np.ndarray, np.ndarray]:
    """The positions to encode, and how many each stands for.

    Silence is kept more densely near the speech, which attends to it most.
    """
    left = total - 1 - heard
    if left <= _SILENT_STATES:
        return np.arange(total), np.ones(total)
    steps = np.arange(_SILENT_STATES)
    spread = ((left - steps[-1]) * (steps / steps[-1]) ** 2).round().astype(int)
    edges = np.concatenate([np.arange(heard), heard + steps + spread, [total]])
    return (edges[:-1] + edges[1:]) // 2, np.diff(edges)
