"""Whether one numeral is secret: by its own label, else by the question, else by its form."""

import re
from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass
from operator import attrgetter

from ml.dialogue import Speaker
from ml.redaction.kinds import Kind
from ml.redaction.labels import Label
from ml.redaction.lines import MASKS, Line
from ml.redaction.numbers.numerals import Form, Numeral
from ml.redaction.phrases import LABEL_WORDS, Force
from ml.redaction.questions import ATTENTION, Question
from ml.redaction.sentences import Sentence
from ml.redaction.vocabulary import COMMON, FILLERS, LINKS, words

LONG = 7  # Digits enough for a phone number.
CARD_LENGTHS = range(13, 20)
DATE_KINDS = (Kind.BIRTH_DATE, Kind.EXPIRY)
DATE_FORMS = (Form.DATE, Form.NAMED_DATE)
PLACES_IN_TIME = words("on by until till from since before after for")
_NEW_CLAUSE = re.compile(r"\b(?:and|but|so|because|when) (?:i|im|we|you|they|my|your|the)\b")
_DAY, _MONTH = r"(?:0[1-9]|[12]\d|3[01])", r"(?:0[1-9]|1[012])"
_RECENT_DATE = re.compile(rf"(?:{_DAY}{_MONTH}|{_MONTH}{_DAY})20[123]\d|20[123]\d{_MONTH}{_DAY}")
_HARMLESS = (Force.AMOUNT, Force.REFERENCE)
# In words: how far the label of a secret reaches, and that of an amount.
_FAR, _NEAR = 14, 4


@dataclass(slots=True)
class Verdict:
    """What has been decided about one numeral.

    A numeral that is neither secret nor harmless may still be part of a secret.
    """

    line: Line
    numeral: Numeral
    at: int
    label: Label | None = None
    is_beside_label: bool = False
    is_secret: bool = False
    is_harmless: bool = False
    kinds: Sequence[Kind] = ()  # What it would be, likeliest first.

    @property
    def said(self) -> list[str]:
        return self.line.words[self.numeral.first : self.numeral.stop]


def verdict_on(sentence: Sentence, index: int, at: int, question: Question) -> Verdict:
    line, numeral = sentence.line, sentence.numerals[index]
    label, is_beside = _label(sentence, index)
    verdict = Verdict(line, numeral, at, label, is_beside)
    if verdict.said == [Kind.KEYPAD.mask]:  # It answers whatever was asked, or else a menu.
        verdict.is_secret, verdict.kinds = bool(question.kinds), question.kinds
        verdict.is_harmless = not verdict.is_secret
        return verdict
    if numeral.form is Form.MASK:
        verdict.is_secret, verdict.kinds = True, [MASKS[verdict.said[0]]]
        return verdict
    if numeral.form is Form.QUANTITY or (label and label.first <= numeral.first < label.stop):
        return Verdict(line, numeral, at, is_harmless=True)

    is_bare = sentence.other_words == 0
    harmless = None
    if label and label.force in _HARMLESS:
        harmless = label.force if is_beside else Force.AMOUNT
    elif label:
        verdict.kinds = _labelled_kinds(sentence, label, question)
    elif is_bare or (not question.answered and at - question.at <= ATTENTION):
        verdict.kinds = question.kinds
        harmless = None if line.who and line.who == question.asker else question.harmless

    is_direct = is_beside if label else is_bare
    if numeral.form in DATE_FORMS:
        _judge_date(verdict, is_direct, bool(harmless))
    elif numeral.form is Form.FIGURE or numeral.is_round:
        # A recogniser may write the PIN "twelve thirty-four" as 12:34, 12.34 or $12.34.
        is_expected = "$" not in line.gap(numeral.first) if label else not question.answered
        is_plausible = len(numeral.digits) >= 3 and _is_named(verdict)
        is_next_group = is_bare and len(numeral.digits) <= 4 and not numeral.digits.endswith("00")
        is_expected = is_expected or (is_next_group and line.who != (question.asker or None))
        verdict.is_secret = is_direct and is_expected and is_plausible
    elif _RECENT_DATE.fullmatch(" ".join(verdict.said)) and not verdict.kinds:
        harmless = Force.AMOUNT
    elif len(numeral.digits) >= LONG:
        verdict.is_secret = harmless is not Force.REFERENCE or bool(evident_kind(verdict))
    elif verdict.kinds:
        verdict.is_secret = _is_expected_secret(verdict, sentence, is_direct)
    elif not harmless and _is_birthday_in_figures(verdict):
        verdict.is_secret, verdict.kinds = True, [Kind.BIRTH_DATE]
    elif not harmless and len(numeral.digits) >= 4:
        verdict.is_secret = _is_unexplained_code(verdict, sentence)
    is_amount = bool(harmless) or numeral.form is Form.FIGURE or numeral.is_round
    verdict.is_harmless = is_amount and not verdict.is_secret
    return verdict


