"""The copy of a call that people hear, and its waveform.

It is MP3 at a constant bit rate, which every browser plays and can seek in by arithmetic.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain
from math import ceil, floor
from pathlib import Path
from tempfile import TemporaryDirectory

import av
import numpy as np

from ml.redaction.keypad import Keying, find_keying
from ml.speech.audio import RATE, Samples, read_blocks
from ml.speech.channels import CopyDetector
from ml.speech.echo import echo_delay

SUFFIX = ".mp3"
MEDIA_TYPE = "audio/mpeg"
PEAKS_PER_SECOND = 10

_BIT_RATES = {"mono": 32_000, "stereo": 56_000}
# Joint stereo would leak each party into the other's channel. Level 7 is LAME's fast search.
_ENCODER_OPTIONS = {"joint_stereo": "0", "compression_level": "7"}


@dataclass(frozen=True, slots=True)
class Playback:
    duration: float
    # For each channel, 0 to 255 of full scale. One list if the channels hold the same sound.
    peaks: list[list[int]]
    keyings: list[Keying]


def write_playback(
    paths: Sequence[Path], target: Path, muted: Sequence[tuple[float, float]] = ()
) -> Playback:
    """Write the copy, silent during `muted`, its echo and any keypad tones.

    It appears whole, and may replace its own source.
    """
    echo = echo_delay(read_blocks(paths)) if muted else 0.0
    muted = [(start, end + echo) for start, end in muted]
    keyings = find_keying(read_blocks(paths), RATE)
    muted += [(keys.start, keys.end) for keys in keyings]
    blocks = read_blocks(paths)
    first = next(blocks)
    layout = "stereo" if len(first) == 2 else "mono"
    copies, peaks, position = CopyDetector(), [], 0
    with TemporaryDirectory(dir=target.parent) as folder:
        draft = Path(folder, "draft")
        with draft.open("wb") as file, av.open(file, "w", "mp3") as container:
            stream = container.add_stream("libmp3lame", RATE, _ENCODER_OPTIONS, layout=layout)
            assert isinstance(stream, av.AudioStream)
            stream.bit_rate, stream.format = _BIT_RATES[layout], "s16p"
            for block in chain([first], blocks):
                _mute(block, position, muted)
                copies.add(block)
                peaks.append(_peaks(block))
                frame = av.AudioFrame.from_ndarray(np.ascontiguousarray(block), "s16p", layout)
                frame.sample_rate, frame.pts = RATE, position
                container.mux(stream.encode(frame))
                position += block.shape[1]
            container.mux(stream.encode(None))
        draft.replace(target)
    lanes = np.hstack(peaks)
    if copies.is_mono:
        lanes = lanes.max(axis=0, keepdims=True)
    return Playback(position / RATE, lanes.tolist(), keyings)


def _mute(block: Samples, position: int, muted: Sequence[tuple[float, float]]) -> None:
    for start, end in muted:
        first, last = floor(start * RATE) - position, ceil(end * RATE) - position
        block[:, max(first, 0) : max(last, 0)] = 0


def _peaks(block: Samples) -> np.ndarray:
    starts = np.arange(0, block.shape[1], RATE // PEAKS_PER_SECOND)
    loudest = np.maximum.reduceat(np.abs(block.astype(np.int32)), starts, axis=1)
    return np.rint(loudest * (255 / 32768)).astype(np.uint8)
