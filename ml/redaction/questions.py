"""What was last asked for, which says what a number in the reply is."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

from ml.dialogue import Speaker
from ml.redaction.kinds import Kind
from ml.redaction.labels import Label
from ml.redaction.phrases import Force
from ml.redaction.sentences import Sentence
from ml.redaction.vocabulary import REQUESTS, words

# In sentences: how long a question waits for a bare answer, and how long anything stays in mind.
PATIENCE, ATTENTION = 12, 5
_NOT_NUMBERS = {Kind.NAME, Kind.EMAIL, Kind.PASSWORD, Kind.NUMBER}
_ANY_NUMBER = words("number numbers digits")
_ASKS_AMOUNT = words("much many amount year")


@dataclass(slots=True)
class Question:
    """For secrets of some `kinds`, or for something `harmless`, or with neither for nothing."""

    kinds: Sequence[Kind] = ()
    harmless: Force | None = None
    asker: str = ""
    at: int = 0
    answered: bool = False

    def is_forgotten(self, at: int) -> bool:
        if self.harmless:
            return at - self.at > (1 if self.answered else 3)
        return at - self.at > (ATTENTION if self.answered else PATIENCE)


def question_in(sentence: Sentence, at: int, used: Collection[Label]) -> Question | None:
    """What the labels that found no value in their own sentence leave open."""
    line = sentence.line
    if not sentence.labels and _ANY_NUMBER.isdisjoint(line.vocabulary):
        return None
    unused = [label for label in sentence.labels if label not in used]
    named = [
        label.kind
        for label in unused
        # The answer to "your address" is in words; only a postcode or the like is a bare number.
        if label.force is Force.NAMES and line.words[label.stop - 1] not in {"address", "line"}
    ]
    hinted = [label.kind for label in unused if label.force is Force.HINTS]
    kinds = [kind for kind in named if kind not in _NOT_NUMBERS]
    if kinds or (Kind.NUMBER in named and not used):
        return Question(kinds or hinted or [Kind.NUMBER], asker=line.who, at=at)
    if used and not unused:
        return None
    if not (sentence.is_question or not REQUESTS.isdisjoint(line.vocabulary)):
        return None
    # "Which account should I charge?" wants an account, "How much is on the card?" an amount.
    if hinted and _ASKS_AMOUNT.isdisjoint(line.vocabulary):
        is_asked_for = not {"which", "front", "back", "printed"}.isdisjoint(line.words[:8])
        if is_asked_for or not _ANY_NUMBER.isdisjoint(line.vocabulary):
            return Question(hinted, asker=line.who, at=at)
        return None
    if any(label.force is Force.REFERENCE and label.stop - label.first > 1 for label in unused):
        return Question(harmless=Force.REFERENCE, asker=line.who, at=at)
    if any(label.force is Force.AMOUNT for label in unused):
        return Question(harmless=Force.AMOUNT, asker=line.who, at=at)
    return _question_for_any_number(sentence, at)


def _question_for_any_number(sentence: Sentence, at: int) -> Question | None:
    """A number that is asked for in unknown words is more often a secret than not."""
    line = sentence.line
    is_about_order = any(label.force is Force.REFERENCE for label in sentence.labels)
    is_asked_for = any(
        word in _ANY_NUMBER and line.word(n + 1) != "of" for n, word in enumerate(line.words)
    )
    if is_about_order or not is_asked_for or line.who == Speaker.CUSTOMER:
        return None
    return Question([Kind.NUMBER], asker=line.who, at=at)
