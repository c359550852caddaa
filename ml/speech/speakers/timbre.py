"""How a voice and its telephone line sound, measured frame by frame."""

from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from ml.speech.audio import RATE, Samples

_WIDTH, _HOP, _FFT = 640, 240, 1024
_BANDS = 32
_PITCH_LAGS = slice(RATE // 400, RATE // 65)


def _mel_filters() -> np.ndarray:
    mels = np.log1p(np.fft.rfftfreq(_FFT, 1 / RATE) / 700)
    centres, step = np.linspace(np.log1p(60 / 700), np.log1p(3900 / 700), _BANDS, retstep=True)
    return np.asarray(np.maximum(1 - np.abs(mels[:, None] - centres) / step, 0), np.float32)


_FILTERS = _mel_filters()
_TAPER = np.hanning(_WIDTH).astype(np.float32)
_TAPER_LIKENESS = np.fft.irfft(np.abs(np.fft.rfft(_TAPER, _FFT)) ** 2)


@dataclass(frozen=True, slots=True)
class Timbre:
    """The loud frames of a piece of speech, summed up."""

    frames: int
    # Of the log mel spectrum. Its mean holds the line's filter; its scatter, the phonemes.
    mean: np.ndarray
    scatter: np.ndarray
    # The median, in octaves; NaN for a whisper.
    pitch: float


def timbre_of(samples: Samples) -> Timbre:
    sound = np.pad(samples.astype(np.float32), (0, max(_WIDTH - len(samples), 0)))
    frames = sliding_window_view(sound, _WIDTH)[::_HOP]
    power = frames.var(axis=1)
    frames = frames[power >= power.max() / 300]
    spectra = np.abs(np.fft.rfft(frames * _TAPER, _FFT)) ** 2 + 1
    bands = np.log(spectra @ _FILTERS)
    centred = bands - bands.mean(axis=0)
    return Timbre(len(bands), bands.mean(axis=0), centred.T @ centred, _pitch(spectra))


def _pitch(spectra: np.ndarray) -> float:
    """The median pitch as log2 of hertz, or NaN with too few voiced frames.

    It is found by autocorrelation, as in Boersma (1993), with his slight preference for the higher.
    """
    likeness = np.fft.irfft(spectra)
    lags = np.arange(_FFT)[_PITCH_LAGS]
    scaled = likeness[:, lags] / likeness[:, :1] / (_TAPER_LIKENESS[lags] / _TAPER_LIKENESS[0])
    best = lags[(scaled - 0.06 * np.log2(lags)).argmax(axis=1)]
    voiced = scaled.max(axis=1) > 0.7
    return float(np.median(np.log2(RATE / best[voiced]))) if voiced.sum() >= 3 else np.nan
