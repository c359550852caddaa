"""Secret words that are said again, as when an agent reads a password or a street back."""

import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from operator import attrgetter

from rapidfuzz.fuzz import ratio

from ml.redaction.finders.addresses import STREETS
from ml.redaction.kinds import Kind
from ml.redaction.lines import MASKS, Line, words_of
from ml.redaction.masking import Finding
from ml.redaction.numbers.words import MONTHS, NUMBER_WORDS
from ml.redaction.phrases import LABEL_WORDS
from ml.redaction.vocabulary import COMMON, PHONETIC_ALPHABET, SPELLING, UNITS, words

# These come with the names in speakers' labels, as in "Agent (Dana)".
_ROLES = words("agent customer caller client rep service support supervisor system bot user")
_TELLS_NOTHING = COMMON.union(
    SPELLING, UNITS, STREETS, LABEL_WORDS, PHONETIC_ALPHABET - {"mike", "victor"}, _ROLES
)
# A read-back comes within so many sentences, and is so alike, of 100, in so many letters at least.
_SOON, _ALIKE, _FEWEST_LETTERS = 4, 80, 6
_LATELY = 50  # In sentences.
_MOST_IN_A_TURN = 4  # Each is compared with every word around it, which a pasted list would stall.
_BEFORE_A_NAME = words("mr mrs ms miss dr you thanks hi hello")


def find_repeats(lines: Iterable[Line], secrets: Sequence[tuple[str, Kind]]) -> Iterator[Finding]:
    """Every word of a password or a name, and a street's name together with its "Road"."""
    single: dict[str, Kind] = {}
    streets: set[tuple[str, str]] = set()
    for text, kind in secrets:
        said = words_of(text.lower())
        for at, word in enumerate(said):
            is_example = said[at - 2 : at] == ["as", "in"] or said[at - 1 : at] == ["for"]
            is_number = not word.isalpha() or word in NUMBER_WORDS
            if len(word) < 3 or is_number or is_example or word in _TELLS_NOTHING or word in MASKS:
                continue
            if kind in {Kind.PASSWORD, Kind.NAME}:
                single.setdefault(word, kind)
            elif kind is Kind.ADDRESS and at + 1 < len(said):
                follows_house_number = at > 0 and (
                    said[at - 1].isdecimal() or said[at - 1] in NUMBER_WORDS
                )
                if said[at + 1] in STREETS or follows_house_number:
                    streets.add((word, said[at + 1]))
    known = single.keys() | {name for name, _ in streets}
    for line in lines if known else ():
        for at, word in enumerate(line.words) if not known.isdisjoint(line.vocabulary) else ():
            if (word, line.word(at + 1)) in streets:
                yield line.finding(at, line.whole_words(at, at + 2)[1], Kind.ADDRESS)
            elif word in single and not (word in MONTHS and line.word(at + 1).isdecimal()):
                yield line.finding(*line.whole_words(at, at + 1), single[word])


def unusual_words(secret: Finding, text: str, lines: Sequence[Line]) -> str:
    """A password less the words that the dialogue had been using all along.

    Masking those everywhere would cost much of the call, and hide nothing.
    """
    if secret.kind is not Kind.PASSWORD:
        return text
    stop = bisect_left(lines, secret.span.utterance, key=attrgetter("utterance"))
    earlier = lines[max(stop - _LATELY, 0) : stop]
    said = words_of(text.lower())
    return " ".join(w for w in said if sum(w in line.vocabulary for line in earlier) < 3)


def find_read_backs(
    lines: Sequence[Line], secrets: Iterable[tuple[Finding, str]]
) -> Iterator[Finding]:
    """What sounds like a password or a mailbox's name that was given just before or after.

    One party may spell it, and a recogniser seldom writes a rare word the same way twice.
    """
    sought: Counter[int] = Counter()
    for secret, text in secrets:
        letters = _letters_of(text) if secret.kind in {Kind.PASSWORD, Kind.EMAIL} else ""
        if len(letters) < _FEWEST_LETTERS or sought[secret.span.utterance] == _MOST_IN_A_TURN:
            continue
        sought[secret.span.utterance] += 1
        at = bisect_left(lines, secret.span.utterance, key=attrgetter("utterance"))
        # A mailbox that is named for someone who was just introduced gives nothing more away.
        earlier = [
            span for line in lines[max(at - _LATELY, 0) : at] for span in _alike(line, letters)
        ]
        if secret.kind is Kind.EMAIL and earlier:
            continue
        for line in lines[max(at - _SOON, 0) : at + 2 * _SOON]:
            for first, stop in _alike(line, letters):
                if secret.kind is Kind.PASSWORD or line.word(first - 1) not in _BEFORE_A_NAME:
                    yield line.finding(first, stop, secret.kind)


def _letters_of(secret: str) -> str:
    name = re.split(r"@|\bat\b", re.sub(r"\b(?:as in|for) \w+", "", secret.lower()))[0]
    said = words_of(name)
    return "".join(w for w in said if w.isalpha() and w not in SPELLING and w not in NUMBER_WORDS)


def _alike(line: Line, letters: str) -> Iterator[tuple[int, int]]:
    """The runs of up to three rare words that are spelled much like some letters."""
    for first in range(len(line.words)):
        for stop in range(first + 1, min(first + 3, len(line.words)) + 1):
            if line.words[stop - 1] in COMMON or line.words[stop - 1] in MASKS:
                break
            if ratio("".join(line.words[first:stop]), letters) >= _ALIKE:
                yield first, stop
                break
