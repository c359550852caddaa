"""Numbers that no label names, but that the subject of the talk gives away.

People ask for a card's expiry date, and correct a birthday, in more ways than any list could hold.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from math import inf

from ml.redaction.kinds import Kind
from ml.redaction.numbers.numerals import Form
from ml.redaction.numbers.verdicts import DATE_FORMS, PLACES_IN_TIME, Verdict
from ml.redaction.numbers.words import MONTHS, ORDINAL_WORDS
from ml.redaction.phrases import NOT_CARDS, Force
from ml.redaction.questions import ATTENTION, PATIENCE
from ml.redaction.sentences import Sentence
from ml.redaction.vocabulary import words

_OF_A_CARD = frozenset({Kind.CARD, Kind.EXPIRY, Kind.SECURITY_CODE})
_MONTH_AND_YEAR = re.compile(r"(?:0?[1-9]|1[012])(?:20)?[23]\d")
# A question with one of these is about what happened or what is wanted, not about what is printed.
_OF_EVENTS = NOT_CARDS | words("did was were want like should shall")
_RUN_ON_QUESTION = re.compile(r"\b(?:when|what)(?:'s| is| are| does| do)\b")
_ASKS_WHEN = words("when date year")


@dataclass(slots=True)
class Subjects:
    """The sentences in which a card and a date of birth last came up, and the last question."""

    card_at: float = -inf
    birth_at: float = -inf
    question_at: float = -inf
    question: Sentence | None = None

    def verdict_on(self, sentence: Sentence, verdict: Verdict) -> None:
        if verdict.is_secret or verdict.numeral.is_round:
            return
        is_of_birth = Kind.BIRTH_DATE in verdict.kinds or verdict.at - self.birth_at <= ATTENTION
        if is_of_birth and _is_bare_day(sentence, verdict):
            kind: Kind | None = Kind.BIRTH_DATE
        elif self._follows_card(sentence, verdict) and _is_month_of_year(verdict):
            kind = _read_from_card(verdict)
        else:
            kind = _read_from_card(verdict) if self._answers_about_card(sentence, verdict) else None
        if kind:
            verdict.is_secret, verdict.is_harmless, verdict.kinds = True, False, [kind]

    def note(self, sentence: Sentence, at: int, verdicts: Sequence[Verdict]) -> None:
        secrets = {verdict.kinds[0] for verdict in verdicts if verdict.is_secret and verdict.kinds}
        if not _OF_A_CARD.isdisjoint(secrets | {label.kind for label in sentence.labels}):
            self.card_at = at
        if secrets:
            self.question = None
        if Kind.BIRTH_DATE in secrets:
            self.birth_at = at
        elif any(_is_other_date(verdict) for verdict in verdicts) or _asks_when(sentence):
            self.birth_at = -inf
        is_question = sentence.is_question or _RUN_ON_QUESTION.search(sentence.line.lower)
        if is_question and all(verdict.said == ["one"] for verdict in verdicts):
            self.question, self.question_at = sentence, at

    def _follows_card(self, sentence: Sentence, verdict: Verdict) -> bool:
        """Whether a bare value comes with a card's details, its question having been misheard."""
        is_bare = not sentence.other_words and not verdict.is_harmless
        return is_bare and not self.question and verdict.at - self.card_at <= PATIENCE

    def _answers_about_card(self, sentence: Sentence, verdict: Verdict) -> bool:
        if not self.question or verdict.at - self.card_at > PATIENCE:
            return False
        asked = self.question.line
        topics = {asked.words[a.first] for a in self.question.labels if a.force is Force.AMOUNT}
        return (
            verdict.at - self.question_at <= 3
            and verdict.line.who != (asked.who or None)
            and sentence.other_words <= 2
            and not (verdict.label and verdict.is_harmless)
            and topics <= _ASKS_WHEN
            and _OF_EVENTS.isdisjoint(asked.vocabulary)
        )


def _read_from_card(verdict: Verdict) -> Kind | None:
    numeral, said = verdict.numeral, verdict.said
    if numeral.form is Form.CODE and len(numeral.digits) == 3:
        return None if verdict.is_harmless else Kind.SECURITY_CODE
    if numeral.form in {Form.FIGURE, Form.MASK} or not ORDINAL_WORDS.isdisjoint(said):
        return None
    is_expiry = _MONTH_AND_YEAR.fullmatch(MONTHS.get(said[0], "") + numeral.digits)
    return Kind.EXPIRY if is_expiry else None


def _is_month_of_year(verdict: Verdict) -> bool:
    """Whether it is "August of 28" or "August 2028". "August 28" may be a day."""
    is_year = "of" in verdict.said or len(verdict.numeral.digits) == 4
    return verdict.said[0] in MONTHS and is_year


def _is_bare_day(sentence: Sentence, verdict: Verdict) -> bool:
    """Whether a numeral is a day of the month given by itself.

    It is in "no, the 21st", but not in "on the 21st" or "the first thing".
    """
    numeral, line = verdict.numeral, verdict.line
    if numeral.form is not Form.NAMED_DATE or not MONTHS.keys().isdisjoint(verdict.said):
        return False
    is_date = line.words[numeral.first].isdecimal() or (
        line.word(numeral.first - 1) == "the"
        and (numeral.stop == len(line.words) or sentence.other_words <= 1)
    )
    before = line.words[max(0, numeral.first - 2) : numeral.first]
    is_placed = any(word in PLACES_IN_TIME or word.endswith("day") for word in before)
    return is_date and not is_placed and not verdict.is_harmless


def _is_other_date(verdict: Verdict) -> bool:
    return verdict.numeral.form in DATE_FORMS and len(verdict.said) > 1


def _asks_when(sentence: Sentence) -> bool:
    return sentence.is_question and any(label.force is Force.AMOUNT for label in sentence.labels)
