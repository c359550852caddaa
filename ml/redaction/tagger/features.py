"""What the tagger is told about a word besides its meaning: its shape, and what the rules saw."""

import re
from collections.abc import Iterator, Sequence

from ml.redaction.finders.addresses import STREETS
from ml.redaction.languages.translation import PLACEHOLDER
from ml.redaction.lines import MASKS, Line
from ml.redaction.numbers.numerals import Numeral
from ml.redaction.numbers.words import DIGITS, MONTHS, NUMBER_WORDS, ORDINALS
from ml.redaction.sentences import Sentence
from ml.redaction.vocabulary import COMMON, FILLERS, PHONETIC_ALPHABET, SPELLING, UNITS

# The first is the word itself.
Features = tuple[str, ...]

# A word that is in several lists has the class of the last.
_CLASSES = {
    word: name
    for name, listed in {
        "street": STREETS,
        "phonetic": PHONETIC_ALPHABET,
        "spelling": SPELLING,
        "unit": UNITS,
        "common": COMMON,
        "filler": FILLERS,
        "month": MONTHS,
        "ordinal": ORDINALS,
        "number": NUMBER_WORDS,
        "digit": DIGITS,
        "mask": {*MASKS, PLACEHOLDER},
    }.items()
    for word in listed
}
_LOOKS = re.compile(
    r"(?P<born>\d{0,4}19\d\d)|(?P<recent>\d{0,4}20[23]\d)|(?P<young>\d{0,4}20[01]\d)"
    r"|(?P<hundreds>\d+00)|(?P<expiry>(?:0?\d|1[012])[23]\d)|(?P<price>\d+(?:[05]|99))|(?P<zero>0\d+)"
)
_NEARBY = 3  # In sentences: how far away a read-back is looked for.


def features_of(sentences: Sequence[Sentence]) -> Iterator[Features]:
    for at, sentence in enumerate(sentences):
        line = sentence.line
        nearby = [*sentences[max(at - _NEARBY, 0) : at], *sentences[at + 1 : at + 1 + _NEARBY]]
        said_nearby = frozenset().union(*(other.line.vocabulary for other in nearby))
        labels = {
            n: f"label {label.force.name} {label.kind.name}"
            for label in sentence.labels
            for n in range(label.first, label.stop)
        }
        numerals = {
            n: described
            for numeral in sentence.numerals
            for described in [_described(numeral)]
            for n in range(numeral.first, numeral.stop)
        }
        gaps = [_sign(line.gap(n)) for n in range(len(line.words) + 1)]
        opening = _opening(line, sentences[at - 1].line if at else None)
        speaker = f"by {line.who if line.who in {'agent', 'customer'} else 'anyone'}"
        for n, word in enumerate(line.words):
            yield (
                word,
                f"shape {_shape(line, n)}",
                f"class {_CLASSES.get(word)}",
                f"after {gaps[n]}" if n else opening,
                f"before {gaps[n + 1]} {n + 1 == len(line.words)}",
                labels.get(n, "no label"),
                *numerals.get(n, ("no numeral", "no look")),
                speaker,
                f"is repeated {word in said_nearby and word not in COMMON}",
                f"is translated {line.is_translated}",
            )


def _shape(line: Line, at: int) -> str:
    word = line.words[at]
    if word.isdecimal():
        return f"{min(len(word), 7)} digits"
    size = "letter" if len(word) == 1 else "word"
    if not line.is_cased:
        return f"uncased {size}"
    if line.written(at).isupper():
        return f"upper {size}"
    return f"{'proper' if at and line.is_capitalised(at) else 'plain'} {size}"


def _sign(gap: str) -> str:
    return next((sign for sign in "?$£€:,.-/@!" if sign in gap), "space" if gap else "nothing")


def _opening(line: Line, before: Line | None) -> str:
    if before and before.utterance == line.utterance:
        return "opens a sentence"
    if not line.who:
        return "opens a line"
    return "opens a sentence" if before and before.who == line.who else "opens a turn"


def _described(numeral: Numeral) -> tuple[str, str]:
    look = _LOOKS.fullmatch(numeral.digits)
    return (
        f"numeral {numeral.form.name} {min(len(numeral.digits), 9)}",
        f"looks {look and look.lastgroup}",
    )
