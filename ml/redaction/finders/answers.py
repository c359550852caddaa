"""Secrets in words, known only from the label or the question that introduces them."""

import re
from collections.abc import Collection, Iterator, Sequence

from ml.redaction.finders.addresses import find_addresses
from ml.redaction.finders.emails import find_emails
from ml.redaction.finders.remarks import remark_words
from ml.redaction.finders.replies import INTRODUCES, IS, Topic, find_replies
from ml.redaction.finders.requests import (
    ASKS_AGAIN,
    CHANGES,
    asks_without_naming,
    is_advice,
    is_hint,
    is_instruction,
    is_request,
)
from ml.redaction.finders.spelling import find_spellings
from ml.redaction.finders.unasked import (
    accepted_answer,
    mailbox_in_parts,
    offered_password,
    one_word_password,
    typed_value,
)
from ml.redaction.finders.worded_values import value_at
from ml.redaction.kinds import Kind
from ml.redaction.labels import Label
from ml.redaction.languages.translation import PLACEHOLDER
from ml.redaction.lines import MASKS, Line
from ml.redaction.masking import Finding
from ml.redaction.numbers.numerals import numbers_a_step
from ml.redaction.phrases import Force
from ml.redaction.questions import ATTENTION
from ml.redaction.sentences import Sentence
from ml.redaction.vocabulary import COMMON, HESITATIONS, words

_BEFORE_VALUE = INTRODUCES | HESITATIONS | words("to as just now still actually the word set no")
_WRITTEN_ON = words("sticker label router modem back note paper letter card here it")
_CONFIRMS = re.compile(r"\b(?:that|it)(?:'s| is)? (?:matches|a match|correct|the (?:right )?one)\b")
_THANKS = words("thanks thank perfect great lovely brilliant excellent")
_NO_ANSWER = words(
    """it its that this one no not dont cant wont havent never forget remember know sorry hold hang
    moment minute bear checking looking sent done"""
)
_LETTERS_AND_DIGITS = re.compile(
    r"(?<!\S)(?=\S{0,40}\d)(?=\S{0,40}[^\W\d_]{4})[^\s\[\]-]{5,40}\b(?!-)"
)
_PATIENCE = 8  # How many sentences a question waits for its answer.


def find_answers(sentences: Sequence[Sentence], kinds: Collection[Kind]) -> Iterator[Finding]:
    topic: Topic | None = None
    for at, sentence in enumerate(sentences):
        line = sentence.line
        if topic and at - topic.at > (ATTENTION if topic.answered else _PATIENCE):
            topic = None
        labels = [a for a in sentence.labels if a.force is Force.NAMES and a.kind in kinds]
        asked, is_introduced = [], False
        for label in labels:
            start = _after_label(line, label)
            if value := typed_value(sentence, label):
                yield line.finding(value.start, value.stop, label.kind)
            elif (
                start is not None
                and not is_hint(line, label)
                and (value := value_at(sentence, start, label.kind, is_reply=False))
            ):
                yield line.finding(value.start, value.stop, label.kind)
                topic, is_introduced = Topic([label.kind], "", at, answered=True), True
            elif start == len(line.words):  # "My password is" ... "Bluebird."
                topic, is_introduced = Topic([label.kind], "", at), True
            elif is_request(sentence, label) and not is_advice(
                sentence, sentences[at + 1 : at + 2]
            ):
                asked.append(label.kind)

        yield from one_word_password(line)
        yield from mailbox_in_parts(sentences[max(at - 2, 0) : at], sentence)
        if at and not topic:
            yield from offered_password(sentences[at - 1], sentence)
        if at >= 2 and not topic:
            yield from accepted_answer(sentences[at - 2 : at + 1])
        if asks_without_naming(sentences[max(at - 1, 0)], sentence):
            asked.append(Kind.PASSWORD)
        awaited = topic.kinds if topic and not topic.answered else ()
        if Kind.PASSWORD in (*awaited, *(label.kind for label in labels)):
            for match in _LETTERS_AND_DIGITS.finditer(line.lower):
                yield line.finding_at(*match.span(), Kind.PASSWORD)
        if asked:
            topic = Topic([*dict.fromkeys(asked)], line.who, at, False, is_instruction(sentence))
            topic.spares_name = any(
                a.kind is Kind.NAME and a not in labels for a in sentence.labels
            )
        elif topic and not is_introduced:
            found = [*find_replies(sentence, topic, sentences[at + 1 : at + 3])]
            found = found or _confirmed_password(sentences[topic.at + 1 : at], sentence, topic)
            yield from found
            topic = _topic_after(sentence, at, topic, bool(found))


