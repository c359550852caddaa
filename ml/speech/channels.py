"""Whether two channels hold two parties, or one mix twice."""

import numpy as np

from ml.speech.audio import RATE, Samples

_FRAME = RATE // 10
_AUDIBLE, _LOUD = 100.0**2 * _FRAME, 300.0**2 * _FRAME  # -50 and -40 dB
_LATEST = RATE // 2


class CopyDetector:
    """Watches a call's blocks go by. A copy may be quieter, late, inverted or lossily coded."""

    def __init__(self) -> None:
        self._products: list[np.ndarray] = [np.zeros((3, 0))]
        self._channels = 1

    def add(self, block: Samples) -> None:
        self._channels = len(block)
        if self._channels == 2:
            pair = _aligned(*block.astype(np.float32))
            left, right = pair[:, : pair.shape[1] // _FRAME * _FRAME].reshape(2, -1, _FRAME)
            self._products.append(np.sum([left * left, right * right, left * right], axis=2))

    @property
    def is_mono(self) -> bool:
        if self._channels == 1:
            return True
        left, right, shared = np.hstack(self._products)
        audible = left + right > _AUDIBLE
        if not audible.any():
            return False
        left, right, shared = left[audible], right[audible], shared[audible]
        # One party's voice leaking faintly into a silent channel is alike too, but is no copy.
        if min(left.sum(), right.sum()) < 0.05 * max(left.sum(), right.sum()):
            return False
        # Moment by moment, so that a quiet party counts as much as a loud one.
        gain = np.sign(shared.sum()) * np.sqrt(np.median(right / (left + 1)))
        both = right + gain**2 * left
        unlike = (both - 2 * gain * shared) / (both + 1)
        # Under a loud leak, a customer who says three words still has a channel of their own.
        own = np.sum((unlike > 0.7) & (left + right > _LOUD))
        return bool(np.mean(unlike < 0.1) > 0.9 and own <= max(2, len(unlike) / 500))


def _aligned(left: np.ndarray, right: np.ndarray) -> np.ndarray:
    """The part that the two have in common, at the delay at which they are most alike."""
    reach = min(_LATEST, len(left) // 4)
    size = 2 ** (len(left) + reach).bit_length()
    likeness = np.fft.irfft(np.fft.rfft(right, size) * np.fft.rfft(left, size).conj(), size)
    lags = np.arange(-reach, reach + 1)
    lag = int(lags[np.abs(likeness[lags]).argmax()])
    length = len(left) - abs(lag)
    return np.array([left[max(-lag, 0) :][:length], right[max(lag, 0) :][:length]])
