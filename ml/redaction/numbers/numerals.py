"""The numbers and dates in a sentence, and what their form alone says about them."""

import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from enum import Enum, auto

from ml.redaction.lines import MASKS, Line, words_of
from ml.redaction.numbers.words import (
    DIGITS,
    MONTHS,
    NUMBER_WORDS,
    ORDINAL_WORDS,
    ORDINALS,
    REPEATS,
    SCALES,
    SOUNDALIKES,
    TEENS,
    TENS,
    digits_of,
)
from ml.redaction.vocabulary import HESITATIONS, PHONETIC_ALPHABET, UNITS


class Form(Enum):
    CODE = auto()  # "4821", "four eight two one": the way that secrets are given.
    PLAIN = auto()  # "forty eight twenty one", "1500", "49.99": as likely a price or a time.
    FIGURE = auto()  # "$42", "9:30": which a recogniser may still have made of a PIN.
    QUANTITY = auto()  # "3 days", "the last four", "192.168.1.1"
    DATE = auto()  # "03/12/2026", "09/29", "in 2019"
    NAMED_DATE = auto()  # "March 12", "the third"
    MASK = auto()


@dataclass(frozen=True, slots=True)
class Numeral:
    first: int
    stop: int
    digits: str
    form: Form
    is_round: bool = False  # Written or said as only an amount is: "1,250,000", "two million".


def _any_of(names: Iterable[str]) -> str:
    return f"(?:{'|'.join(sorted(names, key=len, reverse=True))})"


_ONES = _any_of(name for name, value in DIGITS.items() if value != "0")
_TWO_DIGITS = rf"(?:{_any_of(TENS)}(?:[ -]{_ONES})?|{_any_of(TEENS)}|(?:oh|o|zero) {_ONES})"
_ORDINAL = rf"(?:\d\d? ?(?:st|nd|rd|th)|(?:(?:twenty|thirty)[ -])?{_any_of(ORDINALS)})"
_DAY = rf"(?:{_ORDINAL}|\d\d?|{_TWO_DIGITS}|{_ONES})\b"
_MONTH = rf"{_any_of(MONTHS)}\b\.?"
_YEAR = (
    rf"(?:(?:19|20)\d\d|(?:nineteen|twenty)[ -]{_TWO_DIGITS}|'?\d\d(?![:\d])|{_TWO_DIGITS}"
    rf"|two thousand(?: and)?(?: (?:{_TWO_DIGITS}|{_ONES}))?)\b"
)
_IN_YEAR = rf"(?:,? (?:of |in )?{_YEAR})"
_NAMED_DATE = re.compile(
    rf"\b(?:(?<!\d[ -]){_DAY}(?: of |[ /-]?){_MONTH}(?! i\b)(?:[/-]{_YEAR}|{_IN_YEAR})?"
    rf"|{_MONTH},? (?:of )?(?=(?:19|20)\d\d|nineteen [a-z]+ty|two thousand){_YEAR}"
    rf"|{_MONTH},? (?:the |of )?{_DAY}{_IN_YEAR}?"
    rf"|(?:christmas|new year'?s) (?:day|eve){_IN_YEAR}"
    rf"|{_ORDINAL} of the {_ORDINAL}{_IN_YEAR}?|{_ORDINAL}\b|{_MONTH})"
)
_ALONE = r"(?<![\d])(?<!\d[-./])(?:{})(?![-./]?\d)"
_WRITTEN = re.compile(
    "(?P<DATE>"
    + _ALONE.format(
        r"[0-3]?\d(?P<s>[-./])[0-3]?\d(?P=s)(?:19|20)?\d\d|(?:19|20)\d\d[-/][01]?\d[-/][0-3]?\d"
        r"|[0-3]?\d ?/ ?(?:20)?\d\d?|(?<!\d )(?:[0-3]\d[01]|[01]\d[0-3])\d20[12]\d(?= \d{1,4}\b)"
    )
    + r")|(?P<FIGURE>[$£€₹¥] ?(?:\d{1,3}(?:[,.]\d{3}){1,3}|\d{1,7})(?:[.,]\d\d?)?(?!\d)|"
    r"(?<![\d:])[0-2]?\d: ?[0-5]\d(?::[0-5]\d(?:\.\d{1,9})?)?(?![\d:]))"
    r"|(?P<QUANTITY>(?<!\d)\d{1,6}(?:[.,]\d{1,3}){0,2} ?[%€£]|\b0x[\da-f]{2,8}\b)"
)
_SEPARATOR = re.compile(r"[\s,.\-–—‑()/…_*·:;]{0,5}")
_BETWEEN_DIGITS = HESITATIONS | {"dash", "hyphen", "slash", "space", "dot", "stroke"}
_AMOUNT = re.compile(
    r"[1-9]\d{0,2}(?:[,. ]\d{3})*[,. ]000|\d{1,3}(?:,?\d{3}){0,2}\.\d\d|\d{1,3}0{4,6}"
    r"|\d{1,3}00 ?[-–] ?\d{1,3}00"
)
_EVERYDAY = re.compile(
    r"(?:19|20)\d\d(?:[-–](?:19|20)?\d\d)?|[1-9]\d*00|\d{1,3}[,.]\d{3}(?:[,.]\d\d)?|\d+[.,]\d\d?"
    r"|\d{1,4}(?: ?x ?\d{1,4}){1,2}"
)
_DATE_WORDS = ORDINAL_WORDS.union(MONTHS, {"day", "eve"})
_COUNTED = {"last", "first", "next", "final", "middle", "all", "those", "these"}
_COUNTS = {"testing", "test", "count", "counts", "counted", "counting", "steps"}
_NETWORKS = {"ip", "dns", "gateway", "subnet", "ping", "server"}
_PRIVATE_NETWORK = re.compile(r"(?:192\.168|10|172|127|169\.254|255)\.")
_HAS_DIGIT = re.compile(r"\d|\[")


