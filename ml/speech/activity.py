"""Where each channel holds its own party's speech."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
from faster_whisper.vad import get_vad_model

from ml.speech.audio import Samples
from ml.speech.echo import leaked_frames
from ml.speech.frames import (
    CHUNK_FRAMES,
    FRAME,
    FRAME_SECONDS,
    Stretch,
    decibels,
    framed,
    frames_in,
    nearby_maximum,
    runs,
)
from ml.speech.sounds import broken_speech

_WARM_UP_FRAMES = 30
# Chances of speech, as the detector gives them.
_POSSIBLE, _LIKELY, _CERTAIN = 0.25, 0.5, 0.9
_SHORTEST_SPEECH = frames_in(0.1)
_SHORTEST_PAUSE = frames_in(0.25)
_LONGEST_STRETCH = frames_in(18)
_SURROUND = frames_in(1)
_EDGE = frames_in(0.3)


def find_speech(channels: Sequence[Samples]) -> list[list[Stretch]]:
    if len(channels[0]) < _SHORTEST_SPEECH * FRAME:
        return [[] for _ in channels]
    frames = [framed(samples) for samples in channels]
    levels = [decibels(each) for each in frames]
    chances = [_speech_chances(*pair) for pair in zip(frames, levels, strict=True)]
    if len(channels) == 2:
        talks = [each > _POSSIBLE for each in chances]
        leaks = [leaked_frames(levels[own], levels[1 - own], talks[1 - own]) for own in (0, 1)]
        for own, leak in enumerate(leaks):
            if leak.any():
                # Listen again without it: amid leaked speech, a breath passes for a word.
                frames[own] = frames[own] * ~leak[:, None]
                chances[own] = _speech_chances(frames[own], levels[own]) * ~leak
    return [_stretches(*each) for each in zip(frames, chances, levels, strict=True)]


def _speech_chances(frames: Samples, levels: np.ndarray) -> np.ndarray:
    """Silero's verdict on each island of sound, heard afresh and at a standard level.

    Run over a whole channel it costs twice as much, and sleeps through a quiet "bye" that
    follows a long silence.
    """
    audible = levels > np.clip(np.percentile(levels, 10) + 5, -60, -45)
    chances = np.zeros(len(frames), np.float32)
    for first, last in runs(nearby_maximum(audible, frames_in(0.2))):
        for start in range(first, last, CHUNK_FRAMES):
            lead, end = min(start - first, _WARM_UP_FRAMES), min(start + CHUNK_FRAMES, last)
            gain = 10 ** (np.clip(-18 - levels[start:end].max(), 0, 20) / 20) / 32768
            sound = frames[start - lead : end].ravel() * np.float32(gain)
            chances[start:end] = get_vad_model()(sound).ravel()[lead:]
    return chances


def _stretches(frames: Samples, chances: np.ndarray, levels: np.ndarray) -> list[Stretch]:
    speech = np.zeros(len(levels), bool)
    for start, end in runs(chances > _POSSIBLE, bridging=_SHORTEST_PAUSE):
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
    speech |= broken_speech(frames, np.where(frames.any(axis=1), levels, -100), speech)
    return [
        Stretch(first * FRAME_SECONDS, last * FRAME_SECONDS)
        for start, end in runs(speech, bridging=_SHORTEST_PAUSE)
        for first, last in pairwise(_cuts(start, end, levels))
    ]


def _is_speech(chances: np.ndarray, contrast: float) -> bool:
    """Whether a sound is speech, by the detector's chances and its contrast with the background.

    The less sure the detector, the further the sound must stand out. A short word or an odd voice
    does stand out; a voice-like bar of music does not.
    """
    return bool(
        np.sum(chances > _CERTAIN) >= frames_in(0.3)
        or (np.sum(chances > _LIKELY) >= _SHORTEST_SPEECH and contrast > 15)
        or (np.sum(chances > _POSSIBLE) >= frames_in(0.25) and contrast > 30)
    )


def _cuts(start: int, end: int, levels: np.ndarray) -> list[int]:
    """The frames at which to cut speech that is too long for one window, with both its ends.

    The cuts fall at its quietest moments.
    """
    cuts = [start]
    while end - cuts[-1] > _LONGEST_STRETCH:
        earliest = cuts[-1] + _LONGEST_STRETCH // 2
        latest = min(cuts[-1] + _LONGEST_STRETCH, end - frames_in(2))
        cuts.append(earliest + int(nearby_maximum(levels[earliest:latest], 1).argmin()))
    return [*cuts, end]
