"""The stretches of words that the tagger takes for secrets."""

from collections.abc import Iterator, Sequence
from itertools import groupby

from ml.dialogue import Speaker
from ml.redaction.finders.requests import IN_WORDS, is_hint
from ml.redaction.kinds import Kind
from ml.redaction.languages.translation import PLACEHOLDER
from ml.redaction.lines import MASKS
from ml.redaction.masking import Finding
from ml.redaction.numbers.numerals import Form
from ml.redaction.numbers.unexplained import SHORT_DATE, is_recent_date
from ml.redaction.phrases import Force
from ml.redaction.sentences import Sentence
from ml.redaction.tagger.features import features_of
from ml.redaction.tagger.network import KINDS, Array, network
from ml.redaction.vocabulary import FILLERS

# The chances of being secret: of each word in a stretch, of its likeliest word, and of that word if
# the rules take the stretch for an amount or an order's number.
_POSSIBLE, _SURE, _CERTAIN = 0.15, 0.7, 0.99
_LONGEST_REPLY = 14  # In words.
_NEVER_ALONE = FILLERS - {"one"}


def find_tagged(sentences: Sequence[Sentence]) -> Iterator[Finding]:
    if not (described := list(features_of(sentences))):
        return
    chances, done = network().chances(described)[:, 1:], 0
    for at, sentence in enumerate(sentences):
        own = chances[done : done + len(sentence.line.words)]
        done += len(own)
        if len(own) and own.sum(axis=1).max() >= _SURE:
            yield from _stretches(sentence, own, sentences[at - 1] if at else None)


def _stretches(sentence: Sentence, chances: Array, before: Sentence | None) -> Iterator[Finding]:
    line, secret = sentence.line, chances.sum(axis=1)

    def is_possible(at: int) -> bool:
        is_masked = line.words[at] in MASKS or line.words[at] == PLACEHOLDER
        return bool(secret[at] >= _POSSIBLE) and not is_masked

    for possible, run in groupby(range(len(line.words)), is_possible):
        places = list(run)
        first, stop = places[0], places[-1] + 1
        needed = _CERTAIN if _is_explained(sentence, first, before) else _SURE
        if possible and secret[first:stop].max() >= needed:
            kind: Kind = KINDS[chances[first:stop].sum(axis=0).argmax()]
            if _could_be(sentence, first, stop, kind):
                yield line.finding(*line.whole_words(first, stop), kind)


def _is_explained(sentence: Sentence, first: int, before: Sentence | None) -> bool:
    """Whether a stretch is a label or a hint, or a numeral that the rules find harmless."""
    line = sentence.line
    for label in sentence.labels:
        if label.first <= first < (len(line.words) if is_hint(line, label) else label.stop):
            return True
    numerals = (n for n in sentence.numerals if n.first <= first < n.stop)
    if any(is_recent_date(line, n) or SHORT_DATE.fullmatch(n.digits) for n in numerals):
        return True
    labels = [label for label in sentence.labels if 0 <= first - label.stop <= 2]
    if not sentence.labels and before and before.is_question:
        labels = before.labels
    forces = {label.force for label in labels}
    return bool(sentence.numerals and forces) and forces <= {Force.AMOUNT, Force.REFERENCE}


def _could_be(sentence: Sentence, first: int, stop: int, kind: Kind) -> bool:
    """A check on the tagger, which can be sure and wrong in text unlike any that it has seen."""
    line = sentence.line
    if _NEVER_ALONE.issuperset(line.words[first:stop]):
        return False
    forms = {n.form for n in sentence.numerals if n.first < stop and first < n.stop}
    if forms:
        return forms != {Form.QUANTITY} or kind is Kind.PASSWORD
    is_short = len(line.words) <= _LONGEST_REPLY
    if kind is Kind.ADDRESS:  # An agent names many places, and a home has a number.
        return is_short and line.who != Speaker.AGENT
    return is_short or kind in IN_WORDS
