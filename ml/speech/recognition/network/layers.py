"""The parts of a transformer, each in the quickest number type that the machine has."""

from dataclasses import dataclass

import torch
from torch import Tensor
from torch.nn import functional

from ml.speech.recognition.network.weights import Weights

HEAD_SIZE = 64  # In every size of Whisper.


@dataclass(frozen=True)
class Hardware:
    device: str = "cpu"
    # What attention is computed in, and the linear layers too unless they use integers.
    dtype: torch.dtype = torch.float32
    # The largest integer that a linear layer's input is rounded to. None keeps it as floats.
    levels: int | None = None

    @classmethod
    def found(cls) -> "Hardware":
        return cls("cuda", torch.float16) if torch.cuda.is_available() else cls.processor()

    @classmethod
    def processor(cls) -> "Hardware":
        has = torch.cpu.get_capabilities()
        if not (has.get("avx2") and torch.backends.mkldnn.is_available()):
            return cls()
        dtype = torch.bfloat16 if has.get("avx512_bf16") else torch.float32
        # Without VNNI, oneDNN adds pairs of products in 16 bits, which 8-bit inputs overflow.
        return cls("cpu", dtype, 127 if has.get("avx512_vnni") else 63)

    def floats(self, tensor: Tensor) -> Tensor:
        return tensor.to(self.device, torch.float32)


class Linear:
    def __init__(self, weights: Weights, hardware: Hardware) -> None:
        self._levels = hardware.levels
        if self._levels:
            integers, self._scales = weights.integers()
            self._weight = torch.ops.onednn.qlinear_prepack(integers, None)
            self._zeros = torch.zeros(len(integers), dtype=torch.long)
            self._middle = torch.tensor(self._levels + 1.5)  # With a half, since casting truncates.
        else:
            self._weight = weights.floats().flatten(1).to(hardware.device, hardware.dtype)
        self._bias = hardware.floats(weights["bias"] if "bias" in weights else torch.zeros(1))

    def __call__(self, inputs: Tensor) -> Tensor:
        if not self._levels:
            return functional.linear(inputs.to(self._weight.dtype), self._weight) + self._bias
        # A scale for each row, so that no window's words depend on the others in its batch.
        largest = inputs.abs().amax(-1, keepdim=True).clamp_(min=1e-8)
        # Unsigned, because oneDNN has only a very slow kernel for signed inputs.
        integers = torch.addcdiv(self._middle, inputs, largest, value=self._levels).byte()
        product = torch.ops.onednn.qlinear_pointwise.default(
            *(integers, 1 / self._levels, self._levels + 1),
            *(self._weight, self._scales, self._zeros),
            *(None, 1.0, 0, torch.float32, "none", [], ""),
        )
        return torch.addcmul(self._bias, product, largest, out=product)


class Norm:
    def __init__(self, weights: Weights, hardware: Hardware) -> None:
        self._gamma, self._beta = (hardware.floats(weights[name]) for name in ("gamma", "beta"))

    def __call__(self, states: Tensor) -> Tensor:
        return functional.layer_norm(states, self._gamma.shape, self._gamma, self._beta)


class Block:
    """The norm and the linear layers of an attention or a feed-forward block."""

    def __init__(self, weights: Weights, hardware: Hardware) -> None:
        self.norm = Norm(weights / "layer_norm", hardware)
        names = [f"linear_{n}" for n in range(3) if f"linear_{n}/weight" in weights]
        self.linears = [Linear(weights / name, hardware) for name in names]

    def heads(self, states: Tensor) -> Tensor:
        return split_heads(self.linears[0](self.norm(states)))

    def output(self, heads: Tensor) -> Tensor:
        return self.linears[-1](heads.transpose(1, 2).flatten(2).float())

    def feed_forward(self, states: Tensor) -> Tensor:
        hidden = self.linears[0](self.norm(states))
        return self.linears[1](torch.ops.aten.gelu_.default(hidden))


def split_heads(states: Tensor) -> Tensor:
    """(window, position, width) as (window, head, position, head size)."""
    return torch.unflatten(states, 2, (-1, HEAD_SIZE)).transpose(1, 2)


def attention(queries: Tensor, keys: Tensor, bias: Tensor) -> Tensor:
    scaled: Tensor = (queries * HEAD_SIZE**-0.5).to(keys.dtype)
    return (scaled @ keys.mT).add_(bias).softmax(-1)


def attend(queries: Tensor, keys: Tensor, values: Tensor, bias: Tensor) -> Tensor:
    if keys.dtype != torch.bfloat16:
        return functional.scaled_dot_product_attention(queries, keys, values, bias)
    # torch's own kernel gains nothing from bfloat16 on AMD. One head at a time fits the cache.
    heads = zip(*(each.split(1, 1) for each in (queries, keys, values)), strict=True)
    return torch.cat([attention(query, key, bias) @ value for query, key, value in heads], 1)
