"""Secrets in words that no known request comes before, but that the words around them betray."""

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence

from ml.dialogue import Speaker
from ml.redaction.finders.replies import IS
from ml.redaction.finders.worded_values import is_filler, value_at
from ml.redaction.kinds import Kind
from ml.redaction.labels import Label
from ml.redaction.lines import MASKS, Line
from ml.redaction.masking import Finding
from ml.redaction.numbers.words import NUMBER_WORDS
from ml.redaction.phrases import Force
from ml.redaction.sentences import Sentence
from ml.redaction.vocabulary import COMMON, words

_VERIFIES = re.compile(r"that(?: all)? matches|'s a match|you're (?:verified|through security)")
_TYPES = words("in typed typing entered entering tried trying used using put wrote down chose")
_LOGINS = words("user username login")
_RUN_TOGETHER = re.compile(r"\b(?:all one word|all lower ?case|no spaces)\b(?!,? (?:at|dot)\b)")
_DOMAIN = re.compile(r"at \w+(?:(?:,? dot |\.)[a-z]{2,4}){1,2}\W*")


def typed_value(sentence: Sentence, label: Label) -> range:
    """A password with no "is" before it: "I put in X as the password", "my password, X, fails"."""
    line = sentence.line
    if label.kind is not Kind.PASSWORD:
        return range(0)
    if "," in line.gap(label.stop) and line.word(label.first - 1) in {"my", "the"}:
        value = value_at(sentence, label.stop, label.kind, is_reply=True)
        stop = next((at for at in value if at > value.start and "," in line.gap(at)), value.stop)
        is_own = line.word(label.first - 1) == "my" or stop - label.stop > 1
        return range(label.stop, stop if is_own and line.gap(stop).strip() in {",", "."} else 0)
    before = line.words[max(label.first - 4, 0) : label.first]
    follows_login = not _LOGINS.isdisjoint(before[:-1]) and before[-1] not in COMMON | _LOGINS
    if follows_login and line.word(label.stop) not in IS:
        return value_at(sentence, label.stop, label.kind, is_reply=False)  # "User jdoe, password X"
    if line.word(label.first - 2) in {"as", "for"}:
        first = stop = label.first - 2
        while first > max(stop - 6, 0) and line.words[first - 1] not in _TYPES:
            first -= 1
        said = line.words[first:stop]
        if line.word(first - 1) in _TYPES and COMMON.isdisjoint(said[:1] + said[-1:]):
            return range(first, stop)
    return range(0)


def offered_password(before: Sentence, sentence: Sentence) -> Iterator[Finding]:
    """What looks like a password straight after one was named, whatever verb asked for it."""
    line = sentence.line
    is_named = any(a.kind is Kind.PASSWORD and a.force is Force.NAMES for a in before.labels)
    if not is_named or sentence.labels or line.who == Speaker.AGENT:
        return
    first = next((at for at in range(len(line.words)) if not is_filler(line, at)), 0)
    value = value_at(sentence, first, Kind.PASSWORD, is_reply=True)
    said = line.words[value.start : value.stop]
    if not said or not said[0].isalpha() or said[0] in COMMON or said[0] in NUMBER_WORDS:
        return
    has_number = any(word.isdecimal() or word in NUMBER_WORDS for word in said)
    if line.word(first - 1) in IS:
        is_shown = has_number or (line.is_cased and line.is_capitalised(first))
    else:
        is_shown = has_number and value.stop == len(line.words)
    if is_shown:
        yield line.finding(value.start, value.stop, Kind.PASSWORD)


def accepted_answer(sentences: Sequence[Sentence]) -> Iterator[Finding]:
    """The reply in "Who was it?", "Oglethorpe.", "That matches.", whatever was asked."""
    question, reply, verdict = sentences
    if not _VERIFIES.search(verdict.line.lower) or question.labels or not question.is_question:
        return
    line = reply.line
    is_other = not line.who or question.line.who == verdict.line.who != line.who
    first = next((at for at, word in enumerate(line.words) if word not in COMMON), None)
    if is_other and first is not None and not reply.numerals and reply.other_words <= 4:
        yield line.finding(first, len(line.words), Kind.PASSWORD)


def one_word_password(line: Line) -> Iterator[Finding]:
    """What is said in "I've set it to autumn lantern, all one word"."""
    if not (match := _RUN_TOGETHER.search(line.lower)):
        return
    first = stop = bisect_left(line.offsets, (match.start(),))
    while first > max(stop - 6, 0) and line.words[first - 1] not in COMMON:
        first -= 1
    if first < stop and MASKS.keys().isdisjoint(line.words[first:stop]):
        yield line.finding(first, stop, Kind.PASSWORD)


def mailbox_in_parts(earlier: Sequence[Sentence], sentence: Sentence) -> Iterator[Finding]:
    """Both parts of "Big Dave.", "Okay.", "At example dot org."."""
    line = sentence.line
    if not _DOMAIN.fullmatch(line.lower.strip()):
        return
    names = [s for s in earlier if s.line.who == line.who and s.other_words and not s.is_question]
    if names and names[-1].other_words <= 4 and not names[-1].labels:
        name = names[-1].line
        first = next((at for at, word in enumerate(name.words) if word not in COMMON), None)
        if first is not None:
            yield name.finding(first, len(name.words), Kind.EMAIL)
            yield line.finding(0, len(line.words), Kind.EMAIL)
