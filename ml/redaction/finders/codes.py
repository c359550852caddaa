"""Secrets that are neither plain numbers nor words: those with letters, or in an unknown tongue."""

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from operator import attrgetter

from ml.dialogue import Speaker
from ml.redaction.finders.remarks import is_remark
from ml.redaction.finders.requests import (
    ASKS_AGAIN,
    IN_WORDS,
    asks_for_letters,
    is_instruction,
    is_request,
)
from ml.redaction.finders.spelling import CASES, Spelling, find_spellings
from ml.redaction.kinds import Kind
from ml.redaction.labels import Label
from ml.redaction.languages.translation import PLACEHOLDER
from ml.redaction.lines import MASKS
from ml.redaction.masking import Finding
from ml.redaction.numbers.words import MONTHS, NUMBER_WORDS, ORDINALS
from ml.redaction.phrases import LABEL_WORDS, Force
from ml.redaction.questions import ATTENTION, PATIENCE, Question, question_in
from ml.redaction.sentences import Sentence
from ml.redaction.vocabulary import COMMON, FILLERS, HESITATIONS, REQUESTS, SPELLING, UNITS, words

_ALL_DIGITS = frozenset({Kind.CARD, Kind.EXPIRY, Kind.PHONE, Kind.BIRTH_DATE})
# Beside the others, "Mike" or "USA" is more likely a word.
_ANY_LETTERS = frozenset({Kind.ACCOUNT, Kind.SOCIAL_SECURITY, Kind.NUMBER, Kind.SECURITY_CODE})
_NO_SECRET = frozenset({Kind.KEYPAD, Kind.OTHER})
_ASKS_FOR_PARTS = words("letter letters character characters")
_NAMES_OF_LETTERS = words("be bee see sea dee gee eye jay kay oh pea cue queue are tea tee you why")
_BETWEEN_LETTERS = HESITATIONS | words("and then its")
_SHORT_FOR_A_WORD = words("k n r s u x y N Y")  # In a chat: "okay", "no", "you".
_ENGLISH = COMMON.union(UNITS, LABEL_WORDS, NUMBER_WORDS, MONTHS, ORDINALS, SPELLING)
# In words: how far a label reaches.
_REACH = 10


@dataclass(slots=True)
class _Subject(Question):
    """The secret that was last asked for or given."""

    wants_parts: bool = False
    # Whether a reply that cannot be read is taken for it.
    takes_anything: bool = False

    @property
    def kind(self) -> Kind | None:
        """The kind that letters would be part of. A spelled name is the last guess."""
        return min(self.kinds, key=lambda k: (k in _ALL_DIGITS, k is Kind.NAME), default=None)


def find_codes(sentences: Sequence[Sentence], *, names: bool) -> Iterator[Finding]:
    subject = _Subject()
    for at, sentence in enumerate(sentences):
        line = sentence.line
        if at - subject.at > (ATTENTION if subject.answered or subject.harmless else PATIENCE):
            subject = _Subject(at=at)
        given = [MASKS[word] for word in line.words if word in MASKS]
        for spelling in find_spellings(sentence):
            kind = _kind_of(spelling, sentence, subject, sentences[at + 1 : at + 2])
            if not kind and names and spelling.named >= 3 and not spelling.digits:
                kind = Kind.NAME
            if kind and (names or kind is not Kind.NAME):
                given.append(kind)
                yield line.finding(spelling.first, spelling.stop, kind)
        is_whole = _names_letters(sentence, subject) or _is_unreadable_answer(sentence, subject, at)
        if is_whole and subject.kind and not given:
            yield line.finding(0, len(line.words), subject.kind)
            subject.at, subject.answered = at, True
        else:
            subject = _subject_after(sentence, at, subject, given)


def _kind_of(
    spelling: Spelling, sentence: Sentence, subject: _Subject, following: Sequence[Sentence]
) -> Kind | None:
    """The secret that some letters are part of, if any is."""
    line, label = sentence.line, _label_of(spelling, sentence)
    said = line.words[spelling.first : spelling.stop]
    if said.count("x") == spelling.letters and spelling.digits and not label:
        return None  # "160 x 200"
    if spelling.mask:
        is_part = spelling.named > (spelling.mask in _ALL_DIGITS) or spelling.mask in _ANY_LETTERS
        return spelling.mask if is_part else None
    if (label and label.force in {Force.AMOUNT, Force.REFERENCE}) or (
        not label and subject.harmless
    ):
        return None
    is_all = len(line.words) - len(said) <= _REACH and FILLERS.issuperset(
        line.words[: spelling.first] + line.words[spelling.stop :]
    )
    has_case = not CASES.isdisjoint(said)
    is_dictated = spelling.named >= 3 or (spelling.named > 0 and spelling.size >= 4)
    is_dictated = is_dictated or (has_case and spelling.size > 1)
    is_mixed = spelling.digits >= 2 and spelling.size >= 5
    if label and label.kind is not Kind.NUMBER:
        is_beside = FILLERS.issuperset(line.words[label.stop : spelling.first])
        is_short_value = is_beside and label.stop <= spelling.first and spelling.named > 1
        is_named = label.force is Force.NAMES or is_beside
        if is_named and (is_dictated or is_mixed or is_short_value):
            return label.kind
    if subject.kind and _answers(spelling, sentence, subject, is_all, is_dictated, is_mixed):
        return subject.kind
    if spelling.named and spelling.stop == len(line.words) and following:
        # "He wrote down B as in boy." "L, U, J, 4, 2."
        kind = MASKS.get(following[0].line.word(0))
        is_explained = len(said) > 1
        if is_explained and kind in {*_ANY_LETTERS, Kind.PASSWORD, Kind.EMAIL}:
            return kind
    if has_case and spelling.size >= 3:
        return Kind.PASSWORD
    is_said_singly = len(said) >= 5 and spelling.letters >= 2
    is_reply = is_all and line.who != Speaker.AGENT and spelling.digits >= 4 and spelling.size >= 6
    return Kind.NUMBER if is_reply or (is_mixed and is_said_singly) else None