def evident_kind(verdict: Verdict) -> Kind | None:
    """What the grouping or the length of a number shows it to be, whatever it is called."""
    grouping = [len(word) for word in verdict.said if word.isdecimal()]
    if verdict.line.gap(verdict.numeral.first).endswith("+") or grouping[-3:] == [3, 3, 4]:
        return Kind.PHONE
    if len(verdict.numeral.digits) >= CARD_LENGTHS[0]:
        return Kind.CARD if len(verdict.numeral.digits) in CARD_LENGTHS else Kind.NUMBER
    return Kind.SOCIAL_SECURITY if grouping == [3, 2, 4] else None


def _label(sentence: Sentence, index: int) -> tuple[Label | None, bool]:
    """The label that a numeral falls under, and whether only linking words stand between."""
    numeral, labels, said = sentence.numerals[index], sentence.labels, sentence.line.words
    position = bisect_right(labels, numeral.first, key=attrgetter("first"))
    if position and labels[position - 1].stop > numeral.first:
        return labels[position - 1], False
    previous = sentence.numerals[index - 1] if index else None
    for label in reversed(labels[max(0, position - 3) : position]):
        distance = numeral.first - label.stop
        if distance > _FAR or label.kind in {Kind.NAME, Kind.EMAIL}:
            break
        if LINKS.issuperset(said[label.stop : numeral.first]):
            return label, True
        if _is_of_another_clause(said[label.stop : numeral.first], numeral):
            break
        taken_by = previous if previous and previous.first >= label.stop else None
        if label.force in _HARMLESS and distance <= _NEAR and not taken_by:
            return label, False
        if label.force is Force.NAMES and (
            not taken_by
            or taken_by.form is Form.QUANTITY
            or numeral.form is Form.CODE
            or len(numeral.digits) >= LONG
            or FILLERS.issuperset(said[taken_by.stop : numeral.first])
        ):
            return label, False
    for label in labels[position : position + 1]:  # "4821 is my PIN"
        between = said[numeral.stop : min(label.first, numeral.stop + _NEAR)]
        is_said_to_be = 0 < len(between) < _NEAR and between[0] in {"is", "are", "thats", "was"}
        if not between and said[label.first] == "born":  # As German and Dutch put it.
            return label, True
        if label.force is Force.NAMES and is_said_to_be and LINKS.issuperset(between):
            return label, True
    return None, False


def _is_of_another_clause(between: Sequence[str], numeral: Numeral) -> bool:
    """Whether a numeral belongs to another clause than the label before it.

    It does in "it's my birthday, so I need it by March 8th". What looks like a code always stays
    with the label.
    """
    if numeral.form not in DATE_FORMS and len(numeral.digits) > 3:
        return False
    said = [word for word in between if word != "the"]
    # "... and my wife's is on June 2nd" is still of birthdays.
    is_adjunct = said[-1] in PLACES_IN_TIME | {"out"} and not LINKS.issuperset(said[-2:])
    return is_adjunct and bool(_NEW_CLAUSE.search(" ".join(between)))


def _labelled_kinds(sentence: Sentence, label: Label, question: Question) -> list[Kind]:
    if label.kind is not Kind.NUMBER:
        return [label.kind]
    # "The Visa ending in 4821", "the last four of my social"
    position = bisect_right(sentence.labels, label.first, key=attrgetter("first"))
    near = [other.kind for other in reversed(sentence.labels[max(0, position - 3) : position])]
    numeric = (Kind.CARD, Kind.ACCOUNT, Kind.PHONE, Kind.SOCIAL_SECURITY)
    return [kind for kind in (*near, *question.kinds) if kind in numeric] or [Kind.NUMBER]


def _is_named(verdict: Verdict) -> bool:
    return bool(verdict.kinds) and not (verdict.label and verdict.label.force is Force.HINTS)


