"""Reading the weights from CTranslate2's file, as `ModelSpec._serialize` there writes it."""

import mmap
import struct
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch
from torch import Tensor

_VERSION, _KIND = 6, "WhisperSpec"
_TYPES = (torch.float32, torch.int8, torch.int16, torch.int32, torch.float16, torch.bfloat16)


@dataclass(frozen=True)
class Weights:
    """The tensors under one name, such as "encoder/layer_0"."""

    _tensors: dict[str, Tensor]
    _prefix: str = ""

    @classmethod
    def read(cls, path: Path) -> "Weights":
        with path.open("rb") as opened:
            file = mmap.mmap(opened.fileno(), 0, access=mmap.ACCESS_COPY)
        if _number(file, "I") != _VERSION or _text(file) != _KIND:
            raise ValueError(f"{path.name} is not a Whisper model of CTranslate2 3 or 4")
        _number(file, "I")  # The revision.
        tensors = {}
        for _ in range(_number(file, "I")):
            name = _text(file)
            shape = [_number(file, "I") for _ in range(_number(file, "B"))]
            kind, size = _TYPES[_number(file, "B")], _number(file, "I")
            count = size // kind.itemsize
            flat = torch.frombuffer(file, dtype=kind, count=count, offset=file.tell())
            tensors[name] = flat.view(shape)
            file.seek(file.tell() + size)
        for _ in range(_number(file, "I")):
            alias, name = _text(file), _text(file)
            tensors[alias] = tensors[name]
            if f"{name}_scale" in tensors:
                tensors[f"{alias}_scale"] = tensors[f"{name}_scale"]
        return cls(tensors)

    def __truediv__(self, name: str) -> "Weights":
        return Weights(self._tensors, f"{self._prefix}{name}/")

    def __contains__(self, name: str) -> bool:
        return self._prefix + name in self._tensors

    def __getitem__(self, name: str) -> Tensor:
        # A copy, since the file does not align its numbers.
        return self._tensors[self._prefix + name].clone()

    def layers(self) -> list["Weights"]:
        found: list[Weights] = []
        while "ffn/linear_0/weight" in (layer := self / f"layer_{len(found)}"):
            found.append(layer)
        return found

    def integers(self) -> tuple[Tensor, Tensor]:
        """The weight as a matrix of 8-bit integers, and what one is worth in each row."""
        weight = self._tensors[f"{self._prefix}weight"].flatten(1)
        if weight.dtype == torch.int8:
            return weight, 1 / self["weight_scale"].float()
        floats = self.floats().flatten(1)
        scales = floats.abs().amax(1).clamp(min=1e-8) / 127
        return (floats / scales[:, None]).round().to(torch.int8), scales

    def floats(self) -> Tensor:
        weight = self["weight"].float()
        if "weight_scale" not in self:
            return weight
        return weight / self["weight_scale"].float().view(-1, *[1] * (weight.ndim - 1))


def _number(file: mmap.mmap, code: str) -> Any:
    return struct.unpack(code, file.read(struct.calcsize(code)))[0]


def _text(file: mmap.mmap) -> str:
    return file.read(_number(file, "H"))[:-1].decode()
