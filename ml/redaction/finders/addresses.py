"""Street addresses and postcodes that show what they are without being asked for."""

import re
from collections.abc import Iterator

from ml.redaction.kinds import Kind
from ml.redaction.lines import MASKS, Line
from ml.redaction.masking import Finding
from ml.redaction.numbers.numerals import Form
from ml.redaction.numbers.words import ORDINALS
from ml.redaction.sentences import Sentence
from ml.redaction.vocabulary import COMMON, FILLERS, HESITATIONS, UNITS, words

_ALWAYS_STREETS = words(
    "street st road rd avenue ave boulevard blvd lane ln terrace crescent parkway pkwy highway hwy"
)
# Everyday words too: "a long way", "two hard drives", "close".
_SOMETIMES_STREETS = words(
    """drive dr court ct place pl way close circle square trail gardens grove row hill park loop
    plaza alley mews walk green heights ridge crossing rise view broadway cross colony nagar
    hollow cove pike bend meadow meadows canyon creek wharf quay parade vale turnpike gate wynd"""
)
STREETS = _ALWAYS_STREETS | _SOMETIMES_STREETS
_DWELLINGS = words("apartment apt flat unit suite ste floor building box")
_COMPASS = words("north south east west")
_STREET_WORDS = STREETS | _DWELLINGS | _COMPASS
_IN_NAMES = frozenset(ORDINALS) | words("new old long little st nd rd th may day")
_POSTCODE = re.compile(
    r"\b(?:[A-Z]{1,2}\d[A-Z\d]? ?\d[ABD-HJLNP-UW-Z]{2}|[A-Z]\d[A-Z] ?\d[A-Z]\d)\b", re.IGNORECASE
)
# Many streets are not called one: "88 Camino Real, San Jose, California 95112".
_UP_TO_A_ZIP_CODE = re.compile(
    r"(?<![\w$£€,.-])\d{1,5}(?:,? (?:[A-Z][\w'.]{0,20}|\d{1,3}[a-zA-Z]{1,2}|de|del|la|in)){3,10}"
    r",? \d{5}(?:-\d{4})?\b"
    rf"|(?<![\w$£€,.-])\d{{1,5}}(?:,? [A-Z][a-z'.]{{1,20}}){{1,8}},? {_POSTCODE.pattern}"
)
_COME_WITH_OTHER_NUMBERS = words("order model item part ticket invoice reference number")
_LONGEST_TAIL = 14


def find_addresses(sentence: Sentence) -> Iterator[Finding]:
    line = sentence.line
    if not sentence.numerals:
        return
    for match in _POSTCODE.finditer(line.text):
        yield line.finding_at(*match.span(), Kind.ADDRESS)
    for match in _UP_TO_A_ZIP_CODE.finditer(line.text):
        if _COME_WITH_OTHER_NUMBERS.isdisjoint(match[0].lower().split()):
            yield line.finding_at(*match.span(), Kind.ADDRESS)
    if stop := _named_place(sentence):
        first = sentence.numerals[0].first
        first -= line.word(first - 1) in _DWELLINGS
        yield line.finding(first, end_of_address(line, stop), Kind.ADDRESS)
    if _STREET_WORDS.isdisjoint(line.vocabulary):
        return
    is_announced = any(label.kind is Kind.ADDRESS for label in sentence.labels)
    for numeral in sentence.numerals:
        first, stop = numeral.first, numeral.stop
        # "21 St" has the look of a date.
        is_date = numeral.form is Form.NAMED_DATE and not line.words[first].isdecimal()
        if numeral.form in {Form.QUANTITY, Form.FIGURE, Form.MASK} or numeral.is_round or is_date:
            continue
        if line.word(first - 1) == "box" and line.word(first - 2) in {"po", "o", "office"}:
            first -= 2 if line.word(first - 2) == "po" else 3
        elif street := _street(line, first, stop, is_announced):
            stop = street
            first -= line.word(first - 1) in _DWELLINGS
        else:
            continue
        yield line.finding(max(first, 0), end_of_address(line, stop), Kind.ADDRESS)


def _named_place(sentence: Sentence) -> int | None:
    """The end of a sentence's opening number and proper name: "It's 17 Aldous Wynd"."""
    line, numeral = sentence.line, sentence.numerals[0]
    is_house_number = numeral.form in {Form.CODE, Form.PLAIN} and not numeral.is_round
    if not is_house_number or not re.fullmatch(r"(?!19\d\d|20\d\d)[1-9]\d{0,3}", numeral.digits):
        return None
    is_flat = line.word(numeral.first - 1) in _DWELLINGS
    name = range(numeral.stop, numeral.stop + 2)
    if name.stop > len(line.words) or not (is_flat or line.gap(name.start) == " "):
        return None
    is_name = all(
        line.written(at).istitle() and line.words[at] not in COMMON and line.words[at] not in UNITS
        for at in name
    )
    is_opening = (FILLERS | _DWELLINGS).issuperset(line.words[: numeral.first])
    return name.stop if is_name and is_opening and line.gap(name.start + 1) == " " else None


def _street(line: Line, first: int, start: int, is_announced: bool) -> int | None:
    """The end of a street's name that starts after the house number `first:start`."""
    for at in range(start, min(start + 6, len(line.words))):
        word = line.words[at]
        is_ordinal = word in {"st", "rd"} and line.word(at - 1).isdecimal()
        if word in STREETS and (at > start or word == "broadway") and not is_ordinal:
            is_proper = _is_proper(line, at)
            if word in _ALWAYS_STREETS or is_announced or is_proper or word == "broadway":
                return at + 1
            if line.word(first - 1) in _DWELLINGS | {"", "at", "its", "is", "number", "no"}:
                return at + 1
        if at == start + 1 and line.words[start] in _COMPASS and _is_proper(line, at):
            return at + 1  # "902 East Grand"
        if word in {"apartment", "apt", "suite"} and at > start and line.word(at + 1).isdecimal():
            return at + 1  # "1420 North Maple, Apartment 3B"
        is_proper = line.is_cased and line.is_capitalised(at) and word != "i"
        is_name = is_proper or word in _IN_NAMES or word in HESITATIONS or len(word) == 1
        if word in MASKS or (not is_name and (word in COMMON or word in UNITS)):
            break
    return None


def _is_proper(line: Line, at: int) -> bool:
    """Whether a word and the one before it are written as a name."""
    return line.is_cased and line.is_capitalised(at) and line.is_capitalised(at - 1)


def end_of_address(line: Line, stop: int) -> int:
    """Where an address ends, after any flat, town, state and postcode that follow its street."""
    for at in range(stop, min(stop + _LONGEST_TAIL, len(line.words))):
        word = line.words[at]
        is_on_street = word == "on" and not STREETS.isdisjoint(line.words[at + 2 : at + 4])
        is_link = is_on_street or word in {"in", "number", "new"}
        if word in HESITATIONS or (is_link and at < stop + 2):
            continue
        is_number = word.isdecimal() and line.word(at + 1) not in UNITS
        is_state = line.written(at) in {"IN", "OR", "ME", "OH", "OK", "HI", "ID"}
        is_place = word not in COMMON and (not line.is_cased or line.is_capitalised(at))
        is_flat = len(word) == 1 and word != "i" and line.words[at - 1].isdecimal()
        is_part = is_number or is_flat or is_place or word in _DWELLINGS or not line.gap(at)
        if word in MASKS or "$" in line.gap(at):
            break
        if not (is_part or (is_state and line.word(at + 1).isdecimal())):
            break
        stop = at + 1
    return stop
