"""Sound in frames of 32 ms, which is what the Silero detector takes."""

from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from ml.speech.audio import RATE, Samples

FRAME = 512
FRAME_SECONDS = FRAME / RATE
# Frames worked on at a time, so that a long call is never held as floats.
CHUNK_FRAMES = 2000


@dataclass(frozen=True, slots=True)
class Stretch:
    """Seconds of unbroken sound."""

    start: float
    end: float

    @property
    def seconds(self) -> float:
        return self.end - self.start


def frames_in(seconds: float) -> int:
    return round(seconds / FRAME_SECONDS)


def framed(samples: np.ndarray) -> np.ndarray:
    return samples[: len(samples) // FRAME * FRAME].reshape(-1, FRAME)


def decibels(frames: Samples) -> np.ndarray:
    chunks = (frames[at : at + CHUNK_FRAMES] for at in range(0, len(frames), CHUNK_FRAMES))
    power = np.concatenate([[], *(chunk.var(axis=1, dtype=np.float32) for chunk in chunks)])
    return np.asarray(10 * np.log10(power / 32768**2 + 1e-10))


def runs(flags: np.ndarray, bridging: int = 0) -> list[list[int]]:
    """The start and end of each run of true flags. A gap shorter than `bridging` ends none."""
    found: list[list[int]] = []
    edges = np.flatnonzero(np.diff(flags, prepend=False, append=False))
    for start, end in edges.reshape(-1, 2).tolist():
        if found and start - found[-1][1] < bridging:
            found[-1][1] = end
        else:
            found.append([start, end])
    return found


def nearby_maximum(values: np.ndarray, reach: int) -> np.ndarray:
    return np.asarray(sliding_window_view(np.pad(values, reach, "edge"), 2 * reach + 1).max(axis=1))
