"""What the loud sounds are that the speech detector passes over: broken speech, or music."""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from ml.speech.audio import RATE, Samples
from ml.speech.frames import (
    FRAME,
    FRAME_SECONDS,
    Stretch,
    decibels,
    framed,
    frames_in,
    nearby_maximum,
    runs,
)

_WIDTH = 2 * FRAME
_TAPER = np.hanning(_WIDTH).astype(np.float32)
_TELEPHONE_BAND = slice(100 * _WIDTH // RATE, 3400 * _WIDTH // RATE)
_PITCH_LAGS = slice(RATE // 400, RATE // 65)
# Enough of a sound to tell its kind.
_SAMPLE = 20 * RATE
# How alike a spectrum is to the next. A note holds its pitch, and a voice never does.
_STEADY = 0.8
_SHORTEST_BROKEN, _SHORTEST_MUSIC = frames_in(0.8), frames_in(4)


def broken_speech(frames: Samples, levels: np.ndarray, speech: np.ndarray) -> np.ndarray:
    """The frames of speech that lost packets or clipping have hidden from the detector.

    Such speech is as loud as the rest, lies beside it, comes in syllables and has a moving pitch.
    """
    found = np.zeros(len(levels), bool)
    if not speech.any():
        return found
    loud = levels > np.percentile(levels[speech], 75) - 20
    beside = nearby_maximum(speech, frames_in(2))
    for start, end in runs(loud & ~speech, bridging=frames_in(0.4)):
        if end - start < _SHORTEST_BROKEN or not beside[start:end].any():
            continue
        low, high = np.percentile(levels[start:end], [10, 90])
        spectra = _spectra(frames[start:end].ravel())
        if high - low > 15 and _steadiness(spectra) < _STEADY and _voiced_share(spectra) > 0.25:
            found[start:end] = True
    return found


def find_music(sides: Iterable[tuple[Samples, Sequence[Stretch]]]) -> list[Stretch]:
    """Where a tune plays on any channel, given each with its speech.

    Hum, ringing and what is always in the background are no tune.
    """
    found: list[Stretch] = []
    for tune in sorted((t for side in sides for t in _tunes(*side)), key=lambda t: t.start):
        if found and tune.start < found[-1].end:
            found[-1] = Stretch(found[-1].start, max(found[-1].end, tune.end))
        else:
            found.append(tune)
    return found


def _tunes(samples: Samples, speech: Sequence[Stretch]) -> Iterator[Stretch]:
    levels = decibels(framed(samples))
    if len(levels) < _SHORTEST_MUSIC:
        return
    audible = levels > max(np.percentile(levels, 2) + 10, -55)
    for stretch in speech:
        audible[frames_in(stretch.start) : frames_in(stretch.end)] = False
    for start, end in runs(audible, bridging=frames_in(1)):
        if end - start < _SHORTEST_MUSIC or audible[start:end].mean() < 0.7:
            continue
        spectra = _spectra(samples[start * FRAME : end * FRAME])
        notes = np.bincount(spectra[:, _TELEPHONE_BAND].argmax(axis=1) // 2) > len(spectra) / 50
        if _steadiness(spectra) >= 0.75 * _STEADY and notes.sum() >= 3:
            yield Stretch(start * FRAME_SECONDS, end * FRAME_SECONDS)


def _spectra(samples: Samples) -> np.ndarray:
    """The power spectra of a sound's loud moments, in order."""
    windows = sliding_window_view(samples[:_SAMPLE].astype(np.float32), _WIDTH)[::_WIDTH]
    spectra = np.abs(np.fft.rfft(windows * _TAPER)) ** 2 + 1e-6
    power = spectra.sum(axis=1)
    return np.asarray(spectra[power >= np.percentile(power, 90) / 30])


def _steadiness(spectra: np.ndarray) -> float:
    """The median correlation of each spectrum's peaks with the next one's."""
    sizes = np.sqrt(spectra[:, _TELEPHONE_BAND])
    # Less the outline, which noise and vowels keep too.
    peaks = sizes[:, 4:-4] - sliding_window_view(sizes, 9, axis=1).mean(axis=2)
    peaks /= np.linalg.norm(peaks, axis=1, keepdims=True) + 1e-9
    return float(np.median(np.sum(peaks[1:] * peaks[:-1], axis=1)))


def _voiced_share(spectra: np.ndarray) -> float:
    likeness = np.fft.irfft(spectra)
    return float(np.mean(likeness[:, _PITCH_LAGS].max(axis=1) > 0.5 * likeness[:, 0]))