def find_numerals(line: Line) -> list[Numeral]:
    has_digit = _HAS_DIGIT.search(line.lower)
    has_date = not _DATE_WORDS.isdisjoint(line.vocabulary)
    if not has_digit and not has_date and NUMBER_WORDS.keys().isdisjoint(line.vocabulary):
        return []
    matches = [*_NAMED_DATE.finditer(line.lower)] if has_date else []
    matches += _WRITTEN.finditer(line.lower) if has_digit else ()
    found: list[Numeral] = []
    done = 0
    for match in sorted(matches, key=re.Match.start):
        first, stop = (bisect_left(line.offsets, (at,)) for at in match.span())
        if done <= first < stop:
            form = Form[match.lastgroup or "NAMED_DATE"]
            found += _runs(line, done, first)
            found.append(Numeral(first, stop, digits_of(line.words[first:stop]), form))
            done = stop
    return [*found, *_runs(line, done, len(line.words))]


def _runs(line: Line, at: int, limit: int) -> Iterator[Numeral]:
    words = line.words
    while at < limit:
        word, stop = words[at], at + 1
        if word in MASKS:
            yield Numeral(at, stop, "", Form.MASK)
        elif numbers_a_step(line, at) or (line.word(at - 1) in _COUNTED and _is_count(line, at)):
            yield Numeral(at, stop, NUMBER_WORDS.get(word, word), Form.QUANTITY)
        elif word.isdecimal() or word in NUMBER_WORDS:
            while step := _step(line, at, stop, limit):
                stop += step
            said = words[at:stop]
            # Alone these are "Oh!" and "double check".
            if not all(w in REPEATS or w in {"oh", "o"} for w in said):
                yield _numeral(line, at, stop)
        at = stop


def numbers_a_step(line: Line, at: int) -> bool:
    """Whether this is the 4 of "3) Type your password 4) Tap Join"."""
    is_digit = len(line.word(at)) == 1 and line.word(at).isdecimal()
    return is_digit and line.word(at + 1).isalpha() and line.gap(at + 1) == ") "


def _is_count(line: Line, at: int) -> bool:
    """Whether this is the four of "the last four". In "last four one two three" it is a digit."""
    value, after = NUMBER_WORDS.get(line.words[at], line.words[at]), line.word(at + 1)
    if line.word(at - 1) in {"all", "those", "these"}:
        return value in {"2", "3", "4"} and not after.isdecimal() and after not in NUMBER_WORDS
    if value != "4":
        return value in {"2", "3", "5", "6"} and after.isalpha() and after not in NUMBER_WORDS
    following = digits_of([w for w in line.words[at + 1 : at + 5] if w not in SOUNDALIKES])
    return len(following) != 3 or after not in NUMBER_WORDS


