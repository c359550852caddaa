"""A year or an amount that comes after a secret, and is no part of it.

Callers prove who they are first, and then give the details of their case.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from math import inf

from ml.redaction.kinds import Kind
from ml.redaction.numbers.numerals import Form
from ml.redaction.numbers.verdicts import Verdict
from ml.redaction.questions import Question
from ml.redaction.sentences import Sentence

_YEAR = re.compile(r"199\d|20[0-3]\d")
_AMOUNT = re.compile(r"[1-9]\d?[05]")
_SHORT_KINDS = frozenset({Kind.NUMBER, Kind.SOCIAL_SECURITY, Kind.PIN})
# Of social security, phone and card numbers.
_COMPLETE_LENGTHS = (9, 10, 15, 16)


@dataclass(slots=True)
class Asides:
    """Whether a secret was given, and the sentences that last held a question and other words."""

    has_secret: bool = False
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
        is_reply = verdict.at - self.question_at <= 3 and verdict.line.who != (self.asker or None)
        return self.has_secret and not is_reply and not (number and self._is_going_on(number))

    def note(self, sentence: Sentence, at: int, verdicts: Sequence[Verdict]) -> None:
        self.has_secret |= any(verdict.is_secret for verdict in verdicts)
        if sentence.is_question:
            self.question_at, self.asker = at, sentence.line.who
        if sentence.other_words:
            self.words_at = at

    def _is_going_on(self, number: Sequence[Verdict]) -> bool:
        last = number[-1]
        is_long = sum(len(group.numeral.digits) for group in number) in {8, 12}
        is_unbroken = self.words_at < last.at or (last.is_secret and self.words_at == last.at)
        return is_long or is_unbroken


def ends_in_an_amount(number: Sequence[Verdict]) -> bool:
    """Whether codes that nobody asked for are followed by a small, round sum on the next line."""
    *codes, last = number
    if not codes or last.kinds or last.is_secret or last.line is codes[-1].line:
        return False
    size = sum(len(group.numeral.digits) for group in number)
    is_amount = bool(_AMOUNT.fullmatch(" ".join(last.said)))
    return is_amount and size not in _COMPLETE_LENGTHS and all(map(_is_whole, codes))


def _is_whole(group: Verdict) -> bool:
    if group.numeral.form is Form.MASK:
        return _SHORT_KINDS.issuperset(group.kinds)
    digits = group.numeral.digits
    return group.is_secret and len(digits) >= 4 and not digits.startswith("0")
