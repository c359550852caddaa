"""Linear layers in 8-bit integers, which a processor runs about twice as fast as floats.

A language model's activations have a few huge values, which plain rounding cannot hold. So inputs
and weights are first rotated by a Hadamard matrix, which spreads them out (as in Ashkboos et al.
2024, QuaRot, but in small blocks), and each token gets its own scale. No calibration is needed.
"""

import math
import warnings

import torch
from scipy.linalg import hadamard
from torch import Tensor, nn

BLOCK = 32
_TINY = 1e-8


class Int8Linear(nn.Module):
    def __init__(self, layer: nn.Linear) -> None:
        super().__init__()
        size = math.gcd(BLOCK, layer.in_features)
        self._rotation = torch.tensor(hadamard(size), dtype=torch.float32) / math.sqrt(size)
        self._bias = None if layer.bias is None else layer.bias.detach().float()
        weight = self._rotated(layer.weight.detach().float())
        scales = _largest(weight).flatten().double() / 127
        zeros = torch.zeros(len(weight), dtype=torch.long)
        # torch calls this interface deprecated, but its successor is slow without AVX-512.
        with warnings.catch_warnings(action="ignore"):
            self._product = torch.ao.nn.quantized.dynamic.Linear(1, 1, bias_=False)
            integers = torch.quantize_per_channel(weight, scales, zeros, 0, torch.qint8)
            self._product.set_weight_bias(integers, None)

    def forward(self, inputs: Tensor) -> Tensor:
        inputs = self._rotated(inputs)
        scales = _largest(inputs)
        outputs: Tensor = self._product(inputs.div_(scales)).mul_(scales)
        return outputs if self._bias is None else outputs.add_(self._bias)

    def _rotated(self, rows: Tensor) -> Tensor:
        return (rows.reshape(-1, len(self._rotation)) @ self._rotation).view(rows.shape)


def _largest(rows: Tensor) -> Tensor:
    highest, lowest = rows.amax(-1, keepdim=True), rows.amin(-1, keepdim=True)
    return torch.maximum(highest, -lowest).clamp_(min=_TINY)


def quantize(module: nn.Module) -> None:
    """Replace every linear layer inside the module."""
    for name, child in module.named_children():
        if isinstance(child, nn.Linear):
            setattr(module, name, Int8Linear(child))
        else:
            quantize(child)
