"""Corrected lines as Whisper meets them: in windows, among the same speaker's other lines."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

import numpy as np

from ml.dialogue import Utterance
from ml.speech.audio import RATE, Samples, read_blocks
from ml.speech.frames import Stretch
from ml.speech.tuning.corrections import Corrected, span_of
from ml.speech.windows import pack


@dataclass(frozen=True)
class Example:
    samples: Samples
    # Each line's text, and whether a reviewer corrected it.
    lines: tuple[tuple[str, bool], ...]

    @property
    def has_correction(self) -> bool:
        return any(is_corrected for _, is_corrected in self.lines)


def examples_in(call: Corrected, recording: Path) -> list[Example]:
    """The windows that hold a correction, and up to as many that hold none.

    Taught single lines, Whisper would learn to stop after one. The windows without a correction
    show it where nothing should change.
    """
    windows = list(_windows(call, np.hstack(list(read_blocks([recording])))))
    corrected = [window for window in windows if window.has_correction]
    others = [window for window in windows if not window.has_correction]
    spacing = max(len(others) // max(len(corrected), 1), 1)
    return [*corrected, *others[::spacing][: len(corrected)]]


def _windows(call: Corrected, channels: Samples) -> Iterator[Example]:
    lines, corrections = call.dialogue.utterances, set(call.clear_corrections)
    seconds = channels.shape[1] / RATE
    sides: list[list[int]] = [[] for _ in channels]
    for at in call.clear_lines:
        if span_of(lines[at])[0] < seconds:
            sides[_channel_of(lines[at], channels)].append(at)
    for channel, side in zip(channels, sides, strict=True):
        waiting = iter(side)
        for window in pack(channel, _stretches([lines[at] for at in side])):
            own = islice(waiting, len(window.pieces))
            yield Example(
                window.samples(), tuple((lines[at].text, at in corrections) for at in own)
            )


def _stretches(lines: Sequence[Utterance]) -> list[Stretch]:
    return [Stretch(*span_of(line)) for line in lines]


def _channel_of(line: Utterance, channels: Samples) -> int:
    if len(channels) == 2 and line.voice in ("left", "right"):
        return int(line.voice == "right")
    start, end = span_of(line)
    return int(channels[:, int(start * RATE) : int(end * RATE) + 1].std(axis=1).argmax())