def _is_expected_secret(verdict: Verdict, sentence: Sentence, is_direct: bool) -> bool:
    size = len(verdict.numeral.digits)
    if not _is_named(verdict):
        return size >= 4 or (size == 3 and verdict.numeral.form is Form.CODE)
    if size == 3 and not verdict.label and sentence.other_words > 3:
        return Kind.SECURITY_CODE in verdict.kinds or Kind.EXPIRY in verdict.kinds
    return size >= 3 or (is_direct and verdict.said != ["one"])


def _is_unexplained_code(verdict: Verdict, sentence: Sentence) -> bool:
    """Whether to mask four to six digits that nothing explains: not if they read like a price."""
    line, numeral, said = verdict.line, verdict.numeral, verdict.said
    if line.word(numeral.first - 1).isalpha() and not line.gap(numeral.first):
        return False  # A train or a model, such as "TR7397".
    if len(said) == 1 and _follows_initials(line, numeral.first) and sentence.other_words > 1:
        return False  # A document or a product, such as "KB 20931".
    stands_alone = sentence.other_words <= (3 if len(numeral.digits) > 4 else 0)
    if stands_alone and line.who != Speaker.AGENT and _is_in_pairs(verdict):
        return True
    if sentence.other_words == 0 and all(map(str.isdecimal, said)):
        gaps = {line.gap(at) for at in range(numeral.first + 1, numeral.stop)}
        is_in_groups = gaps <= {" ", "-", ", "} and len(said[0]) > 2
        return not gaps or numeral.form is Form.CODE or is_in_groups
    if len(said) == 1 and sentence.other_words > 2 and said[0].endswith(("0", "99", "95")):
        return False
    # A secret that an agent says is labelled, read back, or dictated digit by digit.
    return numeral.form is Form.CODE and (line.who != Speaker.AGENT or len(said) > 1)


def _is_in_pairs(verdict: Verdict) -> bool:
    """Whether it is like "58-11" or "twelve, fifty-eight", and ends as no time or price would."""
    line, numeral = verdict.line, verdict.numeral
    gaps = {line.gap(at) for at in range(numeral.first + 1, numeral.stop)}
    is_even = numeral.digits.endswith(("0", "5", "99")) and len(numeral.digits) == 4
    is_counted = "hundred" in verdict.said or re.fullmatch(r"(?:19|20)\d\d", numeral.digits)
    is_grouped = numeral.form is Form.PLAIN and bool(gaps) and gaps <= {" ", "-", ", "}
    return is_grouped and not is_even and not is_counted


def _follows_initials(line: Line, at: int) -> bool:
    word = line.word(at - 1)
    is_initials = 1 < len(word) <= 4 and line.is_cased and line.written(at - 1).isupper()
    return (
        is_initials and line.gap(at) in {" ", "-"} and not (word in COMMON or word in LABEL_WORDS)
    )


def _is_birthday_in_figures(verdict: Verdict) -> bool:
    """Whether three figures end in a year of the last century: "4/17/52", "4, 17, 52"."""
    line, numeral = verdict.line, verdict.numeral
    gaps = [line.gap(at) for at in range(numeral.first + 1, numeral.stop)]
    is_in_three = numeral.form is Form.DATE or gaps.count(", ") == 2
    is_other = numeral.is_round or len(verdict.said) < 3 or line.is_attached(numeral.first)
    is_date = re.fullmatch(r"[0-3]?\d[0-3]?\d[4-9]\d", numeral.digits)
    return is_in_three and bool(is_date) and not is_other


def _judge_date(verdict: Verdict, is_direct: bool, is_harmless: bool) -> None:
    numeral = verdict.numeral
    # A lone "May" or "first" is a date only where it is the whole answer.
    is_whole = len(verdict.said) > 1 or numeral.form is Form.DATE
    if any(kind in DATE_KINDS for kind in verdict.kinds):
        verdict.is_secret = is_whole or (is_direct and not verdict.label)
    elif numeral.form is Form.DATE and is_direct and _is_named(verdict):
        verdict.is_secret = True  # The sort code 20-11-45, or "ending in 2019".
    elif not is_harmless and (
        re.fullmatch(r"\d{1,4}19\d\d|19\d{6}", numeral.digits) or _is_birthday_in_figures(verdict)
    ):
        # A whole date in the last century is a date of birth far more often than anything else.
        verdict.is_secret = verdict.line.word(numeral.first - 1) != "since"
        verdict.kinds = [Kind.BIRTH_DATE]
