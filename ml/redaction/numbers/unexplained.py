"""Numbers and dates that no label or question explains, judged by how they are said."""

import re

from ml.dialogue import Speaker
from ml.redaction.lines import Line
from ml.redaction.numbers.numerals import Form, Numeral
from ml.redaction.numbers.words import MONTHS, ORDINAL_WORDS
from ml.redaction.phrases import LABEL_WORDS
from ml.redaction.sentences import Sentence
from ml.redaction.vocabulary import COMMON, UNITS, words

_DAY, _MONTH = r"(?:0?[1-9]|[12]\d|3[01])", r"(?:0?[1-9]|1[012])"
_DAY_AND_MONTH = rf"(?:{_DAY} ?{_MONTH}|{_MONTH} ?{_DAY})"
# Six digits that end like a year are as likely a one-time code.
_RECENT_DATE = re.compile(
    rf"(?=.{{7}}){_DAY_AND_MONTH} ?20[123]\d|(?=.{{8}})20[123]\d{_MONTH}{_DAY}"
)
_NO_MODELS = COMMON | LABEL_WORDS | words("ring dial message")
_OF_A_TIME = words("time at around about by until after before")
_CLOCK = re.compile(r"(?:[01]\d|2[0-3])[0-5]\d")
_WELL_KNOWN = words("123 111 112 911 988 999")  # Counting, and the emergency and crisis lines.
_CHILDREN = words("son daughter child baby boy girl")
_OF_AN_EVENT = words("on by until till from since before after")


def is_unexplained_code(sentence: Sentence, numeral: Numeral) -> bool:
    """Whether to mask three to six digits that nothing explains: not if they read like a price."""
    line = sentence.line
    said = line.words[numeral.first : numeral.stop]
    if len(numeral.digits) == 3:
        return _is_short_code(sentence, numeral)
    if line.word(numeral.first - 1).isalpha() and not line.gap(numeral.first):
        return False  # A train or a model, such as "TR7397".
    if len(said) == 1 and _follows_initials(line, numeral.first) and sentence.other_words > 1:
        return False  # A document or a product, such as "KB 20931".
    if len(said) == 1 and line.word(numeral.first - 1) in _OF_A_TIME and _CLOCK.fullmatch(said[0]):
        return False
    if line.who != Speaker.AGENT and _is_in_pairs(line, numeral):
        return True
    if sentence.other_words == 0 and all(map(str.isdecimal, said)):
        gaps = {line.gap(at) for at in range(numeral.first + 1, numeral.stop)}
        is_in_groups = gaps <= {" ", "-", ", "} and len(said[0]) > 2
        return not gaps or numeral.form is Form.CODE or is_in_groups
    if len(said) == 1 and sentence.other_words > 2 and said[0].endswith(("0", "99", "95")):
        return False
    # A secret that an agent says is labelled, read back, or dictated digit by digit.
    return numeral.form is Form.CODE and (line.who != Speaker.AGENT or len(said) > 1)


def _is_short_code(sentence: Sentence, numeral: Numeral) -> bool:
    """Whether three digits are said one by one, and not as a count or as "the five oh four"."""
    line = sentence.line
    said = line.words[numeral.first : numeral.stop]
    if numeral.form is not Form.CODE or len(said) != 3 or line.word(numeral.stop) in UNITS:
        return False
    is_everyday = numeral.digits in _WELL_KNOWN or (said[1] == "oh" and sentence.other_words > 1)
    return not is_everyday and (line.who != Speaker.AGENT or sentence.other_words <= 1)


