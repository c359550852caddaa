"""Hearing windows once, checking the words against the speech, and hearing again where need be.

The first hearing only has to be quick. Whatever it makes up, is unsure of or leaves out is caught
here, and speech that no hearing finds words for is marked as not understood.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby
from typing import NamedTuple

from ml.dialogue import NOT_UNDERSTOOD, Word
from ml.speech.audio import RATE
from ml.speech.frames import Stretch
from ml.speech.recognition.invention import bare, bare_texts
from ml.speech.recognition.prompt import prompt_for
from ml.speech.recognition.recogniser import Recogniser
from ml.speech.sounds import is_voice
from ml.speech.windows import Heard, Phrase, Window, joined, longest_saying

# Seconds of speech without words that are heard again: in a row, or as a whole stretch.
_MOST_UNHEARD, _SHORTEST_WORD = 1.0, 0.35
# If they still have none, they are not understood. Less may be a cough or a long "um".
_LOST_WITHIN, _LOST_WHOLE = 2.0, 1.0
# The score that words need in a stretch heard alone: as a rule, and one word in a moment's sound.
_LIKELY, _CERTAIN, _MOMENT = -0.8, -0.33, 0.6


class _Found(NamedTuple):
    """What is known of a window's stretches, by index: their words, and their speech without."""

    phrases: dict[int, Phrase]
    gaps: list[list[Stretch]]

    @classmethod
    def of(cls, window: Window, heard: Heard) -> "_Found":
        runs, indices = window.unheard(heard), range(len(window.pieces))
        return cls(window.placed(heard), [[run[n] for run in runs if n in run] for n in indices])


@dataclass(frozen=True)
class Hearing:
    """Windows that share these can be heard in one batch."""

    recogniser: Recogniser
    language: str
    vocabulary: tuple[str, ...] = ()
    accuses: Callable[[str], bool] | None = None

    def phrases(self, windows: Sequence[Window]) -> list[list[Phrase]]:
        """What is said in each window."""
        prompt = prompt_for(self.language, self.vocabulary)
        first = self.recogniser.recognise(windows, self.language, prompt)
        return [
            list(self._finished(window, self._carefully(window) if heard.doubtful else heard))
            for window, heard in zip(windows, first, strict=True)
        ]

    def _finished(self, window: Window, heard: Heard) -> Iterator[Phrase]:
        phrases, gaps = self._mended(window, heard)
        for index, stretch in enumerate(window.apart()):
            if index in phrases:
                yield self._checked(stretch, phrases[index])
            shortest = _LOST_WITHIN if index in phrases else _LOST_WHOLE
            for gap in gaps[index]:
                sound = window.channel[round(gap.start * RATE) : round(gap.end * RATE)]
                if gap.seconds >= shortest and is_voice(sound):
                    yield Phrase.of(NOT_UNDERSTOOD, gap, doubtful=True)

    def _mended(self, window: Window, heard: Heard) -> _Found:
        """Hear again each run of suspect stretches, and then each that is still suspect alone.

        A number read in groups is heard better whole than group by group.
        """
        found, suspects = _Found.of(window, heard), _suspects(window, heard)
        groups = [
            [index for _, index in run]
            for _, run in groupby(enumerate(suspects), lambda pair: pair[1] - pair[0])
        ]
        if len(suspects) == len(window.pieces):
            groups = [[index] for index in suspects]
        parts = [window.part(group) for group in groups]
        for group, part, again in zip(groups, parts, self._plainly(parts), strict=True):
            new = self._mended(part, again) if group[1:] else self._alone(part, again)
            for at, phrase in new.phrases.items():
                if _is_better(phrase, found.phrases.get(group[at])):
                    found.phrases[group[at]], found.gaps[group[at]] = phrase, new.gaps[at]
                    _drop_repeats(found.phrases, group[at])
        return found

    def _alone(self, stretch: Window, heard: Heard) -> _Found:
        """A stretch as it was heard by itself, or in halves if that still left words out."""
        seconds = stretch.pieces[0].stretch.seconds
        if seconds >= _LOST_WHOLE and (heard.doubtful or not heard.words or heard.score < _LIKELY):
            careful = self._carefully(stretch)
            heard = careful if careful.words else heard
        if stretch.is_slight:
            heard = _trusted(heard, seconds)
        elif _suspects(stretch, heard, 1.5 * _MOST_UNHEARD):
            halves = stretch.halves()
            in_halves = joined(halves, self._plainly(halves))
            heard = in_halves if _is_better(in_halves, heard) else heard
        return _Found.of(stretch, heard)

    def _carefully(self, window: Window) -> Heard:
        return self.recogniser.recognise_carefully([window], self.language)[0]

    def _plainly(self, windows: Sequence[Window]) -> list[Heard]:
        return self.recogniser.recognise(windows, self.language, "")

    def _checked(self, stretch: Window, phrase: Phrase) -> Phrase:
        """Words that would accuse an agent stand only if other hearings have them too.

        If the hearings differ, the harmless one is shown, as doubtful. Whisper can also make the
        same mistake each time, so an obscenity of which it is unsure is not understood.
        """
        if phrase.doubtful or not (self.accuses and self.accuses(phrase.text)):
            return phrase
        careful = self._carefully(stretch)
        harmless = [
            heard
            for heard in (careful, *self._plainly([stretch]))
            # A hearing that passes over the words has not cleared them.
            if heard.words and not (self.accuses(heard.text) or _suspects(stretch, heard))
        ]
        if harmless:
            return replace(stretch.phrases(harmless[0])[0], doubtful=len(harmless) == 1)
        words: list[Word] = []
        for word in phrase.words:
            is_guess = bare(word.text) in careful.unsure and self.accuses(word.text)
            lost = Phrase.of(NOT_UNDERSTOOD, Stretch(word.start, word.end))
            words += lost.words if is_guess else [word]
        return Phrase(tuple(words), doubtful=tuple(words) != phrase.words)


