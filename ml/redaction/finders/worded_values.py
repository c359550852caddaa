"""How far a password, a name, or an e-mail or street address runs from where it starts."""

from collections.abc import Sequence

from ml.redaction.finders.addresses import STREETS, end_of_address
from ml.redaction.finders.emails import PROVIDERS
from ml.redaction.finders.spelling import is_spelled_letter
from ml.redaction.kinds import Kind
from ml.redaction.languages.translation import PLACEHOLDER
from ml.redaction.lines import MASKS, Line
from ml.redaction.numbers.numerals import Form
from ml.redaction.phrases import Force
from ml.redaction.sentences import Sentence
from ml.redaction.vocabulary import (
    COMMON,
    FILLERS,
    HESITATIONS,
    PHONETIC_ALPHABET,
    SPELLING,
    UNITS,
    words,
)

LONGEST = 80  # In words, since an address may be spelled letter by letter.
_NEVER_FIRST = words("not no never too a an on in at for from")
_INSIDE = {
    Kind.PASSWORD: words("with a an and then at the number of"),
    Kind.ADDRESS: words("in new old number first second a the"),
    Kind.EMAIL: words("at the"),
}


def value_at(sentence: Sentence, first: int, kind: Kind, *, is_reply: bool) -> range:
    """The words from `first` on that could be a value of this kind; perhaps none."""
    line = sentence.line
    stop = _end_of_unusual_words(sentence, first, kind, is_reply)
    said = line.words[first:stop]
    if not said or said[0] in MASKS:
        return range(first, stop)
    if kind is Kind.NAME:
        stop = next((first + n for n, word in enumerate(said) if word.isdecimal()), stop)
    elif kind is Kind.ADDRESS:
        numerals = (n for n in sentence.numerals[:LONGEST] if first <= n.first < stop)
        has_number = any(numeral.form in {Form.CODE, Form.PLAIN} for numeral in numerals)
        is_place = has_number or not STREETS.isdisjoint(said) or (is_reply and first < 3)
        stop = end_of_address(line, stop) if is_place else first
    elif kind is Kind.EMAIL:
        is_address = is_spelled(said) or "at" in said or not PROVIDERS.isdisjoint(said)
        is_whole_reply = is_reply and stop >= len(line.words) - 1 and len(said) <= 4
        if not (is_address or is_whole_reply) or all(map(str.isdecimal, said)):
            stop = first
    return range(first, stop)


def is_spelled(said: Sequence[str]) -> bool:
    letters = sum(len(word) == 1 or word in PHONETIC_ALPHABET for word in said if word.isalpha())
    is_explained = letters and ("as" in said or "for" in said)
    return letters >= 3 or bool(is_explained) or (len(said) > 1 and not SPELLING.isdisjoint(said))


def is_filler(line: Line, at: int) -> bool:
    word = line.words[at]
    is_letter = is_spelled_letter(line, at) and len(line.words) > 1
    return word in FILLERS and word != "one" and not is_letter and not _is_compound(line, at)


def _end_of_unusual_words(sentence: Sentence, first: int, kind: Kind, is_reply: bool) -> int:
    line = sentence.line
    labels = {label.first for label in sentence.labels[:LONGEST] if label.force is Force.NAMES}
    stop = first
    for at in range(first, min(first + LONGEST, len(line.words))):
        word = line.words[at]
        if word == PLACEHOLDER:
            break
        if word in MASKS:  # It stands for a value, so the question counts as answered.
            return at + 1 if at == first else stop
        if at in labels and not line.is_attached(at) and not line.is_attached(at + 1):
            break
        if at > first and word in UNITS and line.words[at - 1].isdecimal():
            return min(stop, at - 1)
        if _is_part(line, at, is_first=at == first):
            stop = at + 1
        elif at == first:
            # "Correct horse battery" starts with a common word.
            may_open = kind is Kind.PASSWORD and not is_reply and word not in _NEVER_FIRST
            if not (may_open and _is_unusual(line, at + 1) and _is_unusual(line, at + 2)):
                break
        elif at > stop + 1 or not _may_stand_inside(line, at, kind):
            break
    return stop


def _is_part(line: Line, at: int, *, is_first: bool) -> bool:
    word = line.words[at]
    if word not in COMMON or _is_compound(line, at):
        return True
    is_letter = is_spelled_letter(line, at)
    is_digit = word in {"one", "oh"} and (not is_first or _is_unusual(line, at + 1))
    is_joined = not is_first and line.is_attached(at) and line.gap(at) not in {",", "—"}
    is_proper = at > 0 and line.is_cased and line.is_capitalised(at) and word[0] != "i"
    return is_letter or is_digit or is_joined or (is_proper and word not in FILLERS)


def _is_compound(line: Line, at: int) -> bool:
    """Whether a word only starts another, as in "Welcome1" or "the.best"."""
    return line.is_attached(at + 1) and line.gap(at + 1) not in {"-", ",", "...", "…", "—"}


def _is_unusual(line: Line, at: int) -> bool:
    word = line.word(at)
    return bool(word) and word not in COMMON and word not in UNITS and "," not in line.gap(at)


def _may_stand_inside(line: Line, at: int, kind: Kind) -> bool:
    word = line.words[at]
    if word in {"as", "for", "like"} or (word == "in" and line.word(at - 1) == "as"):
        return len(line.word(at - 1 - (word == "in"))) == 1  # "B as in boy"
    if word == "all":
        return line.word(at + 1) in SPELLING
    return word in HESITATIONS or word in _INSIDE.get(kind, ())
