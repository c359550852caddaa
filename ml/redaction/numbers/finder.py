"""Secret numbers and dates across a dialogue.

Groups that follow one another, across turns too, are one number, which is secret if any group is
or if they add up to a long one. Whatever repeats part of a secret is secret.
"""

import re
from collections.abc import Iterator, Sequence

from ml.redaction.kinds import Kind
from ml.redaction.lines import MASKS
from ml.redaction.masking import Finding
from ml.redaction.numbers.asides import Asides, split_off_details
from ml.redaction.numbers.cards import (
    follows_digits,
    is_list_of_amounts,
    is_whole_card,
    judge_after_card,
    judge_prices_in_a_row,
)
from ml.redaction.numbers.numerals import Form, explains_letter
from ml.redaction.numbers.subjects import Subjects
from ml.redaction.numbers.verdicts import (
    CARD_LENGTHS,
    DATE_FORMS,
    DATE_KINDS,
    LONG,
    Verdict,
    evident_kind,
    verdict_on,
)
from ml.redaction.numbers.words import MONTHS
from ml.redaction.questions import ATTENTION, PATIENCE, Question, question_in
from ml.redaction.sentences import Sentence
from ml.redaction.vocabulary import COMMON, FILLERS, PHONETIC_ALPHABET

_LENGTHS: dict[Kind, Sequence[int]] = {
    Kind.CARD: (4, *CARD_LENGTHS),
    Kind.EXPIRY: (3, 4, 6),
    Kind.SECURITY_CODE: (3, 4, 6),
    Kind.SOCIAL_SECURITY: (4, 9),
    Kind.PHONE: range(7, 14),
    Kind.PIN: range(4, 9),
    Kind.BIRTH_DATE: (4, 5, 6, 8),
    Kind.ADDRESS: (5, 9),
    Kind.ACCOUNT: range(4, 35),
}
_MOST_WORDS_BETWEEN = 8
_AROUND_A_DIGIT = {"", "and", "then", "its", "um", "uh", "yes", "okay"}


def find_numbers(sentences: Sequence[Sentence]) -> Iterator[Finding]:
    secrets: dict[str, Kind] = {}
    undecided: list[Verdict] = []
    explained: set[str] = set()  # An order number or a total, which is then repeated unlabelled.
    for groups in _numbers(sentences):
        explained |= {g.numeral.digits for g in groups if g.is_harmless and g.is_beside_label}
        if all(g.numeral.digits in explained and not g.kinds for g in groups):
            continue
        # A group that is read back adds nothing.
        digits = "".join(dict.fromkeys(group.numeral.digits for group in groups))
        is_long = len(groups) > 1 and len(digits) >= LONG and not is_list_of_amounts(groups)
        if is_long or any(group.is_secret for group in groups):
            kind = _kind(groups)
            fours = [digits[at : at + 4] for at in range(len(digits) - 3)]
            parts = (digits, digits[-3:], *fours) if fours else ()
            parts = (*parts, digits.zfill(4)) if kind is Kind.EXPIRY else parts
            secrets |= dict.fromkeys((*parts, *map(_fingerprint, groups)), kind)
            yield from (_finding(g, kind) for g in groups if g.numeral.form is not Form.MASK)
        else:
            undecided += filter(_may_repeat, groups)
    secrets.pop("", None)
    for group in undecided if secrets else ():
        if repeated := secrets.get(_fingerprint(group)):
            yield _finding(group, repeated)


def _may_repeat(group: Verdict) -> bool:
    """A recogniser may write a PIN that is read back as a price or a time."""
    digits = group.numeral.digits
    is_unexplained = not group.label and len(digits) >= 4 and not digits.endswith("0")
    return is_unexplained or not group.is_harmless


