"""Hearing windows once, checking the words against the speech, and hearing again where need be.

The first hearing only has to be quick. Whatever it makes up, is unsure of or leaves out is caught
here, and speech that no hearing finds words for is marked as not understood.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace

from ml.dialogue import NOT_UNDERSTOOD, Word
from ml.speech.frames import Stretch
from ml.speech.recognition.invention import bare_texts
from ml.speech.recognition.prompt import prompt_for
from ml.speech.recognition.recogniser import Recogniser
from ml.speech.windows import Heard, Phrase, Window, joined

# Seconds of speech without words that are heard again: in a row, or as a whole stretch.
_MOST_UNHEARD, _SHORTEST_WORD = 1.0, 0.35
# If they still have none, they are not understood. Less may be a cough or a long "um".
_LOST_WITHIN, _LOST_WHOLE = 2.0, 1.0
# The seconds of a stretch that may be no word at all, and the score that a lone word in it needs.
_BRIEF, _CERTAIN = 1.5, -0.33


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
        heard = {
            window: self._carefully(window) if each.doubtful else each
            for window, each in zip(windows, first, strict=True)
        }
        apart = {window: window.apart() for window in windows}
        suspects = [apart[w][index] for w in windows for index in _suspects(w, heard[w])]
        again = dict(zip(suspects, self._alone(suspects), strict=True))
        return [list(self._merged(w, heard[w], apart[w], again)) for w in windows]

    def _carefully(self, window: Window) -> Heard:
        return self.recogniser.recognise_carefully([window], self.language)[0]

    def _plainly(self, windows: Sequence[Window]) -> list[Heard]:
        return self.recogniser.recognise(windows, self.language, "")

    def _alone(self, stretches: Sequence[Window]) -> Iterator[Heard]:
        """Each stretch by itself, and in halves if that still leaves words out."""
        for stretch, whole in zip(stretches, self._plainly(stretches), strict=True):
            if not stretch.is_slight and _suspects(stretch, whole, 1.5 * _MOST_UNHEARD):
                halves = stretch.halves()
                in_halves = joined(halves, self._plainly(halves))
                whole = in_halves if _is_better(in_halves, whole.words, whole.doubtful) else whole
            yield _trusted(whole) if stretch.seconds < _BRIEF else whole

    def _merged(
        self, window: Window, heard: Heard, stretches: list[Window], again: dict[Window, Heard]
    ) -> Iterator[Phrase]:
        placed, unheard = window.placed(heard), window.unheard(heard)
        gaps = [[run[index] for run in unheard if index in run] for index in range(len(stretches))]
        for index, stretch in enumerate(stretches):
            had = placed[index].words if index in placed else ()
            if stretch in again and _is_better(again[stretch], had, heard.doubtful):
                [placed[index]] = stretch.phrases(again[stretch])
                gaps[index] = [run[0] for run in stretch.unheard(again[stretch])]
                _drop_repeats(placed, index)
        for index, stretch in enumerate(stretches):
            if index in placed:
                yield self._checked(stretch, placed[index])
            shortest = _LOST_WITHIN if index in placed else _LOST_WHOLE
            yield from (_not_understood(gap) for gap in gaps[index] if gap.seconds >= shortest)

    def _checked(self, stretch: Window, phrase: Phrase) -> Phrase:
        """Words that would accuse an agent stand only if a careful hearing has them too."""
        if phrase.doubtful or not (self.accuses and self.accuses(phrase.text)):
            return phrase
        careful = self._carefully(stretch)
        if self.accuses(careful.text):
            return phrase
        # A hearing that passes over the words has not cleared them.
        if not careful.words or careful.doubtful or _suspects(stretch, careful):
            return phrase
        return stretch.phrases(careful)[0]


def _trusted(brief: Heard) -> Heard:
    """Given a cough and nothing else, Whisper guesses, most often a single word."""
    if len(brief.words) == 1:
        return brief if brief.is_confident and brief.score > _CERTAIN else Heard(())
    return replace(brief, doubtful=not brief.is_confident)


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


def _is_better(heard: Heard, had: Sequence[Word], was_doubtful: bool) -> bool:
    if heard.doubtful != was_doubtful and had:
        return was_doubtful and bool(heard.words)
    return len(heard.words) > len(had)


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


def _not_understood(gap: Stretch) -> Phrase:
    return Phrase.of(NOT_UNDERSTOOD, gap, doubtful=True)
