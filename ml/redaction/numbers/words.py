"""Numbers as they are said, and the digits that they stand for."""

import unicodedata
from collections.abc import Sequence


def _counted(names: str, start: int = 0, step: int = 1) -> dict[str, str]:
    """Spellings of one number are separated by a slash."""
    return {
        spelling: str(start + step * at)
        for at, name in enumerate(names.split())
        for spelling in name.split("/")
    }


DIGITS = _counted("zero/oh/o/nought/naught one two three four five six seven eight nine/niner")
TEENS = _counted(
    "ten eleven twelve thirteen fourteen fifteen sixteen seventeen eighteen nineteen", 10
)
TENS = _counted("twenty thirty forty/fourty fifty sixty seventy eighty ninety", 20, 10)
ORDINALS = _counted(
    "first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth thirteenth"
    " fourteenth fifteenth sixteenth seventeenth eighteenth nineteenth twentieth",
    1,
) | {"thirtieth": "30"}
ORDINAL_WORDS = frozenset({*ORDINALS, "st", "nd", "rd", "th"})
MONTHS = _counted(
    "january/jan february/feb march/mar april/apr may june/jun july/jul august/aug"
    " september/sept/sep october/oct november/nov december/dec",
    1,
)
MONTH_NAMES = tuple(next(m for m in MONTHS if MONTHS[m] == str(n)) for n in range(1, 13))
SCALES = {"hundred": "00", "thousand": "000", "million": "000000"}
REPEATS = {"double": 2, "triple": 3, "treble": 3, "quadruple": 4}
# What a recogniser writes for a digit that it mishears.
SOUNDALIKES = {"won": "1", "to": "2", "too": "2", "tree": "3", "for": "4", "ate": "8"}
NUMBER_WORDS = DIGITS | TEENS | TENS | SCALES | dict.fromkeys(REPEATS, "")


def digits_of(said: Sequence[str]) -> str:
    """The digits that spoken words stand for: "forty one double two" gives 4122.

    Other words are skipped.
    """
    pieces: list[str] = []
    repeat, zeros = 1, 0
    for word in said:
        if word in REPEATS:
            repeat, zeros = REPEATS[word], 0
            continue
        if word.isdecimal():
            value, zeros = "".join(str(unicodedata.decimal(digit)) for digit in word), 0
        elif not (
            value := NUMBER_WORDS.get(word) or SOUNDALIKES.get(word) or ORDINALS.get(word, "")
        ):
            continue
        if value[0] != "0" and len(value) <= zeros:  # "Forty one" fills the zero of "forty".
            pieces[-1] = pieces[-1][: -len(value)] + value
        else:
            pieces.append(value * repeat)
        repeat, zeros = 1, len(value) if word in SCALES else int(word in TENS)
    return "".join(pieces)