def _numbers(sentences: Sequence[Sentence]) -> list[list[Verdict]]:
    """Every number, as the groups that it was given in."""
    numbers: list[list[Verdict]] = []
    question = Question()
    last: Verdict | None = None  # The group that the next may go on from.
    card_at = -PATIENCE
    subjects, asides = Subjects(), Asides()
    for at, sentence in enumerate(sentences):
        if question.is_forgotten(at):
            question = Question(at=at)
        if last and at - last.at > ATTENTION:
            last = None
        verdicts = [verdict_on(sentence, n, at, question) for n in range(len(sentence.numerals))]
        judge_prices_in_a_row(verdicts)
        for verdict in verdicts:
            if verdict.numeral.form is Form.QUANTITY:
                continue
            if asides.is_year(verdict, question, numbers[-1] if last else ()):
                verdict.is_secret, verdict.is_harmless = False, True
            subjects.verdict_on(sentence, verdict)
            if last and _goes_on(last, verdict):
                numbers[-1].append(verdict)
            else:
                numbers.append([verdict])
            if at - card_at <= ATTENTION and (not sentence.other_words or follows_digits(verdict)):
                judge_after_card(verdict)
            verdict.is_detail = asides.is_detail(verdict)
            last = verdict
            if is_whole_card(numbers[-1]):
                card_at = at

        subjects.note(sentence, at, verdicts)
        asides.note(sentence, at, verdicts)
        used = {v.label for v in verdicts if v.label and (v.is_secret or v.is_harmless)}
        asked = question_in(sentence, at, used)
        if _asks_for_the_rest(sentence, question):
            asked = Question(question.kinds, asker=sentence.line.who, at=at)
        # An aside about an amount does not withdraw a question that still awaits its secret.
        if asked and (
            asked.kinds or sentence.is_question or question.answered or not question.kinds
        ):
            question, last = asked, None
        elif any(v.is_secret or (question.harmless and v.is_harmless) for v in verdicts):
            question.answered, question.at = True, at
        elif (last or question.answered) and _changes_subject(sentence):
            last = last if last and last.at == at else None
            if question.answered and (sentence.is_question or verdicts):
                question = Question(at=at)
        # "Your appointment is on April 7th" ends the talk of a birth date, however short it is.
        if question.answered and question.kinds and _explains_a_date(verdicts):
            question = Question(at=at)
    return [part for number in numbers for part in split_off_details(number)]


def _changes_subject(sentence: Sentence) -> bool:
    return sentence.other_words > (1 if sentence.is_question else 3)


def _asks_for_the_rest(sentence: Sentence, question: Question) -> bool:
    """Whether a sentence asks for the rest of a date, as "And the year?" does after a birthday."""
    if sentence.numerals or not any(kind in DATE_KINDS for kind in question.kinds):
        return False
    said = sentence.line.vocabulary - FILLERS - {"what"}
    return len(said) == 1 and said <= {"year", "month", "day"}


def _explains_a_date(verdicts: Sequence[Verdict]) -> bool:
    return any(v.is_harmless and v.label and v.numeral.form in DATE_FORMS for v in verdicts)


def _goes_on(last: Verdict, group: Verdict) -> bool:
    for verdict in (last, group):
        # "That one" and "one of them" are no digits.
        around = {verdict.line.word(at) for at in (verdict.numeral.first - 1, verdict.numeral.stop)}
        is_pronoun = verdict.said == ["one"] and not around <= _AROUND_A_DIGIT
        is_group = not verdict.is_harmless or _may_end_a_phone_number(last, verdict)
        if not is_group or verdict.numeral.form in DATE_FORMS or is_pronoun:
            return False
    if last.line is not group.line and _is_worded_mask(group):
        return False
    is_unrelated = _is_worded_mask(last) or (group.numeral.form is Form.MASK and not last.is_secret)
    if is_unrelated and last.line.who != group.line.who:
        return False
    if group.is_beside_label and group.label and group.label.kind is not Kind.NUMBER:
        return False
    start, stop, reach = last.numeral.stop, group.numeral.first, _MOST_WORDS_BETWEEN + 1
    if last.line is group.line:
        between = last.line.words[start : min(stop, start + reach)]
    else:
        between = last.line.words[start:][:reach] + group.line.words[:stop][-reach:]
    rest = group.line.words[group.numeral.stop : group.numeral.stop + 2]
    is_slight = len(group.numeral.digits) in {1, 2} or group.numeral.form is Form.PLAIN
    if is_slight and not FILLERS.issuperset(rest):  # "2 parcels", "1500 on rent"
        return False
    if not last.is_secret and last.line is group.line and not {"is", "are"}.isdisjoint(between):
        return False  # "The 512 is 1299."
    return len(between) < reach and FILLERS.issuperset(between)


