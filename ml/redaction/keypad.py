"""Keypad tones (DTMF, ITU-T Q.23), from which anyone can read what was typed.

A key sounds two steady pitches, one for its row and one for its column. A telephone exchange also
wants little other sound beside them. That alone would miss the keys that somebody talks over, so
those count too if they lie near a clear one or form a series.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from ml.dialogue import Dialogue, Speaker, Utterance, Word
from ml.redaction.kinds import Kind

_ROWS = np.array([697, 770, 852, 941])
_COLUMNS = np.array([1209, 1336, 1477])
# In seconds. A tone lasts 0.04 at least, so it fills most of three frames.
_FRAME, _HOP = 0.032, 0.008
_FRAMES_AT_ONCE = 2000
_QUIETEST = 8  # The amplitude of one pitch, of 32,768.
# How far a pitch may be off, as a share of it: in a clear tone, and amid other sound.
_TOLERANCE, _MIXED_TOLERANCE = 0.02, 0.008
_MOST_TWIST = 20  # One pitch may have so many times the power of the other.
# The two pitches' share of the sound in a clear tone, and of the sound near them in a mixed one.
_CLEAR_SHARE, _MIXED_SHARE = 0.85, 0.4
_CLEAR_FRAMES, _MIXED_FRAMES = 3, 5
_MOST_DRIFT = 5.0  # In Hz. The harmonics of a voice glide.
_SERIES = 4
# In seconds: between keys of one entry, between keys with no speech in between, and around a tone.
_SAME_ENTRY, _NO_SPEECH, _MARGIN = 3.0, 1.0, 0.12


@dataclass(frozen=True, slots=True, order=True)
class Keying:
    """Seconds to silence, in which keys were pressed in quick succession."""

    start: float
    end: float
    channel: int
    loudness: float


@dataclass(frozen=True, slots=True)
class _Frame:
    index: int
    key: int
    pitches: tuple[float, float]
    power: float
    is_clear: bool


@dataclass(frozen=True, slots=True)
class _Tone:
    start: float
    end: float
    key: int
    power: float
    is_clear: bool


def find_keying(blocks: Iterable[Iterable[NDArray[np.int16]]], rate: int) -> list[Keying]:
    """Where keys were pressed, in order. Each block holds the next samples of every channel."""
    size, hop = round(_FRAME * rate), round(_HOP * rate)
    frames: dict[int, list[_Frame]] = {}
    waiting: dict[int, tuple[int, NDArray[np.int16]]] = {}
    for block in blocks:
        for channel, samples in enumerate(block):
            for at in range(0, len(samples), _FRAMES_AT_ONCE * hop):
                done, rest = waiting.get(channel, (0, samples[:0]))
                sound = np.concatenate([rest, samples[at : at + _FRAMES_AT_ONCE * hop]])
                count = max((len(sound) - size) // hop + 1, 0)
                if count:
                    windows = sliding_window_view(sound, size)[::hop]
                    frames.setdefault(channel, []).extend(_frames_like_keys(windows, rate, done))
                waiting[channel] = done + count, sound[count * hop :]
    return sorted(
        _keying(run, channel)
        for channel, found in frames.items()
        for entry in _runs(_tones(found), _SAME_ENTRY)
        if _is_typed(entry)
        for run in _runs(entry, _NO_SPEECH)
    )


def silence_keying(channels: Sequence[NDArray[np.int16]], rate: int) -> list[Keying]:
    """Silence the tones in place, each on the channel that it is on, and say where they were."""
    found = find_keying([channels], rate)
    for keying in found:
        channels[keying.channel][round(keying.start * rate) : round(keying.end * rate)] = 0
    return found


def with_keypad_lines(dialogue: Dialogue, keyings: Sequence[Keying]) -> Dialogue:
    """The dialogue with a "[keypad]" line for each entry. Its speakers must be assigned already.

    One that has such lines, or has no times to place them by, is left as it is.
    """
    if keyings_shown(dialogue) or any(line.start is None for line in dialogue.utterances):
        return dialogue
    entries: list[list[Keying]] = []
    for keying in sorted(keyings):
        if entries and keying.start - max(each.end for each in entries[-1]) < _SAME_ENTRY:
            entries[-1].append(keying)
        else:
            entries.append([keying])
    lines = list(dialogue.utterances)
    for entry in entries:
        start, end = round(entry[0].start, 2), round(max(each.end for each in entry), 2)
        at = next((n for n, line in enumerate(lines) if (line.start or 0) > start), len(lines))
        # On the quieter channel it is an echo.
        side = ("left", "right")[max(entry, key=lambda each: each.loudness).channel]
        speaker, voice = _who_typed(dialogue, side)
        if all(line.speaker is Speaker.OTHER for line in lines[:at]):
            speaker = Speaker.OTHER  # A choice in the menu is no part of the conversation.
        word = Word(Kind.KEYPAD.mask, start, end)
        lines.insert(at, Utterance(speaker, word.text, start, end, (word,), voice))
    return replace(dialogue, utterances=tuple(lines))


def keyings_shown(dialogue: Dialogue) -> list[Keying]:
    """Where a transcript's "[keypad]" lines say that keys were pressed."""
    lines = (line for line in dialogue.utterances if line.text == Kind.KEYPAD.mask)
    return [
        Keying(line.start, line.end or line.start, int(line.voice == "right"), 0)
        for line in lines
        if line.start is not None
    ]


