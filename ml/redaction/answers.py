"""Secrets in words, known only from the label or the question that introduces them."""

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass

from ml.dialogue import Speaker
from ml.redaction.kinds import Kind
from ml.redaction.labels import Label
from ml.redaction.lines import Line
from ml.redaction.masking import Finding
from ml.redaction.phrases import Force
from ml.redaction.questions import ATTENTION
from ml.redaction.sentences import Sentence
from ml.redaction.vocabulary import COMMON, FILLERS, HESITATIONS, REQUESTS, words
from ml.redaction.worded_values import LONGEST, is_filler, is_spelled, value_at

_IS = words("is its was be es est ist")
_INTRODUCES = _IS | words("thats try used chose picked spelled spelt")
_BEFORE_VALUE = _INTRODUCES | HESITATIONS | words("to as just now still actually the word set no")
_WRITTEN_ON = words("sticker label router modem back note paper letter card here it")
_CHANGES = words("set reset change changed update")
_NOT_ASKING = _CHANGES - {"set"} | words("resetting forgot forgotten forget link never wont")
_ASKS_AGAIN = words("spell spelled repeat again pardon")
_RECALLS = words("recall remember know have what whats")
_CHECKING = words("security verify verification")
_ASKS_FOR_A_NAME = words("what whats which where who")
_OF_THE_PAST = words("did was were favorite favourite")
_LETTERS_AND_DIGITS = re.compile(
    r"(?<!\S)(?=\S{0,40}\d)(?=\S{0,40}[^\W\d_]{4})[^\s\[\]-]{5,40}\b(?!-)"
)
_PATIENCE = 8  # How many sentences a question waits for its answer.


@dataclass(slots=True)
class _Topic:
    kinds: Sequence[Kind]
    asker: str
    at: int
    answered: bool = False


def find_answers(sentences: Sequence[Sentence], kinds: Collection[Kind]) -> Iterator[Finding]:
    topic: _Topic | None = None
    for at, sentence in enumerate(sentences):
        line = sentence.line
        if topic and at - topic.at > (ATTENTION if topic.answered else _PATIENCE):
            topic = None
        labels = [a for a in sentence.labels if a.force is Force.NAMES and a.kind in kinds]
        asked, is_introduced = [], False
        for label in labels:
            start = _after_label(line, label)
            if start is not None and (
                value := value_at(sentence, start, label.kind, is_reply=False)
            ):
                yield line.finding(value.start, value.stop, label.kind)
                topic, is_introduced = _Topic([label.kind], "", at, answered=True), True
            elif start == len(line.words):  # "My password is" ... "Bluebird."
                topic, is_introduced = _Topic([label.kind], "", at), True
            elif _is_request(sentence, label):
                asked.append(label.kind)

        if _asks_without_naming(sentences[max(at - 1, 0)], sentence):
            asked.append(Kind.PASSWORD)
        awaited = topic.kinds if topic and not topic.answered else ()
        if Kind.PASSWORD in (*awaited, *(label.kind for label in labels)):
            for match in _LETTERS_AND_DIGITS.finditer(line.lower):
                yield line.finding_at(*match.span(), Kind.PASSWORD)
        if asked:
            topic = _Topic(list(dict.fromkeys(asked)), line.who, at)
        elif topic and not is_introduced:
            found = list(_replies(sentence, topic))
            yield from found
            if found:
                if not _is_by_asker(line, topic):
                    topic.answered, topic.at = True, at
            elif not _ASKS_AGAIN.isdisjoint(line.vocabulary):
                topic.answered = False
            elif _moves_on(sentence, topic):
                topic = None


def _after_label(line: Line, label: Label) -> int | None:
    """Where the value would start in "my password for the app is, um, Bluebird"."""
    start = _after_verb(line, label)
    if start is not None:
        for _ in range(4):
            start += line.word(start) in _BEFORE_VALUE
    return start


def _after_verb(line: Line, label: Label) -> int | None:
    last, following = line.words[label.stop - 1], line.words[label.stop : label.stop + 6]
    is_contracted = "'" in line.lower[slice(*line.offsets[label.stop - 1])]  # "My name's Kim"
    if last in {"at", "on", "to"} or is_contracted or line.gap(label.stop).strip() in {":", "="}:
        return label.stop
    if any(map(str.isdecimal, following[:2])) and following[0] not in COMMON:
        return label.stop
    for at, word in enumerate(following, label.stop):
        is_change = word == "to" and not _CHANGES.isdisjoint(
            line.words[max(0, label.first - 4) : at]
        )
        is_read_out = word == "says" and line.word(at - 1) in _WRITTEN_ON
        is_quoted = word == "as" and label.kind is not Kind.PASSWORD
        if word in _IS or is_change or is_read_out or is_quoted:
            return at + 1
        if word in {"and", "but", "because", "so", "if", "when"}:
            break
    return None