def _is_worded_mask(group: Verdict) -> bool:
    return MASKS.get(group.said[0]) in {Kind.PASSWORD, Kind.EMAIL, Kind.NAME}


def _may_end_a_phone_number(last: Verdict, group: Verdict) -> bool:
    """Whether a group may end a phone number, as "one thousand" does after "two five three"."""
    is_alone = group is not last and len(group.said) == len(group.line.words) == 2
    return is_alone and group.said[1] == "thousand" and last.numeral.form is Form.CODE


def _kind(groups: Sequence[Verdict]) -> Kind:
    first = groups[0]
    size = sum(len(group.numeral.digits) for group in groups if group.line.who == first.line.who)
    kinds = [kind for group in groups for kind in group.kinds if kind is not Kind.NUMBER]
    if first.numeral.form in DATE_FORMS:
        kinds = [kind for kind in kinds if kind in DATE_KINDS] or kinds
    if fitting := next((kind for kind in kinds if size in _LENGTHS.get(kind, ())), None):
        return fitting
    if size in CARD_LENGTHS and evident_kind(first) is not Kind.PHONE:
        return Kind.CARD
    by_length = Kind.PHONE if size in {7, 10, 11} else Kind.NUMBER
    if size >= LONG and not first.label:
        kinds = [kind for kind in kinds if kind in {Kind.CARD, Kind.PHONE, Kind.SOCIAL_SECURITY}]
        return evident_kind(first) or next(iter(kinds), by_length)
    return next(iter(kinds), evident_kind(first) or by_length)


def _fingerprint(group: Verdict) -> str:
    """What a repetition shares with the original: its digits, or a date's month and more."""
    digits = group.numeral.digits
    if group.numeral.form is Form.NAMED_DATE:
        month = next((MONTHS[word] for word in group.said if word in MONTHS), "")
        if month and re.fullmatch(r"20\d\d", digits):  # As an expiry date is written.
            return month.zfill(2) + digits[2:]
        day = digits[:-4] or digits
        return f"{month}/{day}" if month and day else ""
    return digits if len(digits) >= 3 else ""


def _finding(group: Verdict, kind: Kind) -> Finding:
    """The finding for a number, with the letters and signs that belong to it.

    Examples are "AB-1234C", "+1 (555)" and "Q Q 12 34".
    """
    line, first, stop = group.line, group.numeral.first, group.numeral.stop

    def belongs(at: int, joint: int) -> bool:
        word = line.word(at)
        if not word or not word.isascii() or word in MASKS:
            return False
        gap = line.gap(joint)
        if not gap or (gap == "-" and word not in COMMON):
            return True
        if gap not in {"-", " ", ", "} or kind not in {Kind.ACCOUNT, Kind.SOCIAL_SECURITY}:
            return False
        is_upper = line.written(at).isupper()
        is_prefix = at < joint and group.label and not line.is_cased
        is_initials = len(word) <= 4 and (is_upper or (is_prefix and gap != ", "))
        is_label = group.label and group.label.first <= at < group.label.stop
        is_letter = word in PHONETIC_ALPHABET or len(word) == 1 or is_initials
        is_code = is_letter or (word.isdecimal() and line.is_attached(at))  # "GB29 NWBK 6016"
        return explains_letter(line, at) or (is_code and word not in COMMON and not is_label)

    for _ in range(8):
        first -= belongs(first - 1, first)
        stop += belongs(stop, stop)
    start, end = line.offsets[first][0], line.offsets[stop - 1][1]
    if line.lower[start - 1 : start] == "(" and ")" in line.lower[start:end]:
        start -= 1
    if line.lower[start - 1 : start] in {"+", "$"} or (not first and line.gap(0) == "-"):
        start -= 1
    return line.finding_at(start, end, kind)
