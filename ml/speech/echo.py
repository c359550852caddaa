"""One party's voice in the other's channel: bleed, a speakerphone, or the echo of a line.

Where it is a filtered copy it is subtracted, which keeps what is said over it. Where a codec or a
room has changed it too much for that, it is known by following its source's loudness.
"""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from ml.speech.audio import RATE, Samples
from ml.speech.frames import FRAME, FRAME_SECONDS, decibels, framed, frames_in, nearby_maximum

LONGEST_DELAY = 1.2
# A recorder's buffers can put a leak a little before its source.
_EARLY, _LATE = RATE // 10, round(LONGEST_DELAY * RATE)
_PROBE, _MOST_PROBES, _PROBE_FFT = RATE // 2, 24, 2**15
# A path is found anew for each chunk, since a speakerphone is switched on and off. The margin lets
# an echo that goes back and forth die away.
_CHUNK_FFT, _MARGIN = 2**20, 2**18
_TAPS = 2048
_TAPER = np.hanning(_TAPS)


class _Path(NamedTuple):
    """How late a channel's sound is in the other, in samples, and where that was plain to see."""

    delay: int
    probes: list[int]


class _Leak(NamedTuple):
    frames_late: int
    decibels: float


def without_echo(channels: Sequence[Samples]) -> list[Samples]:
    """The two channels, each less the copy that it holds of the other."""
    cleaned = list(channels)
    step = _CHUNK_FFT - _MARGIN - 2 * _LATE
    for start in range(0, len(channels[0]), step):
        first = max(start - _MARGIN, 0)
        left, right = (c[first : start + step + _LATE].astype(np.float32) for c in channels)
        paths = _path(right, left), _path(left, right)
        if not any(paths):
            continue
        into = _response(right, left, paths[0]), _response(left, right, paths[1])
        spectra = [np.fft.rfft(sound, _CHUNK_FFT) for sound in (left, right)]
        # left = a + into[0] b and right = b + into[1] a, solved for the parties a and b.
        loop = 1 - into[0] * into[1]
        loop = np.where(np.abs(loop) < 0.2, 1, loop)
        for own, sound in enumerate((left, right)):
            if paths[own]:
                alone = np.fft.irfft((spectra[own] - into[own] * spectra[1 - own]) / loop)
                if cleaned[own] is channels[own]:
                    cleaned[own] = channels[own].copy()
                kept = _quieter(sound, alone[: len(sound)])[start - first :][:step]
                cleaned[own][start : start + step] = np.clip(kept, -32768, 32767)
    return cleaned


def echo_delay(blocks: Iterable[Samples]) -> float:
    """The most seconds by which either channel repeats the other. Zero if neither does."""
    delays, levels = [0.0], []
    for block in blocks:
        if len(block) == 1:
            return 0.0
        levels.append([decibels(framed(samples)) for samples in block])
        left, right = block.astype(np.float32)
        delays += [path.delay / RATE for path in (_path(left, right), _path(right, left)) if path]
    both = np.hstack(levels)
    leaks = (_leak(own, other, other > -45) for own, other in (both, both[::-1]))
    return max(delays + [leak.frames_late * FRAME_SECONDS for leak in leaks if leak])


def leaked_frames(own: np.ndarray, other: np.ndarray, other_talks: np.ndarray) -> np.ndarray:
    """The frames that hold no more than the other party's voice, by the two channels' levels."""
    leak = _leak(own, other, other_talks)
    if leak is None:
        return np.zeros(len(own), bool)
    source = np.pad(other, (leak.frames_late, 0), constant_values=-100)[: len(own)]
    ceiling = np.maximum(nearby_maximum(source, 2) + leak.decibels, np.percentile(own, 10)) + 6
    near = nearby_maximum(other_talks, leak.frames_late + frames_in(0.25))
    return np.asarray(near & ~nearby_maximum(own > np.maximum(ceiling, -60), 3))


def _leak(own: np.ndarray, other: np.ndarray, other_talks: np.ndarray) -> _Leak | None:
    longest = frames_in(LONGEST_DELAY)
    talking = np.flatnonzero((other_talks & (other > own))[:-longest])
    if len(talking) < frames_in(3):
        return None
    # The leak of a faint sound is lost in the line's noise.
    talking = talking[other[talking] >= np.percentile(other[talking], 40)]
    # A leak keeps a steady distance below its source, at some delay; nothing else does.
    gaps = np.array([own[talking + lag] - other[talking] for lag in range(longest)])
    spreads = np.median(np.abs(gaps - np.median(gaps, axis=1, keepdims=True)), axis=1)
    lag = int(spreads.argmin())
    gap = float(np.median(gaps[lag]))
    if gap > -1.5 or spreads[lag] >= min(0.7 * np.median(spreads), 4):
        return None
    return _Leak(lag, gap)


