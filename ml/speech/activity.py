"""Where each channel holds its own party's speech."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from faster_whisper.vad import get_vad_model
from numpy.lib.stride_tricks import sliding_window_view

from ml.speech.audio import RATE, Samples

_FRAME = 512  # What the Silero detector takes.
_FRAME_SECONDS = _FRAME / RATE
_CHUNK_FRAMES = 2000
_WARM_UP_FRAMES = 30
# Chances of speech, as the detector gives them.
_POSSIBLE, _LIKELY, _CERTAIN = 0.25, 0.5, 0.9


def _frames(seconds: float) -> int:
    return round(seconds / _FRAME_SECONDS)


_SHORTEST_SPEECH = _frames(0.1)
_SHORTEST_PAUSE = _frames(0.25)
_LONGEST_STRETCH = _frames(18)
_LONGEST_ECHO = _frames(0.5)
_SURROUND = _frames(1)
_EDGE = _frames(0.3)


@dataclass(frozen=True, slots=True)
class Stretch:
    """Seconds of unbroken speech."""

    start: float
    end: float


def find_speech(channels: Sequence[Samples]) -> list[list[Stretch]]:
    if len(channels[0]) < _SHORTEST_SPEECH * _FRAME:
        return [[] for _ in channels]
    framed = [
        samples[: len(samples) // _FRAME * _FRAME].reshape(-1, _FRAME) for samples in channels
    ]
    levels = [_decibels(frames) for frames in framed]
    chances = [_speech_chances(*pair) for pair in zip(framed, levels, strict=True)]
    if len(channels) == 2:
        bleeds = [_bleed(levels[own], levels[1 - own], chances[1 - own]) for own in (0, 1)]
        for own, bleed in enumerate(bleeds):
            if bleed.any():
                # Listen again without it: amid leaked speech, a breath passes for a word.
                chances[own] = _speech_chances(framed[own] * ~bleed[:, None], levels[own]) * ~bleed
    return [_stretches(*pair) for pair in zip(chances, levels, strict=True)]


def _decibels(frames: Samples) -> np.ndarray:
    chunks = (frames[at : at + _CHUNK_FRAMES] for at in range(0, len(frames), _CHUNK_FRAMES))
    power = np.concatenate([chunk.var(axis=1, dtype=np.float32) for chunk in chunks])
    return np.asarray(10 * np.log10(power / 32768**2 + 1e-10))


def _speech_chances(frames: Samples, levels: np.ndarray) -> np.ndarray:
    """Silero's verdict on each island of sound, heard afresh and at a standard level.

    Run over a whole channel it costs twice as much, and sleeps through a quiet "bye" that
    follows a long silence.
    """
    audible = levels > np.clip(np.percentile(levels, 10) + 5, -60, -45)
    chances = np.zeros(len(frames), np.float32)
    for first, last in _runs(_nearby_maximum(audible, _frames(0.2))):
        for start in range(first, last, _CHUNK_FRAMES):
            lead, end = min(start - first, _WARM_UP_FRAMES), min(start + _CHUNK_FRAMES, last)
            gain = 10 ** (np.clip(-18 - levels[start:end].max(), 0, 20) / 20) / 32768
            sound = frames[start - lead : end].ravel() * np.float32(gain)
            chances[start:end] = get_vad_model()(sound).ravel()[lead:]
    return chances


def _bleed(own: np.ndarray, other: np.ndarray, other_chances: np.ndarray) -> np.ndarray:
    """The frames that hold no more than the other party's voice, leaked or echoed."""
    nothing = np.zeros(len(own), bool)
    talking = np.flatnonzero(((other_chances > _LIKELY) & (other > own))[:-_LONGEST_ECHO])
    if len(talking) < _frames(3):
        return nothing
    # The leak of a faint sound is lost in the line's noise.
    talking = talking[other[talking] >= np.percentile(other[talking], 40)]
    # A leak keeps a steady distance below its source, at some delay; nothing else does.
    gaps = np.array([own[talking + lag] - other[talking] for lag in range(_LONGEST_ECHO)])
    spreads = np.median(np.abs(gaps - np.median(gaps, axis=1, keepdims=True)), axis=1)
    lag = int(spreads.argmin())
    gap = np.median(gaps[lag])
    if gap > -6 or spreads[lag] >= min(0.7 * np.median(spreads), 4):
        return nothing
    source = np.pad(other, (lag, 0), constant_values=-100)[: len(own)]
    ceiling = np.maximum(_nearby_maximum(source, 2) + gap, np.percentile(own, 10)) + 6
    near = _nearby_maximum(other_chances > _POSSIBLE, lag + _SHORTEST_PAUSE)
    return np.asarray(near & ~_nearby_maximum(own > np.maximum(ceiling, -60), 3))


def _stretches(chances: np.ndarray, levels: np.ndarray) -> list[Stretch]:
    speech = np.zeros(len(levels), bool)
    for start, end in _runs(chances > _POSSIBLE, bridging=_SHORTEST_PAUSE):
        background = np.percentile(levels[max(start - _SURROUND, 0) : end + _SURROUND], 15)
        peak = levels[start:end].max()
        if not _is_speech(chances[start:end], peak - background):
            continue
        # The detector starts late and stops late, so the level says where the edges are.
        faint, loud = max(background + 3, peak - 45), max(background + 15, peak - 25)
        while start < end - 1 and levels[end - 1] < min(faint, peak - 20):
            end -= 1
        earliest, latest = max(start - _EDGE, 0), min(end + _EDGE, len(levels))
        while start > earliest and levels[start - 1] > loud:
            start -= 1
        while end < latest and levels[end] > loud:
            end += 1
        speech[start:end] = True
    return [
        Stretch(first * _FRAME_SECONDS, last * _FRAME_SECONDS)
        for start, end in _runs(speech, bridging=_SHORTEST_PAUSE)
        for first, last in pairwise(_cuts(start, end, levels))
    ]


def _is_speech(chances: np.ndarray, contrast: float) -> bool:
    """Whether a sound is speech, by the detector's chances and its contrast with the background.

    The less sure the detector, the further the sound must stand out. A short word or an odd voice
    does stand out; a voice-like bar of music does not.
    """
    return bool(
        np.sum(chances > _CERTAIN) >= _frames(0.3)
        or (np.sum(chances > _LIKELY) >= _SHORTEST_SPEECH and contrast > 15)
        or (np.sum(chances > _POSSIBLE) >= _frames(0.25) and contrast > 30)
    )


def _cuts(start: int, end: int, levels: np.ndarray) -> list[int]:
    """The frames at which to cut speech that is too long for one window, with both its ends.

    The cuts fall at its quietest moments.
    """
    cuts = [start]
    while end - cuts[-1] > _LONGEST_STRETCH:
        earliest = cuts[-1] + _LONGEST_STRETCH // 2
        latest = min(cuts[-1] + _LONGEST_STRETCH, end - _frames(2))
        cuts.append(earliest + int(_nearby_maximum(levels[earliest:latest], 1).argmin()))
    return [*cuts, end]


def _runs(flags: np.ndarray, bridging: int = 0) -> list[list[int]]:
    runs: list[list[int]] = []
    edges = np.flatnonzero(np.diff(flags, prepend=False, append=False))
    for start, end in edges.reshape(-1, 2).tolist():
        if runs and start - runs[-1][1] < bridging:
            runs[-1][1] = end
        else:
            runs.append([start, end])
    return runs


def _nearby_maximum(values: np.ndarray, reach: int) -> np.ndarray:
    return np.asarray(sliding_window_view(np.pad(values, reach, "edge"), 2 * reach + 1).max(axis=1))
