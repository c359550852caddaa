"""Secret words that are said again, as when an agent reads a password or a street back."""

from collections.abc import Iterable, Iterator, Sequence

from ml.redaction.addresses import STREETS
from ml.redaction.kinds import Kind
from ml.redaction.lines import MASKS, Line, words_of
from ml.redaction.masking import Finding
from ml.redaction.numbers.words import MONTHS, number_words
from ml.redaction.vocabulary import COMMON, PHONETIC_ALPHABET, SPELLING, UNITS, words

# These come with the names in speakers' labels, as in "Agent (Dana)".
_ROLES = words("agent customer caller client rep service support supervisor system bot user")
_TELLS_NOTHING = (
    COMMON | SPELLING | UNITS | STREETS | PHONETIC_ALPHABET - {"mike", "victor"} | _ROLES
)


def find_repeats(lines: Iterable[Line], secrets: Sequence[tuple[str, Kind]]) -> Iterator[Finding]:
    """Every word of a password or a name, and a street's name together with its "Road"."""
    single: dict[str, Kind] = {}
    streets: set[tuple[str, str]] = set()
    for text, kind in secrets:
        said = words_of(text.lower())
        for at, word in enumerate(said):
            is_example = said[at - 2 : at] == ["as", "in"] or said[at - 1 : at] == ["for"]
            is_number = not word.isalpha() or word in number_words("en")
            if len(word) < 3 or is_number or is_example or word in _TELLS_NOTHING or word in MASKS:
                continue
            if kind in {Kind.PASSWORD, Kind.NAME}:
                single.setdefault(word, kind)
            elif kind is Kind.ADDRESS and at + 1 < len(said):
                follows_house_number = at > 0 and said[at - 1].isdecimal()
                if said[at + 1] in STREETS or follows_house_number:
                    streets.add((word, said[at + 1]))
    known = single.keys() | {name for name, _ in streets}
    for line in lines if known else ():
        for at, word in enumerate(line.words) if not known.isdisjoint(line.vocabulary) else ():
            if (word, line.word(at + 1)) in streets:
                yield line.finding(at, _whole_word(line, at + 1)[1], Kind.ADDRESS)
            elif word in single and not (word in MONTHS and line.word(at + 1).isdecimal()):
                yield line.finding(*_whole_word(line, at), single[word])


def _whole_word(line: Line, at: int) -> tuple[int, int]:
    """A word's start and stop index, widened over the digits and signs attached to it."""
    first, stop = at, at + 1
    while first > at - 20 and line.is_attached(first) and line.words[first - 1] not in MASKS:
        first -= 1
    while stop < at + 20 and line.is_attached(stop) and line.words[stop] not in MASKS:
        stop += 1
    return first, stop
