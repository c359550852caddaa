"""Speech packed into Whisper's windows, and the way back to the recording's clock."""

import re
from bisect import bisect
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate, pairwise
from math import ceil, inf

import numpy as np

from ml.dialogue import Word
from ml.speech.audio import RATE, Samples
from ml.speech.frames import FRAME, Stretch, decibels, framed, nearby_maximum

# Whisper takes 30 seconds, but each word costs more the longer its window, and whole sentences
# are passed over more often.
_LONGEST = 18.0
_SLIGHT = 3.0
_TURN_PAUSE = 2.0
_CONFIDENT = -0.45
_FAINT = 0.05  # Of the amplitude of a window's loudest stretch: 26 dB less.
_NUMBER = re.compile(r"\d[\d-]{2,}[.,?!]*")
_SPELT = re.compile(r"(?:[^\W\d]-){2,}\w[.,?!]*")
# Kept around each stretch, for faint first and last sounds and so that a pause is heard as one.
_BEFORE, _AFTER = 0.16, 0.14


@dataclass(frozen=True, slots=True)
class Heard:
    """What a recogniser made of a window, on the window's clock."""

    words: tuple[Word, ...]
    doubtful: bool = False
    # The mean log probability of a token. A server gives none.
    score: float = 0.0
    # The words, in lower case and without punctuation, that might well have been others.
    unsure: frozenset[str] = frozenset()

    @property
    def text(self) -> str:
        return " ".join(word.text for word in self.words)

    @property
    def is_confident(self) -> bool:
        return bool(self.words) and not self.doubtful and self.score > _CONFIDENT


@dataclass(frozen=True, slots=True)
class Phrase:
    """The words of one stretch. The first starts with it and the last ends with it."""

    words: tuple[Word, ...]
    doubtful: bool = False

    @classmethod
    def of(cls, text: str, stretch: Stretch, *, doubtful: bool = False) -> "Phrase":
        """A text spread evenly over a stretch."""
        texts = text.split()
        times = np.linspace(stretch.start, stretch.end, len(texts) + 1).round(2).tolist()
        return cls(tuple(map(Word, texts, times, times[1:])), doubtful)

    @property
    def text(self) -> str:
        return " ".join(word.text for word in self.words)

    @property
    def start(self) -> float:
        return self.words[0].start

    @property
    def end(self) -> float:
        return self.words[-1].end


@dataclass(frozen=True, slots=True)
class _Piece:
    stretch: Stretch
    first: int
    last: int

    @property
    def seconds(self) -> float:
        return (self.last - self.first) / RATE


