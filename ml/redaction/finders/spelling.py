"""Stretches of letters and digits: "AB12-CD3", "K and T", "X as in x-ray, four, four, bravo"."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from ml.redaction.kinds import Kind
from ml.redaction.lines import MASKS, Line
from ml.redaction.numbers.numerals import Form
from ml.redaction.numbers.words import MONTHS, NUMBER_WORDS, REPEATS
from ml.redaction.phrases import LABEL_WORDS
from ml.redaction.sentences import Sentence
from ml.redaction.vocabulary import COMMON, HESITATIONS, PHONETIC_ALPHABET, SPELLING, UNITS, words

CASES = words("capital uppercase lowercase")
_BETWEEN = HESITATIONS | SPELLING | words("and then sorry no thats its an a the letter number case")
_MOST_BETWEEN = 4
_AFTER_A_LETTER = words("as for like at and then dot underscore dash hyphen")
_SUFFIXES = UNITS | words("st nd rd th")
_MAY_SPELL = re.compile(
    r"[A-Z]{2}|(?i:(?<![\w'’])[b-hj-z](?![\w'’])|\b[ai](?:\W*$|,| and)|\bas in\b)"
)
_KNOWN = COMMON | UNITS | LABEL_WORDS | SPELLING


@dataclass(frozen=True, slots=True)
class Spelling:
    first: int
    stop: int
    # Letters that are named one by one, and those that may be a word: "Mike", "USB", "AB12".
    named: int = 0
    written: int = 0
    digits: int = 0
    mask: Kind | None = None

    @property
    def letters(self) -> int:
        return self.named + self.written

    @property
    def size(self) -> int:
        return self.letters + self.digits

    def __add__(self, later: "Spelling") -> "Spelling":
        return Spelling(
            self.first,
            later.stop,
            self.named + later.named,
            self.written + later.written,
            self.digits + later.digits,
            self.mask or later.mask,
        )


def find_spellings(sentence: Sentence) -> Iterator[Spelling]:
    """Each stretch that holds a letter. Digits alone are left to the finder of numbers."""
    line, run = sentence.line, None
    is_plain = not sentence.numerals and PHONETIC_ALPHABET.isdisjoint(line.vocabulary)
    if is_plain and not _MAY_SPELL.search(line.text):
        return  # Most sentences end here.
    for symbol in _symbols(sentence):
        if run and _goes_on(line, run, symbol):
            run += symbol
            continue
        if run and run.letters:
            yield run
        run = symbol
    if run and run.letters:
        yield run


def _goes_on(line: Line, run: Spelling, symbol: Spelling) -> bool:
    between = line.words[run.stop : min(symbol.first, run.stop + _MOST_BETWEEN + 1)]
    if run.mask and symbol.mask and run.mask is not symbol.mask:
        return False
    if len(between) <= _MOST_BETWEEN and _BETWEEN.issuperset(between):
        return True
    # One symbol among the others may be misheard: "Lima Papar 661".
    is_amid_letters = len(between) == 1 and line.word(run.stop - 1) in PHONETIC_ALPHABET
    return (is_amid_letters or (len(between) == 1 and run.named > 1)) and between[0] not in _KNOWN


def _symbols(sentence: Sentence) -> Iterator[Spelling]:
    line = sentence.line
    taken = {at for label in sentence.labels for at in range(label.first, label.stop)}
    for numeral in sentence.numerals:
        if numeral.is_round or numeral.form not in {Form.CODE, Form.PLAIN, Form.MASK}:
            taken.update(range(numeral.first, numeral.stop))
    at = 0
    while at < len(line.words):
        symbol = _code_at(line, at) or (None if at in taken else _symbol_at(line, at))
        if symbol:
            yield symbol
        at = symbol.stop if symbol else at + 1


def _code_at(line: Line, at: int) -> Spelling | None:
    """Letters and digits that are written as one word, unlike "3rd", "5pm" and "iPhone15"."""
    if line.is_attached(at) or not line.is_attached(at + 1):
        return None
    stop = at + 1
    while line.is_attached(stop) and line.gap(stop) in {"", "-"}:
        stop += 1
    pieces = line.words[at:stop]
    digits = sum(len(piece) for piece in pieces if piece.isdecimal())
    letters = [piece for piece in pieces if not piece.isdecimal()]
    if (
        not digits
        or not letters
        or max(map(len, letters)) > 4
        or not all(map(str.isascii, letters))
    ):
        return None
    is_amount = len(letters) == 1 and pieces[-1] in _SUFFIXES
    is_date = len(pieces) == 3 and pieces[1] in MONTHS
    is_hexadecimal = pieces[0] == "0" and pieces[1].startswith("x")  # An error code.
    if is_amount or is_date or is_hexadecimal or line.word(stop) in UNITS or line.gap(stop) == ":":
        return None
    if len(pieces[-1]) == 1 and pieces[-1].isalpha():
        stop = _after_example(line, stop - 1)
    return Spelling(at, stop, written=len("".join(letters)), digits=digits)


def _symbol_at(line: Line, at: int) -> Spelling | None:
    word = line.words[at]
    if word in MASKS:
        is_secret = MASKS[word] not in {Kind.KEYPAD, Kind.OTHER}
        return Spelling(at, at + 1, mask=MASKS[word]) if is_secret else None
    if (word in CASES or word in REPEATS) and len(line.word(at + 1)) == 1:
        if line.words[at + 1].isalpha():
            return Spelling(at, _after_example(line, at + 1), named=REPEATS.get(word, 1))
        return None
    if is_spelled_letter(line, at):
        return Spelling(at, _after_example(line, at), named=1)
    if at == 0 and line.words[:2] == ["as", "in"] and len(line.words) > 2:
        return Spelling(0, 3, named=1)  # The letter ended the speaker's last line.
    if word.isdecimal() or NUMBER_WORDS.get(word):
        return Spelling(at, at + 1, digits=len(NUMBER_WORDS.get(word, word)))
    if word in PHONETIC_ALPHABET:
        return Spelling(at, at + 1, written=1)
    is_initials = len(word) <= 4 and line.is_cased and line.written(at).isupper()
    if is_initials and word not in _KNOWN:
        return Spelling(at, at + 1, written=len(word))
    return None


def is_spelled_letter(line: Line, at: int) -> bool:
    word, before, after = line.words[at], line.word(at - 1), line.word(at + 1)
    if len(word) > 1 or not word.isalpha() or not word.isascii():
        return False
    if line.is_attached(at + 1) and len(after) > 1 and after != "ray":
        return False  # "T-shirt"
    if (word + after in {"am", "pm"} and before.isdecimal()) or (
        before + word in {"am", "pm"} and line.word(at - 2).isdecimal()
    ):
        return False
    if word not in {"a", "i"}:
        return True
    # These two are words, unless what stands beside them shows otherwise.
    is_set_off = not after or line.gap(at + 1).strip() in {",", "-", "."}
    follows_symbol = len(before) == 1 or before.isdecimal() or before in MASKS
    if len(after) == 1 and after.isalpha() and not (is_set_off and before == "is"):
        return after not in {"a", "i"} or follows_symbol or len(line.word(at + 2)) == 1
    if _after_example(line, at) > at + 1 or (follows_symbol and after in _AFTER_A_LETTER):
        return True
    is_capital_a = line.written(at) == "A" and line.is_cased and at > 0
    is_first_of_two = word + after == "aand" or (after == "and" and len(line.word(at + 2)) == 1)
    is_introduced = follows_symbol or before in {"", "and", "is", "its", "an"} | HESITATIONS
    is_trailing_off = "..." in line.gap(at + 1) or "…" in line.gap(at + 1)
    return is_capital_a or is_first_of_two or (is_set_off and is_introduced and not is_trailing_off)


def _after_example(line: Line, at: int) -> int:
    """Where a letter ends, with any word that is given to make it clear: "B as in boy"."""
    letter, link = line.words[at], line.words[at + 1 : at + 3]
    if link in (["as", "in"], ["like", "in"]):
        example = at + 3
    elif link[:1] in (["for"], ["like"], ["as"]) and line.word(at + 2).startswith(letter):
        example = at + 2
    else:
        example = at
    stop = example + 1 + (line.word(example) + line.word(example + 1) == "xray")
    return min(stop, len(line.words))
