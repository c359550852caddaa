"""Whether one numeral is secret: by its own label, else by the question, else by its form."""

import re
from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass
from operator import attrgetter

from ml.redaction.kinds import Kind
from ml.redaction.labels import Label
from ml.redaction.lines import MASKS, Line
from ml.redaction.numbers.numerals import Form, Numeral
from ml.redaction.numbers.unexplained import (
    is_birthday_in_figures,
    is_calendar_day,
    is_model_and_year,
    is_recent_date,
    is_unexplained_code,
    reads_as_birthday,
)
from ml.redaction.numbers.words import MONTHS
from ml.redaction.phrases import Force
from ml.redaction.questions import ATTENTION, Question
from ml.redaction.sentences import Sentence
from ml.redaction.vocabulary import FILLERS, LINKS, words

LONG = 7  # Digits enough for a phone number.
CARD_LENGTHS = range(13, 20)
DATE_KINDS = (Kind.BIRTH_DATE, Kind.EXPIRY)
DATE_FORMS = (Form.DATE, Form.NAMED_DATE)
PLACES_IN_TIME = words("on by until till from since before after for")
_NEW_CLAUSE = re.compile(r"\b(?:and|but|so|because|when) (?:i|im|we|you|they|my|your|the)\b")
_COMPARES = (["instead", "of"], ["rather", "than"])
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
    is_detail: bool = False  # Harmless, unless it completes the number before it.
    kinds: Sequence[Kind] = ()  # What it would be, likeliest first.

    @property
    def said(self) -> list[str]:
        return self.line.words[self.numeral.first : self.numeral.stop]


def verdict_on(sentence: Sentence, index: int, at: int, question: Question) -> Verdict:
    line, numeral = sentence.line, sentence.numerals[index]
    label, is_beside = _label(sentence, index)
    is_reply = at - question.at == 1 and line.who != (question.asker or None)
    is_awaited = is_reply and question.kinds and not question.answered
    if label and is_awaited and _is_only_a_setting(line, label, numeral):
        label, is_beside = None, False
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
        _judge_date(verdict, question, is_direct, bool(harmless))
    elif numeral.form is Form.FIGURE or numeral.is_round:
        # A recogniser may write the PIN "twelve thirty-four" as 12:34, 12.34 or $12.34.
        is_expected = "$" not in line.gap(numeral.first) if label else not question.answered
        is_plausible = len(numeral.digits) >= 3 and _is_named(verdict)
        is_next_group = is_bare and len(numeral.digits) <= 4 and not numeral.digits.endswith("00")
        is_expected = is_expected or (is_next_group and line.who != (question.asker or None))
        verdict.is_secret = is_direct and is_expected and is_plausible
    elif _is_dated(verdict, question):
        harmless, verdict.kinds = Force.AMOUNT, ()
    elif len(numeral.digits) >= LONG:
        verdict.is_secret = harmless is not Force.REFERENCE or bool(evident_kind(verdict))
    elif verdict.kinds:
        verdict.is_secret = _is_expected_secret(verdict, sentence, is_direct)
    elif not harmless and is_birthday_in_figures(line, numeral):
        verdict.is_secret, verdict.kinds = True, [Kind.BIRTH_DATE]
    elif not harmless and len(numeral.digits) >= 3:
        verdict.is_secret = is_unexplained_code(sentence, numeral)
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
        if label.force is Force.AMOUNT and _is_a_purpose(sentence, label, numeral):
            continue
        if LINKS.issuperset(said[label.stop : numeral.first]):
            return label, True
        if _is_of_another_clause(said[label.stop : numeral.first], numeral):
            break
        taken_by = previous if previous and previous.first >= label.stop else None
        if label.force in _HARMLESS and distance <= _NEAR and not taken_by:
            return label, False
        is_compared = taken_by and said[taken_by.stop : numeral.first] in _COMPARES
        if label.force is Force.AMOUNT and is_compared:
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


def _is_only_a_setting(line: Line, label: Label, numeral: Numeral) -> bool:
    """Whether an amount's word only leads up to the answer: "Last year it was 4821"."""
    is_code = numeral.form in {Form.CODE, Form.PLAIN} and not numeral.is_round
    between = line.words[label.stop : numeral.first]
    is_apart = "it" in between or "its" in between or "," in line.gap(label.stop)
    return label.force is Force.AMOUNT and is_code and is_apart


def _is_a_purpose(sentence: Sentence, label: Label, numeral: Numeral) -> bool:
    """Whether an amount's word says what a secret is for: "My PIN to pay is 4821"."""
    line = sentence.line
    if line.words[label.stop : numeral.first] not in (["is"], ["was"]):
        return False
    return any(
        other.force is Force.NAMES and line.word(other.stop) in {"to", "for"}
        for other in sentence.labels
        if 0 < label.first - other.stop <= 3
    )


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


def _is_dated(verdict: Verdict, question: Question) -> bool:
    """Whether figures are a recent date, or a model and its year, where no secret is awaited."""
    is_over = question.answered and not verdict.label and set(verdict.kinds).isdisjoint(DATE_KINDS)
    if verdict.kinds and not is_over:
        return False
    is_model = not verdict.kinds and is_model_and_year(verdict.line, verdict.numeral)
    return is_model or is_recent_date(verdict.line, verdict.numeral)


def _is_named(verdict: Verdict) -> bool:
    return bool(verdict.kinds) and not (verdict.label and verdict.label.force is Force.HINTS)


def _is_expected_secret(verdict: Verdict, sentence: Sentence, is_direct: bool) -> bool:
    size = len(verdict.numeral.digits)
    if not _is_named(verdict):
        return size >= 4 or (size == 3 and verdict.numeral.form is Form.CODE)
    if size == 3 and not verdict.label and sentence.other_words > 3:
        return Kind.SECURITY_CODE in verdict.kinds or Kind.EXPIRY in verdict.kinds
    return size >= 3 or (is_direct and verdict.said != ["one"])


def _judge_date(verdict: Verdict, question: Question, is_direct: bool, is_harmless: bool) -> None:
    numeral = verdict.numeral
    # A lone "May" or "first" is a date only where it is the whole answer.
    is_whole = len(verdict.said) > 1 or numeral.form is Form.DATE
    # "My card has expired" asks for nothing, and the day that it was lost may come next.
    is_own_remark = not verdict.label and verdict.line.who == (question.asker or None)
    # "It expires on the 15th of March" has no year, unlike a card's "March 28th", misheard.
    is_day_first = verdict.said[0] not in MONTHS and len(numeral.digits) <= 2
    is_deadline = is_day_first and not question.kinds and "card" not in verdict.line.vocabulary
    if (is_own_remark or is_deadline) and is_calendar_day(verdict.line, numeral):
        verdict.kinds = [kind for kind in verdict.kinds if kind is not Kind.EXPIRY]
    if any(kind in DATE_KINDS for kind in verdict.kinds):
        verdict.is_secret = is_whole or (is_direct and not verdict.label)
    elif numeral.form is Form.DATE and is_direct and _is_named(verdict):
        verdict.is_secret = True  # The sort code 20-11-45, or "ending in 2019".
    elif not is_harmless and reads_as_birthday(verdict.line, numeral):
        verdict.is_secret, verdict.kinds = True, [Kind.BIRTH_DATE]