def _path(source: np.ndarray, target: np.ndarray) -> _Path | None:
    """The delay at which loud moments of the source are found again, fainter, in the target."""
    starts = np.arange(_EARLY, len(source) - _PROBE - _LATE, _PROBE)
    powers = np.array([source[at : at + _PROBE].var() for at in starts])
    loud = starts[powers > max(powers.max(initial=0) / 100, 100)]
    loud = loud[:: len(loud) // _MOST_PROBES + 1]
    delays = {int(at): delay for at in loud if (delay := _delay(source, target, at)) is not None}
    for delay in sorted(delays.values(), key=lambda d: -sum(d == e for e in delays.values()))[:1]:
        probes = [at for at, own in delays.items() if abs(own - delay) <= 2]
        # A tone is found again at any delay, so it seldom gives the same one twice.
        if len(probes) >= max(2, len(delays) / 4):
            return _Path(delay, probes)
    return None


def _delay(source: np.ndarray, target: np.ndarray, at: int) -> int | None:
    probe, around = source[at : at + _PROBE], target[at - _EARLY : at + _PROBE + _LATE]
    if around.var() < probe.var() / 10_000:
        return None
    shared = np.fft.rfft(around, _PROBE_FFT) * np.fft.rfft(probe, _PROBE_FFT).conj()
    # Partly whitened, so that the peak is sharp whatever the pitch.
    likeness = np.abs(np.fft.irfft(shared / (np.abs(shared) + 1e-9) ** 0.7)[: _EARLY + _LATE])
    lag = int(likeness.argmax())
    copy = around[lag : lag + _PROBE]
    own, copied = float(probe @ probe), float(copy @ copy)
    is_copy = float(probe @ copy) ** 2 > 0.15 * own * copied and copied < 0.85 * own
    return lag - _EARLY if is_copy else None


def _response(source: np.ndarray, target: np.ndarray, path: _Path | None) -> np.ndarray:
    """The filter that makes the source into its echo, by least squares at each frequency."""
    if path is None:
        return np.zeros(1)
    starts = np.add.outer(path.probes, np.arange(0, _PROBE - _TAPS, _TAPS // 2)).reshape(-1, 1)
    taken = starts + np.arange(_TAPS)
    sent, echoed = (np.fft.rfft(x * _TAPER) for x in (source[taken], target[taken + path.delay]))
    power, weights = np.abs(sent) ** 2, np.ones((len(taken), 1))
    for _ in range(3):
        total = np.sum(weights * power, axis=0)
        response = np.sum(weights * echoed * sent.conj(), axis=0) / (total + 1e-7 * total.max())
        # What the other party says over the echo must not shape the filter.
        rest = np.sum(np.abs(echoed - response * sent) ** 2, axis=1, keepdims=True)
        weights = 1 / (rest + 1e-4 * power.sum(axis=1).mean())
    taps = np.zeros(_CHUNK_FFT)
    taps[np.arange(-_TAPS // 2, _TAPS // 2) + path.delay] = np.fft.fftshift(np.fft.irfft(response))
    return np.fft.rfft(taps)


def _quieter(sound: np.ndarray, cleaned: np.ndarray) -> np.ndarray:
    """The cleaned sound wherever there was an echo to take out, and silence where that was all."""
    before, after = (
        np.convolve(framed(each).var(axis=1), np.ones(5), "same") for each in (sound, cleaned)
    )
    left = (after + 1) / (before + 1)
    # What is left of an echo alone: next to nothing, unless a codec or a room has added to it.
    echoing = left[left < 0.5]
    residue = np.clip(5 * np.median(echoing), 0.01, 0.3) if len(echoing) else 0
    # A room rings on after the echo itself.
    is_residue = after < residue * nearby_maximum(before - after, frames_in(0.15))
    kept = sound.copy()
    for chosen, value in ((left < 1, cleaned), (is_residue, 0 * cleaned)):
        samples = np.flatnonzero(np.repeat(chosen, FRAME))
        kept[samples] = value[samples]
    return kept