def _trusted(heard: Heard, seconds: float) -> Heard:
    """Given a cough and nothing else, Whisper guesses."""
    least = _CERTAIN if len(heard.words) == 1 and seconds < _MOMENT else _LIKELY
    if heard.score > least and not heard.doubtful:
        return heard
    # Even a guess at a number is kept, so that it can be masked and muted.
    return replace(heard, doubtful=True) if any(map(str.isdigit, heard.text)) else Heard(())


def _suspects(window: Window, heard: Heard, most: float = _MOST_UNHEARD) -> list[int]:
    """The indices of the window's stretches whose words may be missing or made up."""
    if heard.doubtful:
        return list(range(len(window.pieces)))
    found = set()
    for run in window.unheard(heard):
        is_long = sum(gap.seconds for gap in run.values()) >= most
        for index, gap in run.items():
            is_whole = gap.seconds > 0.9 * window.pieces[index].stretch.seconds
            if gap.seconds >= _SHORTEST_WORD and (is_long or is_whole):
                found.add(index)
    return sorted(found)


def _is_better(new: Heard | Phrase, old: Heard | Phrase | None) -> bool:
    if old and old.words and new.words and new.doubtful != old.doubtful:
        return old.doubtful
    # By how much speech they account for, since a whole number is written as one word.
    saying = [sum(longest_saying(word.text) for word in each.words) for each in (new, old) if each]
    return saying[0] > 1.1 * sum(saying[1:])


def _drop_repeats(placed: dict[int, Phrase], index: int) -> None:
    """Take from its neighbours the words of a stretch that were not lost, only timed wrongly."""
    own = bare_texts(placed[index].words)
    for neighbour in {index - 1, index + 1} & placed.keys():
        words = placed[neighbour].words
        theirs = bare_texts(words)
        first, second = (theirs, own) if neighbour < index else (own, theirs)
        # Digits do come twice, and no stretch is left with nothing.
        counts = range(min(len(own), len(theirs) - 1), 0, -1)
        count = next((n for n in counts if first[-n:] == second[:n]), 0)
        if count and not any(word.isdecimal() for word in second[:count]):
            kept = words[:-count] if neighbour < index else words[count:]
            placed[neighbour] = replace(placed[neighbour], words=kept)