def _who_typed(dialogue: Dialogue, side: str) -> tuple[Speaker, str]:
    """The party on that channel or, where the channels do not say, the customer."""
    parties = [line for line in dialogue.utterances if line.speaker is not Speaker.OTHER]
    own = [line for line in parties if line.voice == side]
    own = own or [line for line in parties if line.speaker is Speaker.CUSTOMER]
    if own:
        return own[0].speaker, own[0].voice
    return Speaker.CUSTOMER, side if any(u.voice in {"left", "right"} for u in parties) else ""


def _frames_like_keys(windows: NDArray[np.int16], rate: int, first: int) -> Iterator[_Frame]:
    size = windows.shape[1]
    audible = np.flatnonzero(windows.max(axis=1) > _QUIETEST)
    spectra = np.fft.rfft(windows[audible] * np.hanning(size).astype(np.float32))
    pitches = np.fft.rfftfreq(size, 1 / rate)
    pitches = pitches[pitches < 3400]
    power = np.abs(spectra[:, : len(pitches)]) ** 2 + 1e-3
    row, low, low_error, low_power = _strongest(power, pitches, _ROWS)
    column, high, high_error, high_power = _strongest(power, pitches, _COLUMNS)
    both, error = low_power + high_power, np.maximum(low_error, high_error)
    weaker = np.minimum(low_power, high_power)
    is_pair = (weaker * _MOST_TWIST > both - weaker) & (weaker > (_QUIETEST * size / 4) ** 2)
    everything = power[:, pitches > 150].sum(axis=1)
    nearby = power[:, (pitches > 620) & (pitches < 1560)].sum(axis=1)
    is_clear = (error < _TOLERANCE) & (both > _CLEAR_SHARE * everything)
    is_mixed = (error < _MIXED_TOLERANCE) & (both > _MIXED_SHARE * nearby)
    for at in np.flatnonzero(is_pair & (is_clear | is_mixed)):
        key = int(row[at] * len(_COLUMNS) + column[at])
        yield _Frame(first + int(audible[at]), key, (low[at], high[at]), both[at], is_clear[at])


def _strongest(
    power: np.ndarray, pitches: np.ndarray, group: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """The strongest sound in each frame within the span of a group of pitches.

    Gives which of them it is nearest to, its own pitch, how far off that is, and its power.
    """
    step = pitches[1]
    bins = np.flatnonzero((pitches > group[0] - step) & (pitches < group[-1] + step))
    peak = bins[power[:, bins].argmax(axis=1)]
    around = np.take_along_axis(power, peak[:, None] + [-1, 0, 1], axis=1)
    # The top of a parabola through the three levels lies at the true pitch.
    below, top, above = np.log(around).T
    pitch = (peak + (below - above) / np.minimum(2 * (below - 2 * top + above), -1e-6)) * step
    errors = np.abs(pitch[:, None] / group - 1)
    return errors.argmin(axis=1), pitch, errors.min(axis=1), around.sum(axis=1)


def _tones(frames: Sequence[_Frame]) -> Iterator[_Tone]:
    for (key, _), run in groupby(enumerate(frames), lambda f: (f[1].key, f[1].index - f[0])):
        held = [frame for _, frame in run]
        pitches = np.array([frame.pitches for frame in held])
        is_steady = (np.abs(pitches - np.median(pitches, axis=0)) < _MOST_DRIFT).all(axis=1)
        clear = sum(frame.is_clear for frame, ok in zip(held, is_steady, strict=True) if ok)
        if clear >= _CLEAR_FRAMES or is_steady.sum() >= _MIXED_FRAMES:
            start, end = held[0].index * _HOP, held[-1].index * _HOP + _FRAME
            power = float(max(frame.power for frame in held))
            yield _Tone(start, end, key, power, clear >= _CLEAR_FRAMES)


def _runs(tones: Iterable[_Tone], longest_pause: float) -> list[list[_Tone]]:
    runs: list[list[_Tone]] = []
    for tone in tones:
        if runs and tone.start - runs[-1][-1].end <= longest_pause:
            runs[-1].append(tone)
        else:
            runs.append([tone])
    return runs


def _is_typed(tones: Sequence[_Tone]) -> bool:
    """Whether tones came from a keypad. Music may hit one key's pitches again and again."""
    is_series = len(tones) >= _SERIES and len({tone.key for tone in tones}) >= _SERIES - 1
    return is_series or any(tone.is_clear for tone in tones)


def _keying(tones: Sequence[_Tone], channel: int) -> Keying:
    # Where some keys were talked over, one more at either end may have been drowned out.
    is_talked_over = len(tones) > 1 and not all(tone.is_clear for tone in tones)
    pace = (tones[-1].start - tones[0].start) / (len(tones) - 1) if is_talked_over else 0
    start, end = tones[0].start - pace - _MARGIN, tones[-1].end + pace + _MARGIN
    return Keying(max(start, 0), end, channel, max(tone.power for tone in tones))