@dataclass(frozen=True, eq=False)
class Window:
    """Successive stretches of one channel, with the silence between them cut out."""

    channel: Samples
    pieces: tuple[_Piece, ...]

    @property
    def seconds(self) -> float:
        return sum(piece.seconds for piece in self.pieces)

    def samples(self) -> Samples:
        return np.concatenate([self.channel[piece.first : piece.last] for piece in self.pieces])

    @property
    def speech_ends(self) -> float:
        last = self.pieces[-1]
        return self.seconds - (last.last / RATE - last.stretch.end)

    @property
    def is_slight(self) -> bool:
        """Whether the window is so short that it may be no more than a cough."""
        return self.seconds < _SLIGHT

    def halves(self) -> list["Window"]:
        """A window of one stretch, cut at the quietest moment of its middle third."""
        [piece] = self.pieces
        levels = nearby_maximum(decibels(framed(self.samples())), 1)
        third = len(levels) // 3
        cut = piece.first + (third + int(levels[third:-third].argmin())) * FRAME
        halves = (
            _Piece(Stretch(piece.stretch.start, cut / RATE), piece.first, cut),
            _Piece(Stretch(cut / RATE, piece.stretch.end), cut, piece.last),
        )
        return [Window(self.channel, (half,)) for half in halves]

    def part(self, indices: Sequence[int]) -> "Window":
        return Window(self.channel, tuple(self.pieces[index] for index in indices))

    def apart(self) -> list["Window"]:
        """A window for each stretch."""
        return [Window(self.channel, (piece,)) for piece in self.pieces]

    def unheard(self, heard: Heard) -> list[dict[int, Stretch]]:
        """Each run of speech that no word accounts for: its part of each stretch, by index."""
        starts, ends, shifts = self._layout()
        # A word's time swells to cover whatever was passed over just before it.
        spans = [(max(w.start, w.end - longest_saying(w.text)), w.end) for w in heard.words]
        gaps = zip([0.0, *(end for _, end in spans)], [*(s for s, _ in spans), inf], strict=True)
        found = []
        for start, end in gaps:
            parts = np.array([np.maximum(starts, start), np.minimum(ends, end)]) + shifts
            found.append({n: Stretch(a, b) for n, (a, b) in enumerate(parts.T.tolist()) if a < b})
        return [run for run in found if run]

    def phrases(self, heard: Heard) -> list[Phrase]:
        return list(self.placed(heard).values())

    def placed(self, heard: Heard) -> dict[int, Phrase]:
        """The words of each stretch that has any, by its index."""
        starts, ends, shifts = self._layout()
        levels = np.array([self.channel[piece.first : piece.last].std() for piece in self.pieces])
        is_faint = levels < _FAINT * levels.max()
        placed: dict[int, list[Word]] = {}
        reach = {index: [index] for index in range(len(self.pieces))}
        for word in heard.words:
            overlaps = np.minimum(ends, word.end) - np.maximum(starts, word.start)
            overlaps[: max(placed, default=0)] = -inf
            for index, text in _shares(word.text, overlaps, ends - starts, is_faint):
                times = np.clip([word.start, word.end], starts[index], ends[index]) + shifts[index]
                placed.setdefault(index, []).append(Word(text, *times.tolist()))
                if _SPELT.fullmatch(text):
                    # It is written as one word however many breaths it took, and muted as one.
                    reach[index] += np.flatnonzero(overlaps > 0.5 * (ends - starts)).tolist()
        phrases = {}
        for index, words in placed.items():
            own = [self.pieces[n].stretch for n in reach[index] if n == index or n not in placed]
            whole = Stretch(min(each.start for each in own), max(each.end for each in own))
            phrases[index] = Phrase(_filling(words, whole), heard.doubtful)
        return phrases

    def _layout(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Each stretch's start and end in the window, and how much later they are in the call."""
        lengths = np.array([piece.seconds for piece in self.pieces])
        shifts = np.array([p.first / RATE for p in self.pieces]) - (lengths.cumsum() - lengths)
        starts = np.array([piece.stretch.start for piece in self.pieces]) - shifts
        ends = np.array([piece.stretch.end for piece in self.pieces]) - shifts
        return starts, ends, shifts


def joined(parts: Sequence[Window], heard: Sequence[Heard]) -> Heard:
    """What was heard in the successive parts of a window, on the whole window's clock."""
    offsets = accumulate((part.seconds for part in parts[:-1]), initial=0.0)
    words = tuple(
        Word(word.text, word.start + offset, word.end + offset)
        for offset, each in zip(offsets, heard, strict=True)
        for word in each.words
    )
    return Heard(words, any(each.doubtful for each in heard), min(each.score for each in heard))


def pack(channel: Samples, stretches: Sequence[Stretch]) -> list[Window]:
    """Windows of like length, parted between turns if they can be.

    Whisper tends to lose the half of a sentence or number that a window starts or ends with.
    """
    pieces = _pieces(stretches, len(channel) / RATE)
    before = list(accumulate((piece.seconds for piece in pieces), initial=0.0))
    windows, first = [], 0
    while first < len(pieces):
        left, last = before[-1] - before[first], len(pieces)
        if left > _LONGEST:
            aim = before[first] + left / ceil(left / _LONGEST)
            fitting = range(first + 1, bisect(before, before[first] + _LONGEST, hi=last))
            merits = {
                cut: 3 * min(stretches[cut].start - stretches[cut - 1].end, _TURN_PAUSE)
                - abs(before[cut] - aim)
                for cut in fitting
            }
            last = max(merits, key=merits.__getitem__, default=first + 1)
        windows.append(Window(channel, tuple(pieces[first:last])))
        first = last
    return windows


def excerpt(channel: Samples, stretches: Sequence[Stretch], share: float, seconds: float) -> Window:
    """About this many seconds of speech, after the given share of it if there is enough."""
    left = sum(stretch.seconds for stretch in stretches)
    passed, taken = max(min(share * left, left - seconds), 0), []
    for stretch in stretches:
        start = stretch.start + min(passed, stretch.seconds)
        passed -= start - stretch.start
        if (length := min(stretch.end - start, seconds)) > 0.01:
            taken.append(Stretch(start, start + length))
            seconds -= length + _BEFORE + _AFTER
    return Window(channel, tuple(_pieces(taken, len(channel) / RATE)))


def _pieces(stretches: Sequence[Stretch], duration: float) -> list[_Piece]:
    pieces, taken = [], 0.0
    for index, stretch in enumerate(stretches):
        following = stretches[index + 1].start if index + 1 < len(stretches) else duration
        first, taken = max(stretch.start - _BEFORE, taken), min(stretch.end + _AFTER, following)
        pieces.append(_Piece(stretch, round(first * RATE), round(taken * RATE)))
    return pieces


def _shares(
    text: str, overlaps: np.ndarray, lengths: np.ndarray, is_faint: np.ndarray
) -> list[tuple[int, str]]:
    """The stretch that a word was said in, or the several if it is a number read in groups.

    Whisper writes such a number as one word, and muting it must silence every group.
    """
    covered = np.flatnonzero(overlaps > np.clip(0.6 * lengths, 0.2, 0.6))
    groups = re.findall(r"[^-]+", text)
    if len(groups) < len(covered):
        groups = re.findall(r"\d[^\d-]*", text)
    if not (_NUMBER.fullmatch(text) and 1 < len(covered) <= len(groups)):
        # A word's time swells to cover a rustle beside it, which so has the weaker claim.
        claims = np.where(is_faint & (overlaps > 0), overlaps / 3, overlaps)
        return [(int(claims.argmax()), text)]
    digits = np.cumsum([len(re.findall(r"\d", group)) for group in groups])
    aims = digits[-1] * overlaps[covered].cumsum() / overlaps[covered].sum()
    cuts = [0]
    for still_to_come, aim in zip(range(len(covered) - 1, -1, -1), aims, strict=True):
        nearest = int(np.abs(digits - aim).argmin()) + 1
        cuts.append(min(max(nearest, cuts[-1] + 1), len(groups) - still_to_come))
    joint = "-" if "-" in text else ""
    return [
        (int(index), joint.join(groups[first:last]))
        for index, (first, last) in zip(covered, pairwise(cuts), strict=True)
    ]


def _filling(words: list[Word], stretch: Stretch) -> tuple[Word, ...]:
    starts = [stretch.start, *(word.start for word in words[1:])]
    ends = [*(word.end for word in words[:-1]), stretch.end]
    return tuple(
        Word(word.text, round(start, 2), round(end, 2))
        for word, start, end in zip(words, starts, ends, strict=True)
    )


def longest_saying(text: str) -> float:
    # Digits and the letters of "S-M-I-T-H" are each said as a word.
    return 0.4 + 0.1 * len(text) + 0.5 * len(re.findall(r"\d|(?<![^-])\w(?![^-.,])", text))