def _answers(
    spelling: Spelling,
    sentence: Sentence,
    subject: _Subject,
    is_all: bool,
    is_dictated: bool,
    is_mixed: bool,
) -> bool:
    is_alone = spelling.stop - spelling.first == 1 and not subject.wants_parts
    if is_alone and sentence.line.written(spelling.first) in _SHORT_FOR_A_WORD:
        return False
    if subject.kind in _ALL_DIGITS:
        return is_all and is_mixed
    if spelling.named and (is_all or is_dictated or subject.wants_parts):
        return True
    is_awaited = not subject.answered and sentence.line.who != (subject.asker or None)
    if is_all:
        is_one_word = spelling.size == 1 or spelling.stop - spelling.first == 1
        is_bare = is_awaited and (spelling.digits > 0 or len(sentence.line.words) <= 3)
        return not is_one_word or (is_bare and subject.kind in {*_ANY_LETTERS, Kind.PASSWORD})
    return is_awaited and is_mixed


def _label_of(spelling: Spelling, sentence: Sentence) -> Label | None:
    at = bisect_left(sentence.labels, spelling.first, key=attrgetter("first"))
    near = sentence.labels[max(at - 3, 0) : at + 3]
    before = [a for a in near if 0 <= spelling.first - a.stop <= _REACH]
    after = [a for a in near if 0 <= a.first - spelling.stop <= 3]
    before = [a for a in before if a.force is not Force.AMOUNT or spelling.first - a.stop <= 3]
    return before[-1] if before else next((a for a in after if a.force is Force.NAMES), None)


def _is_unreadable_answer(sentence: Sentence, subject: _Subject, at: int) -> bool:
    """Whether the direct reply to a request is in no language that the rules can read."""
    line = sentence.line
    is_awaited = at - subject.at <= 2 and subject.takes_anything
    if not is_awaited or line.who == (subject.asker or None) or subject.kind is Kind.NAME:
        return False
    unknown = [n for n, word in enumerate(line.words) if word not in _ENGLISH and word.isalpha()]
    if sentence.labels or re.search(r"[?@\d]", line.text) or len(unknown) < 0.8 * len(line.words):
        return False
    if is_remark(line, 0, len(line.words)):
        return False
    # Some scripts have no spaces, and none of those has capitals.
    caseless = sum(letter.isalpha() and letter.upper() == letter for letter in line.lower)
    return caseless >= 3 or (len(unknown) >= 3 and not all(map(line.is_capitalised, unknown)))


def _names_letters(sentence: Sentence, subject: _Subject) -> bool:
    """Whether the letters that were asked for are written as words: "Are and you"."""
    line = sentence.line
    is_reply = subject.wants_parts and line.who != (subject.asker or None) and "?" not in line.text
    said = line.vocabulary - _BETWEEN_LETTERS
    return is_reply and bool(said) and said <= _NAMES_OF_LETTERS


def _subject_after(
    sentence: Sentence, at: int, subject: _Subject, given: Sequence[Kind]
) -> _Subject:
    line = sentence.line
    secrets = [kind for kind in given if kind not in _NO_SECRET]
    if PLACEHOLDER in line.vocabulary and line.who != subject.asker:
        return _Subject(at=at)
    if given:
        kinds = secrets[-1:] or subject.kinds
        return _Subject(kinds, None, subject.asker, at, True, subject.wants_parts)
    is_asking = sentence.is_question or not REQUESTS.isdisjoint(line.vocabulary)
    named = [
        label.kind
        for label in sentence.labels
        if label.force is Force.NAMES
        and (label.kind not in IN_WORDS or is_request(sentence, label))
    ]
    if named and (is_asking or asks_for_letters(line) or sentence.other_words <= 3):
        wants_parts = Kind.PASSWORD in named and not _ASKS_FOR_PARTS.isdisjoint(line.vocabulary)
        return _Subject(named, None, line.who, at, False, wants_parts, not is_instruction(sentence))
    if is_asking and not named and (hinted := question_in(sentence, at, ())) and hinted.kinds:
        return _Subject(hinted.kinds, asker=line.who, at=at)
    if is_asking and any(label.force is Force.REFERENCE for label in sentence.labels):
        return _Subject(harmless=Force.REFERENCE, at=at)
    is_new_question = sentence.is_question and sentence.other_words > 1
    is_over = subject.answered or line.who == subject.asker
    if is_over and is_new_question and ASKS_AGAIN.isdisjoint(line.vocabulary):
        return _Subject(at=at)
    return subject
