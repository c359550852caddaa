"""A year or an amount that comes after a secret, and is no part of it.

Callers prove who they are first, and then give the details of their case.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from math import inf

from ml.redaction.kinds import Kind
from ml.redaction.numbers.numerals import Form
from ml.redaction.numbers.verdicts import CARD_LENGTHS, Verdict
from ml.redaction.questions import Question
from ml.redaction.sentences import Sentence

_YEAR = re.compile(r"199\d|20[0-3]\d")
_SMALL_SUM = re.compile(r"[1-9]\d?[05]")
_ROUND_SUM = re.compile(r"[1-9][05]0|[1-9]\d{0,2}[05]00")
# Of social security, phone and card numbers.
_COMPLETE_LENGTHS = (9, 10, 15, 16)


@dataclass(slots=True)
class Asides:
    """The sentences that last held a secret, a question, and words other than numbers."""

    secret_at: float = -inf
    question_at: float = -inf
    asker: str = ""
    words_at: float = -inf

    def is_year(self, verdict: Verdict, question: Question, number: Sequence[Verdict]) -> bool:
        """Whether a numeral is a year. `number` is the one that it might go on from."""
        if not _YEAR.fullmatch(" ".join(verdict.said)) or verdict.label:
            return False
        is_own_remark = question.answered and verdict.line.who == (question.asker or None)
        if question.kinds and not is_own_remark:
            return False
        return self._is_volunteered(verdict) and not (number and self._is_going_on(number))

    def is_detail(self, verdict: Verdict) -> bool:
        """Whether a numeral that nobody asked for reads as a sum or a year."""
        said = " ".join(verdict.said)
        is_year = verdict.at > self.secret_at + 1 and _YEAR.fullmatch(said)
        is_plain = is_year or _ROUND_SUM.fullmatch(said)
        is_detail = _SMALL_SUM.fullmatch(said) or (is_plain and self._is_volunteered(verdict))
        return bool(is_detail) and not verdict.kinds

    def note(self, sentence: Sentence, at: int, verdicts: Sequence[Verdict]) -> None:
        if any(verdict.is_secret for verdict in verdicts):
            self.secret_at = at
        if sentence.is_question:
            self.question_at, self.asker = at, sentence.line.who
        if sentence.other_words:
            self.words_at = at

    def _is_volunteered(self, verdict: Verdict) -> bool:
        is_reply = verdict.at - self.question_at <= 3 and verdict.line.who != (self.asker or None)
        return self.secret_at > -inf and not is_reply

    def _is_going_on(self, number: Sequence[Verdict]) -> bool:
        last = number[-1]
        is_long = sum(len(group.numeral.digits) for group in number) in {8, 12}
        is_unbroken = self.words_at < last.at or (last.is_secret and self.words_at == last.at)
        return is_long or is_unbroken


def split_off_details(number: list[Verdict]) -> list[list[Verdict]]:
    """A number, and apart from it the details that follow whole codes and do not complete it."""
    size = sum(len(group.numeral.digits) for group in number)
    if size in (CARD_LENGTHS if Kind.CARD in number[0].kinds else _COMPLETE_LENGTHS):
        return [number]
    kept: list[Verdict] = []
    details = []
    for group, following in zip(number, [*number[1:], None], strict=True):
        # A small sum amid other groups is more likely one of them.
        is_plain = following is None or following.is_detail or _is_round(group)
        is_apart = _ends_before(kept[-1], group) if kept else following is None
        if group.is_detail and is_plain and is_apart:
            details.append([replace(group, is_secret=False)])  # It may still repeat a secret.
        else:
            kept.append(group)
    return [kept, *details] if kept else details


def _is_round(group: Verdict) -> bool:
    return bool(_ROUND_SUM.fullmatch(group.numeral.digits))


def _ends_before(code: Verdict, detail: Verdict) -> bool:
    digits = code.numeral.digits
    if code.line is detail.line and code.numeral.stop == detail.numeral.first:
        return False
    if code.numeral.form is Form.MASK:
        return True
    is_dialling_code = digits.startswith("0") and not code.label
    return code.is_secret and len(digits) >= 4 and not is_dialling_code
