"""Whisper's decoder, a step at a time.

On a processor a step costs what it reads from memory. So a window's beams share one copy of its
audio, and of the tokens that they have in common.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product

import torch
from torch import Tensor
from torch.nn import functional
from torch.nn.utils.rnn import pad_sequence

from ml.speech.recognition.network.encoder import Encoded
from ml.speech.recognition.network.layers import (
    HEAD_SIZE,
    Block,
    Hardware,
    Linear,
    Norm,
    attend,
    attention,
    split_heads,
)
from ml.speech.recognition.network.weights import Weights

_SPARE_COLUMNS = 24


@dataclass
class Cache:
    """What the decoder keeps for a batch. Keys and values are (window, head, column, size)."""

    audio: list[Tensor]  # For each layer, the keys' heads and then the values'.
    audio_bias: Tensor
    text: list[Tensor]  # The same, with a column for each token of any beam.
    # (window, beam, column): whether the token is one of the beam's.
    owned: Tensor
    length: int = 0

    def drop(self, window: int) -> None:
        """Put the last window in its place, which copies less than closing the gap."""
        for layers in (self.audio, self.text):
            for index, layer in enumerate(layers):
                layer[:, window] = layer[:, -1]
                layers[index] = layer[:, :-1]
        self.audio_bias[window], self.owned[window] = self.audio_bias[-1], self.owned[-1]
        self.audio_bias, self.owned = self.audio_bias[:-1], self.owned[:-1]

    def follow(self, parents: Tensor) -> None:
        """Make each beam the continuation of the one that `parents` names."""
        self.owned = self.owned.take_along_dim(parents[:, :, None], 1)

    def add_columns(self, seen: Tensor) -> None:
        """`seen` says which of the new tokens each of them may attend to."""
        if self.owned.shape[2] + len(seen) > self.text[0].shape[3]:
            self._make_room(len(seen) + _SPARE_COLUMNS)
        shape = (len(self.owned), len(seen), -1)
        self.owned = torch.cat([self.owned.expand(shape), seen.expand(shape)], 2)

    def _make_room(self, columns: int) -> None:
        """Drop the tokens of beams that have been given up."""
        is_used = self.owned.any(1)
        kept = is_used.argsort(dim=1, descending=True, stable=True)[:, : int(is_used.sum(1).max())]
        self.owned = self.owned.take_along_dim(kept[:, None], 2)
        windows = torch.arange(len(kept), device=kept.device)[:, None]
        for index, layer in enumerate(self.text):
            used = layer[:, windows, :, kept].permute(2, 0, 3, 1, 4)
            self.text[index] = functional.pad(used, (0, 0, 0, columns)).contiguous()


class Decoder:
    def __init__(
        self, weights: Weights, hardware: Hardware, alignment_heads: Sequence[list[int]]
    ) -> None:
        self.hardware = hardware
        self._embeddings, self._embedding_scales = (weights / "embeddings").integers()
        self._positions = hardware.floats(weights["position_encodings/encodings"])
        self._layers = [
            [Block(layer / name, hardware) for name in ("self_attention", "attention", "ffn")]
            for layer in weights.layers()
        ]
        self._norm = Norm(weights / "layer_norm", hardware)
        self.logits = Linear(weights / "projection", hardware)
        self.vocabulary_size = len(self._embeddings)
        self._aligning = _by_layer(alignment_heads, len(self._layers), int(weights["num_heads"]))

    def start(self, encoded: Sequence[Encoded]) -> Cache:
        biases = [each.bias(self.hardware.dtype) for each in encoded]
        bias = pad_sequence(biases, batch_first=True, padding_value=-torch.inf)
        audio = []
        for _, cross, _ in self._layers:
            heads = [split_heads(cross.linears[1](each.states[None]))[0] for each in encoded]
            layer = bias.new_zeros(2, len(heads), len(heads[0]) // 2, bias.shape[1], HEAD_SIZE)
            for window, each in enumerate(heads):
                layer[:, window, :, : each.shape[1]] = each.unflatten(0, (2, -1))
            audio.append(layer)
        text = [layer[:, :, :, :0].float() for layer in audio]
        return Cache(audio, bias[:, None, None], text, bias[:, None, :0].bool())

    def read(self, cache: Cache, prompt: Sequence[int]) -> tuple[Tensor, Tensor]:
        """Give every window the same first tokens. What it returns is as for `step`."""
        count = len(prompt)
        cache.add_columns(cache.owned.new_ones(count, count).tril())
        tokens = torch.tensor(prompt).expand(len(cache.owned), -1)
        outputs = self._run(cache, tokens, self._positions[:count])
        cache.owned, cache.length = cache.owned[:, -1:], count
        return outputs

    def step(self, cache: Cache, tokens: Tensor) -> tuple[Tensor, Tensor]:
        """Add a token to each (window, beam).

        Gives the states for `logits`, and the alignment heads' attention to the audio.
        """
        cache.add_columns(torch.eye(tokens.shape[1], dtype=torch.bool, device=tokens.device))
        cache.length += 1
        return self._run(cache, tokens.cpu(), self._positions[cache.length - 1])

    def _run(self, cache: Cache, tokens: Tensor, positions: Tensor) -> tuple[Tensor, Tensor]:
        embedded = self._embeddings[tokens] * self._embedding_scales[tokens][:, :, None]
        states = self.hardware.floats(embedded) + positions
        columns, owned = cache.owned.shape[2], torch.where(cache.owned[:, None], 0.0, -torch.inf)
        aligning = []
        for (own, cross, feed), text, audio, heads in zip(
            self._layers, cache.text, cache.audio, self._aligning, strict=True
        ):
            new = own.heads(states).unflatten(1, (3, -1)).transpose(0, 1)
            text[:, :, :, columns - tokens.shape[1] : columns] = new[1:]
            keys, values = text[:, :, :, :columns]
            states += own.output(attend(new[0], keys, values, owned))
            shares = attention(cross.heads(states), audio[0], cache.audio_bias)
            states += cross.output(shares @ audio[1])
            states += feed.feed_forward(states)
            if heads:
                aligning.append(shares[:, heads])
        return self._norm(states), torch.cat(aligning, 1)


def _by_layer(listed: Sequence[list[int]], layers: int, heads: int) -> list[list[int]]:
    """The heads that follow the audio, or the decoder's upper half if they are not known.

    Some distilled models list their teacher's, in layers that they do not have.
    """
    existing = [list(pair) for pair in product(range(layers), range(heads))]
    if not listed or any(pair not in existing for pair in listed):
        listed = existing[layers // 2 * heads :]
    return [[head for at, head in listed if at == layer] for layer in range(layers)]
