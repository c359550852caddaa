"""Whether a sentence asks for a secret in words, tells someone to type one, or only mentions it."""

import re
from collections.abc import Sequence

from ml.dialogue import Speaker
from ml.redaction.kinds import Kind
from ml.redaction.labels import Label
from ml.redaction.lines import Line
from ml.redaction.sentences import Sentence
from ml.redaction.vocabulary import REQUESTS, words

IN_WORDS = frozenset({Kind.PASSWORD, Kind.EMAIL, Kind.ADDRESS})
ASKS_AGAIN = words("spell spelled repeat again pardon")
CHANGES = words("set reset change changed update")
_NOT_ASKING = CHANGES - {"set"} | words("resetting forgot forgotten forget link")
_WARNS = words("never wont shouldnt")
_LONGEST_LIST = 8  # In labels.
_STATES = words("is isnt was wasnt are arent will wont does doesnt must should keeps says")
_TYPING = words("enter type choose")
_RECALLS = words("recall remember know have what whats")
_OF_A_DIALOGUE = words("i ill id me we your please")
_CHECKING = words("security verify verification")
_ASKS_FOR_A_NAME = words("what whats which where who")
# What an agent asks about in the course of business: "your best time", "your first order".
_OF_SERVICE = (
    r"(?:name|line|choice|question|way|time|day|date|option|method|guess|offer|price|impression"
    r"|experience|order|purchase|payment|bill|invoice|call|contact|visit|appointment|available"
    r"|store|branch|location|product|feature|plan|issue|problem)s?\b"
)
_LIFE = re.compile(
    rf"\byour (?:(?:favou?rite|first|best|oldest) (?!{_OF_SERVICE})\w+|childhood|hometown|honeymoon"
    r"|(?:eldest|youngest|maternal|paternal) \w+|(?:\w+ ){0,2}(?:born|meet|nickname)"
    r"|(?:mother|mum|mom)s? (?:\w+ ){0,3}(?:before|married)"
    r"|(?:primary|elementary|high) school|(?:pet|dog|cat)s? (?:name|called))\b"
    r"|\byou (?:grow up|grew up|g[eo]t married|go to (?:\w+ )?school|meet your)\b"
    r"|\bschool did you\b"
)
_LETTERS_OF = re.compile(r"(?:st|nd|rd|th) (?:letter|character)s? (?:only )?(?:of|from) your\b")
_OF_THE_PAST = words("did was were favorite favourite")


def is_request(sentence: Sentence, label: Label) -> bool:
    line = sentence.line
    before = line.words[max(0, label.first - 9) : label.first]
    if is_hint(line, label):
        return True
    if line.words[label.first] in {"who", "whom", "whos", "where", "what", "which"}:
        return True
    # The address that a customer asks for is a shop's. "Your" still counts: roles can be swapped.
    is_asking = sentence.is_question and line.words[:2] != ["i", "can"]
    if _is_customers(sentence) and not (label.kind is Kind.PASSWORD and is_asking):
        return False
    if line.words[label.stop :] == ["what", "is", "it"]:
        return True
    if _is_warned_of(sentence, label):
        return False
    if not _NOT_ASKING.isdisjoint(before[-3:]) or "my" in before[-2:]:
        return False
    if line.word(label.stop) in {"reset", "link", "has", "forgotten"}:
        return False
    if line.words[label.stop - 1] in {"email", "mail"} and not _is_about_a_mailbox(
        sentence, before
    ):
        return False
    # "It says the password is wrong."
    is_statement = line.word(label.stop) in _STATES and label.stop + 1 < len(line.words)
    if is_statement and not sentence.is_question:
        return False
    # "And the password?" asks as much as "Can you tell me your password" does.
    is_follow_up = line.words[:2] in (["and", "the"], ["and", "your"]) and label.first <= 4
    is_elliptical = is_follow_up or sentence.other_words <= label.stop - label.first + 1
    return is_elliptical or asks_for_letters(line) or not REQUESTS.isdisjoint(before)


def asks_for_letters(line: Line) -> bool:
    """Whether it is like "the second and fifth letters of your memorable word"."""
    return bool(_LETTERS_OF.search(line.lower))


def is_advice(sentence: Sentence, following: Sequence[Sentence]) -> bool:
    """Whether it is like a note's "Ask for the password first", and its writer goes on."""
    line = sentence.line
    is_addressed = sentence.is_question or not _OF_A_DIALOGUE.isdisjoint(line.vocabulary)
    goes_on = any(other.line.utterance == line.utterance for other in following)
    return goes_on and not line.who and not is_addressed and sentence.other_words > 3


def is_hint(line: Line, label: Label) -> bool:
    """Whether what follows a label is the reminder of a secret, and not the secret."""
    return line.words[label.stop - 1] in {"hint", "clue"}


def is_instruction(sentence: Sentence) -> bool:
    """Whether a request may well be met without a word: "Then enter the network password"."""
    said = sentence.line.vocabulary
    return not _TYPING.isdisjoint(said) and said.isdisjoint({"say", "tell", "what", "whats"})


def asks_without_naming(before: Sentence, sentence: Sentence) -> bool:
    """Whether a sentence asks for a password or a security answer without naming it.

    It may ask for "it" just after a password came up, or about the caller's past.
    """
    line, earlier = sentence.line, before.line
    if _asks_about_their_life(sentence):
        return True
    if sentence.labels or not sentence.is_question or line.who != earlier.who:
        return False
    asks_for_it = line.words[-1:] == ["it"] and not _RECALLS.isdisjoint(line.vocabulary)
    if asks_for_it or line.words[-1:] == ["another"] or line.words[-2:] == ["another", "one"]:
        return any(label.kind is Kind.PASSWORD for label in before.labels)
    return all(
        not cues.isdisjoint(said)
        for cues, said in (
            (_CHECKING, line.words + earlier.words),
            (_ASKS_FOR_A_NAME, line.words),
            (_OF_THE_PAST, line.words),
        )
    )


def _asks_about_their_life(sentence: Sentence) -> bool:
    """Whether it asks what only a security question would: "Where did your parents meet?"."""
    line = sentence.line
    if _ASKS_FOR_A_NAME.isdisjoint(line.vocabulary) or not _LIFE.search(" ".join(line.words)):
        return False
    is_business = any(label.kind not in {Kind.NAME, Kind.PASSWORD} for label in sentence.labels)
    return not is_business and not _is_customers(sentence)


def _is_warned_of(sentence: Sentence, label: Label) -> bool:
    """Whether it is like either label in "We will never ask for your PIN or password"."""
    said, first = sentence.line.words, label.first
    for other in reversed(sentence.labels[:_LONGEST_LIST]):
        if other.stop <= first and said[other.stop : first] in ([], ["or"], ["or", "your"]):
            first = other.first
    return not _WARNS.isdisjoint(said[max(0, first - 5) : first])


def _is_about_a_mailbox(sentence: Sentence, before: Sequence[str]) -> bool:
    """Whether "email" means an address. In "I'll send you an email" it means a message."""
    if not {"your", "what", "which"}.isdisjoint(before[-2:]) or sentence.other_words <= 1:
        return True
    is_sent = not {"send", "sent"}.isdisjoint(before) or before[-1:] in (["by"], ["via"], ["per"])
    is_sent = is_sent or (
        "send" in sentence.line.vocabulary and "to" not in sentence.line.vocabulary
    )
    return not is_sent and (sentence.is_question or "and" in before[-2:] or "the" in before[-1:])


def _is_customers(sentence: Sentence) -> bool:
    return sentence.line.who == Speaker.CUSTOMER and "your" not in sentence.line.vocabulary