def _confirmed_password(
    replies: Sequence[Sentence], sentence: Sentence, topic: Topic
) -> list[Finding]:
    """The last reply, if the asker accepts it although no password was found in it."""
    if topic.kinds != [Kind.PASSWORD] or topic.answered or topic.is_instruction:
        return []
    said = [s for s in replies if s.other_words and not topic.is_asker(s.line)]
    # Where speakers are unknown, only the first reply can be told from the asker's own words.
    is_asker = topic.is_asker(sentence.line) or (not sentence.line.who and len(replies) == 1)
    if not said or not is_asker:
        return []
    reply = said[-1]
    is_thanked = reply is replies[-1] and not _THANKS.isdisjoint(sentence.line.words[:2])
    if _CONFIRMS.search(sentence.line.lower) or (is_thanked and _may_be_a_phrase(reply)):
        return [reply.line.finding(0, len(reply.line.words), Kind.PASSWORD)]
    return []


def _may_be_a_phrase(reply: Sentence) -> bool:
    """Whether a reply could be a password like "I love you", and is no excuse or promise."""
    line = reply.line
    is_about_it = reply.labels or remark_words(line) or not _NO_ANSWER.isdisjoint(line.vocabulary)
    return len(line.words) <= 5 and "?" not in line.text and not is_about_it


def _topic_after(sentence: Sentence, at: int, topic: Topic, has_answer: bool) -> Topic | None:
    line = sentence.line
    if not topic.is_asker(line):
        if PLACEHOLDER in line.vocabulary:
            return None  # Another system has taken the answer out.
        masks = (MASKS[word] for word in line.words if word in MASKS)
        evident = (finding.kind for finding in (*find_emails(line), *find_addresses(sentence)))
        is_spelled = any(spelling.named > 1 for spelling in find_spellings(sentence))
        if has_answer or is_spelled or any(kind in topic.kinds for kind in (*masks, *evident)):
            topic.answered, topic.at = True, at
            return topic
    if has_answer:
        return topic
    if not ASKS_AGAIN.isdisjoint(line.vocabulary) and not topic.is_instruction:
        topic.answered, topic.asides = False, 0
        return topic
    topic.asides += sentence.other_words > 2
    return None if _moves_on(sentence, topic) else topic


def _moves_on(sentence: Sentence, topic: Topic) -> bool:
    if topic.answered:
        is_next_question = sentence.is_question and topic.is_asker(sentence.line)
        return sentence.other_words > (0 if is_next_question else 2) or bool(sentence.labels)
    if sentence.line.word(0) in {"no", "nope"} and Kind.PASSWORD not in topic.kinds:
        return True
    may_be_asker = not sentence.line.who or topic.is_asker(sentence.line)
    return may_be_asker and sentence.is_question and bool(sentence.labels)


def _after_label(line: Line, label: Label) -> int | None:
    """Where the value would start in "my password for the app is, um, Bluebird"."""
    start = _after_verb(line, label)
    if start is not None:
        for _ in range(4):
            start += line.word(start) in _BEFORE_VALUE
    return start


def _after_verb(line: Line, label: Label) -> int | None:
    last, following = line.words[label.stop - 1], line.words[label.stop : label.stop + 6]
    is_contracted = line.written(label.stop - 1)[-2:] in {"'s", "’s"} and last != "whos"
    if (
        last in {"at", "on", "to", "with"}
        or is_contracted
        or line.gap(label.stop).strip() in {":", "="}
    ):
        return label.stop
    if any(map(str.isdecimal, following[:2])) and following[0] not in COMMON:
        return None if numbers_a_step(line, label.stop) else label.stop
    for at, word in enumerate(following, label.stop):
        is_change = word == "to" and not CHANGES.isdisjoint(
            line.words[max(0, label.first - 4) : at]
        )
        is_read_out = word == "says" and line.word(at - 1) in _WRITTEN_ON
        is_quoted = word == "as" and label.kind is not Kind.PASSWORD
        if word in IS or is_change or is_read_out or is_quoted:
            return at + 1
        is_new_clause = word in {"and", "but", "because", "so", "if", "when"}
        if is_new_clause or (label.kind is Kind.NAME and word in {"i", "we", "not"}):
            break
    return None