def _step(line: Line, first: int, at: int, limit: int) -> int:
    """How many more words belong to the run `first:at`."""
    for ahead in range(at, min(at + 9, limit)):
        word = line.words[ahead]
        if not _SEPARATOR.fullmatch(line.gap(ahead)):
            break
        if word.isdecimal() or word in NUMBER_WORDS:
            # "0787, 5 days a week" and "4821, one moment" end at the comma.
            starts_quantity = line.word(ahead + 1) in UNITS and ", " in line.gap(ahead)
            is_lone_digit = len(NUMBER_WORDS.get(line.words[at - 1], line.words[at - 1])) == 1
            if line.word(ahead + 1) in UNITS and line.words[ahead - 1] in SOUNDALIKES:
                return 0  # "... four four, for three nights"
            return 0 if starts_quantity and not is_lone_digit else ahead - at + 1
        before = line.words[max(first, at - 2) : at]
        is_dictation = len(before) == 2 and all(len(NUMBER_WORDS.get(w, w)) == 1 for w in before)
        if not (
            word in _BETWEEN_DIGITS
            or word in PHONETIC_ALPHABET
            or explains_letter(line, ahead)
            or (len(word) == 1 and word not in {"a", "i", "p"})
            or (len(word) <= 4 and not line.gap(ahead) and line.is_attached(ahead + 1))
            or (word == "and" and before[-1] in SCALES)
            or (word in SOUNDALIKES and is_dictation)
        ):
            break
    return 0


def explains_letter(line: Line, at: int) -> bool:
    """Whether a word is part of "B as in boy"."""
    return any(
        len(line.word(letter)) == 1 and line.words[letter + 1 : letter + 3] == ["as", "in"]
        for letter in range(max(at - 3, 0), at + 1)
    )


def _numeral(line: Line, first: int, stop: int) -> Numeral:
    said = line.words[first:stop]
    digits = digits_of(said)
    written = line.lower[line.offsets[first][0] : line.offsets[stop - 1][1]]
    singles = sum(len(NUMBER_WORDS.get(word, word)) == 1 or word in REPEATS for word in said)
    is_dictated = singles >= 3 and SCALES.keys().isdisjoint(said)
    is_large = "thousand" in said or "million" in said or ("hundred" in said and "and" in said)
    is_round = bool(_AMOUNT.fullmatch(written)) or (is_large and singles <= 4 and len(said) <= 12)
    is_round = is_round or _is_price_list(written)
    is_grouped = bool(re.fullmatch(r"\d{1,3}(?:,\d{3}){1,3}|\d{1,4}0 ?[-–] ?\d{1,4}0", written))
    is_measure = is_round or is_grouped or "x" in said or (len(digits) <= 6 and not is_dictated)
    is_evident = _is_ip_address(line, written) or _is_counting(line, said, digits)
    if is_evident or (is_measure and _has_unit(line, stop)):
        form = Form.QUANTITY
    elif re.fullmatch(r"(?:19|20)\d\d", digits) and line.word(first - 1) in {"in", "since"}:
        form = Form.DATE
    elif is_round or _EVERYDAY.fullmatch(written):
        form = Form.PLAIN
    elif (
        is_dictated
        or written.isdecimal()
        or any(w.isalpha() and w not in NUMBER_WORDS for w in said)
    ):
        form = Form.CODE
    else:
        form = Form.PLAIN
    return Numeral(first, stop, digits, form, is_round)


def _is_ip_address(line: Line, written: str) -> bool:
    if "." not in written and "dot" not in written:
        return False
    parts = [digits_of(words_of(part)) for part in re.split(r"\.(?! )|\bdot\b", written)]
    if len(parts) != 4 or not all(re.fullmatch(r"0|[1-9]\d?|[12]\d\d", part) for part in parts):
        return False
    # A recogniser may put stops between the pairs of a card's number.
    is_private = _PRIVATE_NETWORK.match(".".join(parts)) and {*map(len, parts)} != {2}
    return bool(is_private) or not _NETWORKS.isdisjoint(line.vocabulary)


def _is_counting(line: Line, said: list[str], digits: str) -> bool:
    """Whether somebody counts up or down. With nothing to show it, "1 2 3 4" is a PIN."""
    steps = [str(step) for step in range(1, len(said) + 1)]
    is_in_order = len(said) > 2 and digits in {"".join(steps), "".join(reversed(steps))}
    return is_in_order and (len(said) >= 10 or not _COUNTS.isdisjoint(line.vocabulary))


def _is_price_list(written: str) -> bool:
    """Rising multiples of five, such as "25, 45, 65"."""
    if not re.fullmatch(r"[1-9]\d?[05](?:, [1-9]\d?[05]){2,5}", written):
        return False
    prices = [int(price) for price in written.split(", ")]
    return prices == sorted(set(prices))


def _has_unit(line: Line, at: int) -> bool:
    word, following = line.word(at), line.word(at + 1)
    if not word or line.gap(at) not in {"", " ", "-"}:
        return False
    if word in {"to", "or"} and following.isdecimal():
        return line.word(at + 2) in UNITS
    if word in {"a", "an"} and following in {"day", "night", "week", "month", "year", "hour"}:
        return True
    is_time = word + following in {"am", "pm", "oclock"}
    return is_time or (word in UNITS and (word, following) != ("am", "i"))
