"""A card's number, however it was written down, and what people say straight after it."""

import re
from collections.abc import Sequence

from ml.redaction.kinds import Kind
from ml.redaction.lines import MASKS
from ml.redaction.numbers.numerals import Form
from ml.redaction.numbers.unexplained import is_calendar_day
from ml.redaction.numbers.verdicts import CARD_LENGTHS, DATE_FORMS, Verdict, evident_kind


def follows_digits(verdict: Verdict) -> bool:
    before = verdict.line.words[max(0, verdict.numeral.first - 3) : verdict.numeral.first]
    return any(word.isdecimal() or word in MASKS for word in before)


def is_whole_card(groups: Sequence[Verdict]) -> bool:
    last = groups[-1]
    if last.is_secret and (Kind.EXPIRY in last.kinds or last.said == [Kind.CARD.mask]):
        return True
    size = sum(map(len, {group.numeral.digits for group in groups[-8:]}))
    is_time = last.numeral.form is Form.FIGURE and not last.is_secret
    return size >= CARD_LENGTHS[0] and evident_kind(last) is not Kind.PHONE and not is_time


def judge_after_card(verdict: Verdict) -> None:
    """Mark a number that follows a card's as its expiry date or security code, if it fits.

    People go straight on from a card's number to its expiry date and its security code.
    """
    numeral = verdict.numeral
    if verdict.label or numeral.form is Form.FIGURE or numeral.is_round:
        return
    is_month_and_year = len(verdict.said) in {2, 3, 4} and int(numeral.digits[-2:] or 0) >= 20
    if is_calendar_day(verdict.line, numeral):
        return
    reads_as_expiry = len(verdict.said) > 1 and re.fullmatch(
        r"(?:0\d|1[012])[23]\d", numeral.digits
    )
    if (numeral.form in DATE_FORMS and is_month_and_year) or (
        reads_as_expiry and not verdict.is_secret
    ):
        verdict.is_secret, verdict.kinds = True, [Kind.EXPIRY]
    elif numeral.form is Form.CODE and len(numeral.digits) == 3 and not verdict.is_secret:
        verdict.is_secret, verdict.kinds = True, [Kind.SECURITY_CODE]


def judge_prices_in_a_row(verdicts: Sequence[Verdict]) -> None:
    """Mark a card's number that was read in pairs and written as "$43.75, $32.51, 48:31, 0097"."""
    rows: list[list[Verdict]] = []
    for verdict in verdicts:
        if not rows or rows[-1][-1].numeral.stop != verdict.numeral.first:
            rows.append([])
        rows[-1].append(verdict)
    for row in rows:
        is_card_long = sum(len(group.numeral.digits) for group in row) in CARD_LENGTHS
        is_explained = row[0].is_harmless and row[0].label
        has_dates = any(group.numeral.form in DATE_FORMS for group in row)
        if len(row) > 1 and is_card_long and not (is_explained or has_dates):
            for group in () if is_list_of_amounts(row) else row:
                group.is_secret, group.is_harmless = True, False


def is_list_of_amounts(groups: Sequence[Verdict]) -> bool:
    """Whether the groups are round amounts or years: "100, 250 or 500" or "2019 and 2020"."""
    return all(re.fullmatch(r"[1-9]\d*0|(?:19|20)\d\d", g.numeral.digits) for g in groups)
