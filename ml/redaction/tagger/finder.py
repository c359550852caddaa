"""The stretches of words that the tagger takes for secrets."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby

from ml.dialogue import Speaker
from ml.redaction.finders.remarks import is_remark
from ml.redaction.finders.requests import IN_WORDS, is_hint
from ml.redaction.kinds import Kind
from ml.redaction.languages.translation import PLACEHOLDER
from ml.redaction.lines import MASKS, Line
from ml.redaction.masking import Finding
from ml.redaction.numbers.numerals import Form
from ml.redaction.numbers.unexplained import is_recent_date
from ml.redaction.numbers.verdicts import DATE_KINDS
from ml.redaction.phrases import Force
from ml.redaction.sentences import Sentence
from ml.redaction.tagger.features import features_of
from ml.redaction.tagger.network import KINDS, Array, network
from ml.redaction.vocabulary import FILLERS

# Chances of being secret. Every word of a stretch has the first. Its likeliest word needs one of
# the others, by how much else speaks for a secret there.
_POSSIBLE, _PLAUSIBLE, _LIKELY, _SURE, _CERTAIN = 0.15, 0.3, 0.45, 0.7, 0.99
_HEARD_ODDS = 2.5  # What the odds of a secret are multiplied by in recognised speech.
_SHORT_REPLY, _LONGEST_REPLY = 6, 14  # In words.
_NEVER_ALONE = FILLERS - {"one"}
_OWN_NAME = re.compile(r"\byour (?:full )?name(?: and\b|,|\?)")


def find_tagged(sentences: Sequence[Sentence], *, is_heard: bool = False) -> Iterator[Finding]:
    """What a recogniser has heard needs less evidence, since it may have garbled the request."""
    if not (described := list(features_of(sentences))):
        return
    chances, done = network().chances(described)[:, 1:], 0
    if is_heard:
        odds = 1 + (_HEARD_ODDS - 1) * chances.sum(axis=1, keepdims=True)
        chances = chances * _HEARD_ODDS / odds
    for at, sentence in enumerate(sentences):
        own = chances[done : done + len(sentence.line.words)]
        done += len(own)
        if len(own) and own.sum(axis=1).max() >= _PLAUSIBLE:
            yield from _stretches(sentence, own, sentences[at - 1] if at else None)


def _stretches(sentence: Sentence, chances: Array, before: Sentence | None) -> Iterator[Finding]:
    line, secret = sentence.line, chances.sum(axis=1)

    def is_possible(at: int) -> bool:
        is_masked = line.words[at] in MASKS or line.words[at] == PLACEHOLDER
        return bool(secret[at] >= _POSSIBLE) and not is_masked

    for possible, run in groupby(range(len(line.words)), is_possible):
        if not possible:
            continue
        places = list(run)
        first, stop = places[0], places[-1] + 1
        kind: Kind = KINDS[chances[first:stop].sum(axis=0).argmax()]
        needed = _chance_needed(sentence, first, stop, kind, before)
        if secret[first:stop].max() >= needed and _could_be(sentence, first, stop, kind):
            yield line.finding(*line.whole_words(first, stop), kind)


def _chance_needed(
    sentence: Sentence, first: int, stop: int, kind: Kind, before: Sentence | None
) -> float:
    line = sentence.line
    # With a placeholder, another system has taken the line's secrets out.
    if PLACEHOLDER in line.vocabulary or _is_explained(sentence, first, kind, before):
        return _CERTAIN
    if kind is Kind.PASSWORD and before and _is_everyday(line, first, stop, before):
        return _CERTAIN
    if kind in IN_WORDS and line.word(stop) == kind.mask and line.gap(stop) == " ":
        return _PLAUSIBLE  # The rules may have found only its end.
    is_reply = before and before.is_question and line.who != (before.line.who or None)
    return _LIKELY if is_reply and len(line.words) <= _SHORT_REPLY else _SURE


def _is_everyday(line: Line, first: int, stop: int, before: Sentence) -> bool:
    """Whether it is the caller's own name, or a word that the question offered."""
    is_greeting = first == len(line.words) - 1 and "," in line.gap(first) and first > 1
    if is_greeting and line.who == Speaker.AGENT:  # "Take good care, Erin."
        return True
    asked, kinds = before.line, {label.kind for label in before.labels}
    if not before.is_question or Kind.PASSWORD in kinds:
        return False
    is_name = first == 0 and bool(_OWN_NAME.search(asked.lower))
    offered = set(asked.text.replace(",", " ").replace("?", " ").split()) if asked.is_cased else ()
    return is_name or all(word.isalpha() and word in offered for word in line.words[first:stop])


def _is_explained(sentence: Sentence, first: int, kind: Kind, before: Sentence | None) -> bool:
    """Whether a stretch is a label or a hint, or a numeral that the rules find harmless."""
    line = sentence.line
    for label in sentence.labels:
        if label.first <= first < (len(line.words) if is_hint(line, label) else label.stop):
            return True
    if any(n.first <= first < n.stop and is_recent_date(line, n) for n in sentence.numerals):
        return True
    labels = [label for label in sentence.labels if 0 <= first - label.stop <= 2]
    if not sentence.labels and before and before.is_question:
        # "Can you check the date?" may mean a card's.
        is_vague = kind in DATE_KINDS and "the date" in before.line.lower
        labels = [] if is_vague else before.labels
    forces = {label.force for label in labels}
    return bool(sentence.numerals and forces) and forces <= {Force.AMOUNT, Force.REFERENCE}


def _could_be(sentence: Sentence, first: int, stop: int, kind: Kind) -> bool:
    """A check on the tagger, which can be sure and wrong in text unlike any that it has seen."""
    line = sentence.line
    if _NEVER_ALONE.issuperset(line.words[first:stop]) or is_remark(line, first, stop):
        return False
    forms = {n.form for n in sentence.numerals if n.first < stop and first < n.stop}
    is_priced = any(label.force is Force.AMOUNT for label in sentence.labels)
    if kind is Kind.ADDRESS and is_priced and line.who == Speaker.AGENT:
        return False
    if forms:
        return forms != {Form.QUANTITY} or kind is Kind.PASSWORD
    is_short = len(line.words) <= _LONGEST_REPLY
    if kind is Kind.ADDRESS:  # An agent names many places, and a home has a number.
        return is_short and line.who != Speaker.AGENT
    return is_short or kind in IN_WORDS
