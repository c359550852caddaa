"""The attention heads from which Whisper's words are timed.

Some distilled models list their teacher's, in layers that they do not have. CTranslate2 does not
check, and the process dies at the first word.
"""

import json
import os
import re
import struct
from itertools import product
from pathlib import Path
from typing import Any, BinaryIO


def mend_alignment_heads(folder: Path) -> None:
    """Unless all that are listed exist, list the upper half of the decoder, as Whisper does."""
    config = json.loads((folder / "config.json").read_bytes())
    layers, heads = _decoder_shape(folder / "model.bin")
    existing = [list(pair) for pair in product(range(layers), range(heads))]
    listed = config.get("alignment_heads")
    if not listed or any(pair not in existing for pair in listed):
        config["alignment_heads"] = existing[layers // 2 * heads :]
        draft = folder / f"config.{os.getpid()}"
        draft.write_text(json.dumps(config))
        draft.replace(folder / "config.json")


def _decoder_shape(weights: Path) -> tuple[int, int]:
    """The decoder's layers and heads, from the names and scalars in CTranslate2's file."""
    layers = heads = 0
    with weights.open("rb") as file:
        _number(file, "I"), _text(file), _number(file, "I")  # The format, the kind, its revision.
        for _ in range(_number(file, "I")):
            name = _text(file)
            file.seek(4 * _number(file, "B") + 1, os.SEEK_CUR)  # The shape and the type.
            size = _number(file, "I")
            if name == "decoder/num_heads":
                heads = int.from_bytes(file.read(size), "little")
                continue
            if layer := re.match(r"decoder/layer_(\d+)/", name):
                layers = max(layers, int(layer[1]) + 1)
            file.seek(size, os.SEEK_CUR)
    return layers, heads


def _number(file: BinaryIO, code: str) -> Any:
    return struct.unpack(code, file.read(struct.calcsize(code)))[0]


def _text(file: BinaryIO) -> str:
    return file.read(_number(file, "H"))[:-1].decode()