def _is_request(sentence: Sentence, label: Label) -> bool:
    line = sentence.line
    before = line.words[max(0, label.first - 9) : label.first]
    if line.words[label.first] in {"who", "whom", "whos", "where", "what", "which"}:
        return True
    # The address that a customer asks for is a shop's. "Your" still counts: roles can be swapped.
    if line.who == Speaker.CUSTOMER and label.kind is not Kind.PASSWORD and "your" not in before:
        return False
    if not _NOT_ASKING.isdisjoint(before[-3:]) or "my" in before[-2:]:
        return False
    if line.word(label.stop) in {"reset", "link", "has"}:
        return False
    if label.kind is Kind.EMAIL and before[-2:] == ["you", "an"]:  # "I'll send you an email."
        return False
    # "And the password?" asks as much as "Can you tell me your password" does.
    is_elliptical = sentence.other_words <= label.stop - label.first + 1
    return is_elliptical or not REQUESTS.isdisjoint(before)


def _asks_without_naming(before: Sentence, sentence: Sentence) -> bool:
    """Whether a sentence asks for a password or a security answer without naming it.

    It may ask for "it" just after a password came up, or about the caller's past, "for security".
    """
    line, earlier = sentence.line, before.line
    if sentence.labels or not sentence.is_question or line.who != earlier.who:
        return False
    if line.words[-1:] == ["it"] and not _RECALLS.isdisjoint(line.vocabulary):
        return any(label.kind is Kind.PASSWORD for label in before.labels)
    return all(
        not cues.isdisjoint(said)
        for cues, said in (
            (_CHECKING, line.words + earlier.words),
            (_ASKS_FOR_A_NAME, line.words),
            (_OF_THE_PAST, line.words),
        )
    )


def _replies(sentence: Sentence, topic: _Topic) -> Iterator[Finding]:
    line = sentence.line
    if (sentence.is_question and sentence.labels) or line.words[-2:] == ["a", "pen"]:
        return
    opening = next((at for at in range(len(line.words)) if not is_filler(line, at)), 0)
    introduced = {at for at in range(min(len(line.words), LONGEST)) if _is_introduced(line, at)}
    if Kind.PASSWORD in topic.kinds and not topic.answered and not sentence.is_question:
        introduced |= {at for at in range(1, min(len(line.words), LONGEST)) if _is_proper(line, at)}
    done = 0
    for start in sorted({opening, *introduced}):
        for kind in topic.kinds if start >= done else ():
            if not (value := value_at(sentence, start, kind, is_reply=True)):
                continue
            is_all = FILLERS.issuperset(line.words[:start] + line.words[value.stop :])
            if _is_by_asker(line, topic):
                is_secret = is_spelled(line.words[start : value.stop])
            elif topic.answered:
                is_more = is_all and _adds_to_answer(sentence, value, kind)
                is_secret = is_more or is_spelled(line.words[start : value.stop])
            else:
                is_secret = is_all or start in introduced or _stands_alone(line, value, kind)
            if is_secret:
                yield line.finding(start, value.stop, kind)
                done = value.stop
                break


def _is_by_asker(line: Line, topic: _Topic) -> bool:
    return bool(line.who) and line.who == topic.asker


def _is_introduced(line: Line, at: int) -> bool:
    before = line.word(at - 1)
    is_guess = before == "or" or (before == "it" and line.word(at - 2) in _IS)
    is_afterthought = 0 < at == len(line.words) - 1 and "," in line.gap(at)  # "My dog, Biscuit."
    return before in _INTRODUCES or is_guess or (is_afterthought and line.is_capitalised(at))


def _is_proper(line: Line, at: int) -> bool:
    """Whether a word is written as a proper name.

    A name is the answer wherever it stands: "She was a Novak before she married".
    """
    is_word = len(line.words[at]) > 2 and line.words[at] not in COMMON and not line.is_attached(at)
    return is_word and line.is_cased and line.is_capitalised(at)


def _stands_alone(line: Line, value: range, kind: Kind) -> bool:
    """Whether a value is an answer by itself, unlike "Tickets" in "Tickets are in the post"."""
    if kind is Kind.ADDRESS:
        return len(value) > 2 or any(line.words[at].isdecimal() for at in value)
    return line.word(value.stop) not in words("are is have has to for me you about")


def _adds_to_answer(sentence: Sentence, value: range, kind: Kind) -> bool:
    is_remark = not words("thank thanks that the").isdisjoint(sentence.line.words[: value.start])
    is_short = len(value) <= 3 or kind in {Kind.ADDRESS, Kind.EMAIL}
    return is_short and not is_remark and not sentence.labels


def _moves_on(sentence: Sentence, topic: _Topic) -> bool:
    if topic.answered:
        return sentence.other_words > 2 or bool(sentence.labels)
    if sentence.line.word(0) in {"no", "nope"} and Kind.PASSWORD not in topic.kinds:
        return True
    may_be_asker = not sentence.line.who or _is_by_asker(sentence.line, topic)
    return may_be_asker and sentence.is_question and bool(sentence.labels)