def _is_in_pairs(line: Line, numeral: Numeral) -> bool:
    """Whether it is like "58-11" or "twelve, fifty-eight", and ends as no time or price would."""
    said = line.words[numeral.first : numeral.stop]
    gaps = {line.gap(at) for at in range(numeral.first + 1, numeral.stop)}
    is_even = numeral.digits.endswith(("0", "5", "99")) and len(numeral.digits) == 4
    is_counted = "hundred" in said or (
        re.fullmatch(r"(?:19|20)\d\d", numeral.digits) and ", " not in gaps
    )
    is_grouped = numeral.form is Form.PLAIN and bool(gaps) and gaps <= {" ", "-", ", "}
    is_pairs = len(numeral.digits) % 2 == 0 and line.word(numeral.stop) not in UNITS
    is_time = line.word(numeral.first - 1) == "the"  # "The ten oh four was late."
    return is_grouped and is_pairs and not is_time and not is_even and not is_counted


def _follows_initials(line: Line, at: int) -> bool:
    word = line.word(at - 1)
    is_initials = 1 < len(word) <= 4 and line.is_cased and line.written(at - 1).isupper()
    return (
        is_initials and line.gap(at) in {" ", "-"} and not (word in COMMON or word in LABEL_WORDS)
    )


def is_recent_date(line: Line, numeral: Numeral) -> bool:
    """Whether it is like "06152018", "15 6 2018" or "2015 2016", but not the phone's "212 2018"."""
    said = line.words[numeral.first : numeral.stop]
    if len(said) == 2:
        return all(re.fullmatch(r"199\d|20[012]\d", word) for word in said)
    return bool(_RECENT_DATE.fullmatch(" ".join(said)))


def is_calendar_day(line: Line, numeral: Numeral) -> bool:
    """Whether it names a month and a day, which an expiry date lacks.

    "21 June", "June 21st" and "June 28, 2024" do, and "June 21", since such a card is long expired.
    """
    said, digits = line.words[numeral.first : numeral.stop], numeral.digits
    if numeral.form is not Form.NAMED_DATE or MONTHS.keys().isdisjoint(said) or not digits:
        return False
    has_day = said[0] not in MONTHS or not ORDINAL_WORDS.isdisjoint(said) or len(digits) > 4
    return has_day or (len(digits) == 2 and digits < "25" and "of" not in said)


def is_model_and_year(line: Line, numeral: Numeral) -> bool:
    """Whether it is like the figures in "Peugeot 208 2016"."""
    said, name = line.words[numeral.first : numeral.stop], line.word(numeral.first - 1)
    is_name = name.isalpha() and (len(name) == 1 or name not in _NO_MODELS)
    is_spaced = len(said) == 2 and line.gap(numeral.stop - 1) in {" ", ", "}
    return is_name and is_spaced and bool(re.fullmatch(r"[1-9]\d{0,2} 20[012]\d", " ".join(said)))


def is_birthday_in_figures(line: Line, numeral: Numeral) -> bool:
    """Whether three figures end in a year of the last century: "4/17/52", "4, 17, 52"."""
    said = line.words[numeral.first : numeral.stop]
    gaps = [line.gap(at) for at in range(numeral.first + 1, numeral.stop)]
    is_in_three = numeral.form is Form.DATE or gaps.count(", ") == 2
    is_other = numeral.is_round or len(said) < 3 or line.is_attached(numeral.first)
    is_date = re.fullmatch(r"[0-3]?\d[0-3]?\d[4-9]\d", numeral.digits)
    return is_in_three and bool(is_date) and not is_other


def reads_as_birthday(line: Line, numeral: Numeral) -> bool:
    """Whether a whole date is more likely a birth's than any other event's."""
    before = line.words[max(numeral.first - 2, 0) : numeral.first]
    if re.fullmatch(r"\d{1,4}19\d\d|19\d{6}", numeral.digits):
        return before[-1:] != ["since"]
    if numeral.form is Form.DATE and is_birthday_in_figures(line, numeral):
        return True
    if numeral.form is not Form.NAMED_DATE or not _OF_AN_EVENT.isdisjoint(before):
        return False
    year = r"20[012]\d" if _CHILDREN & line.vocabulary else r"200\d|201[0-4]"
    return bool(re.fullmatch(rf"\d\d?(?:[4-9]\d|{year})", numeral.digits))
