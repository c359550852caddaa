"""The lines in which the reason for a call is stated."""

import math
from dataclasses import replace

from ml.dialogue import Span, Speaker
from ml.summaries import cues
from ml.summaries.sentences import Sentence

# The reason is sought in this many of the customer's sentences that say anything.
OPENING = 10
# A second sentence is quoted if it is this near to the best, and at most this much worse.
NEAR, SECOND_WITHIN = 3, 1.6
# From this score, a sentence is taken to have stated the reason.
STATED = 3.5
# An introduction has at most this many topic words: a surname and a firm's name.
IN_INTRODUCTION = 4


def reasons_in(sentences: list[Sentence]) -> list[Sentence]:
    """The sentence that best states the reason, and then any that completes it."""
    scores = _scores(sentences)
    if not scores:
        # Perhaps only the agent was heard.
        said = [each for each in sentences[:OPENING] if each.topic_words]
        return [max(said, key=lambda each: len(each.topic_words))] if said else []
    best, *others = sorted(scores, key=lambda at: -scores[at])
    second = (
        at
        for at in others
        if abs(at - best) <= NEAR
        and scores[at] >= scores[best] - SECOND_WITHIN * (2 if at == best + 1 else 1)
        and _completes(sentences[at], sentences[best])
    )
    return [sentences[at] for at in [best, *second][:2]]


def _completes(other: Sentence, best: Sentence) -> bool:
    if other.speaker != best.speaker or len(other.topic_words - best.topic_words) < 2:
        return False
    if other.index < best.index and best.has(cues.WANTS):
        # What leads up to a request is often chatter.
        is_on_topic = bool(other.topic_words & best.topic_words)
        return is_on_topic or other.has(cues.TROUBLE) or other.has(cues.REQUESTS)
    return True


def reason_quote(sentence: Sentence) -> Span:
    """The sentence from where the reason begins, if all before that is an introduction."""
    before = cues.BEFORE_REASON.match(sentence.text)
    for start in filter(None, [before and before.end(), sentence.start_of(cues.REQUESTS)]):
        skipped = replace(sentence, text=sentence.text[:start])
        rest = replace(sentence, text=sentence.text[start:])
        if _only_introduces(skipped) and rest.topic_words:
            return sentence.quote(start=start)
    return sentence.quote(cues.REQUESTS)


def _only_introduces(words: Sentence) -> bool:
    return (
        (words.has(cues.INTRODUCES) or words.has(cues.STATES_PURPOSE))
        and not (words.has(cues.TROUBLE) or words.has(cues.NEGATES))
        and len(words.topic_words) <= IN_INTRODUCTION
    )


def _scores(sentences: list[Sentence]) -> dict[int, float]:
    """By place in `sentences`, how likely each of the opening ones is to state the reason."""
    scores: dict[int, float] = {}
    answers_invitation = answers_check = 0.0
    for at, each in enumerate(sentences):
        if len(scores) == OPENING:
            break
        is_invitation = each.has(cues.INVITES)
        if each.speaker == Speaker.AGENT or (each.speaker == Speaker.UNKNOWN and is_invitation):
            answers_invitation = max(each.chance("asks_reason"), is_invitation)
            answers_check = each.chance("asks_identity")
            # On an outbound call it is the agent who gives the reason.
            if max(scores.values(), default=0) < STATED and _gives_own_reason(each):
                scores[at] = 4 + 2 * each.substance
        elif each.topic_words:
            context = 0.7 * answers_invitation - 0.7 * answers_check
            scores[at] = _as_reason(each) + context - 0.8 * math.log1p(len(scores))
    return scores


def _gives_own_reason(sentence: Sentence) -> bool:
    is_purpose = sentence.has(cues.STATES_OWN_PURPOSE) and not sentence.is_question
    return is_purpose and bool(sentence.topic_words) and not sentence.has(cues.SYMPATHISES)


def _as_reason(sentence: Sentence) -> float:
    # A request needs few words: "I'd like to pay my bill."
    is_outright = sentence.has(cues.WANTS)
    is_aside = sentence.has(cues.ABOUT_THE_CALL) and not sentence.has(cues.STATES_PURPOSE)
    asking = max(0.5 * is_outright, 0.25 * sentence.has(cues.REQUESTS))
    return (
        2.5 * min(sentence.substance + asking, 1)
        + 1.2 * sentence.chance("trouble")
        + max(1.3 * sentence.has(cues.STATES_PURPOSE), 1.1 * sentence.has(cues.REQUESTS))
        + 0.8 * sentence.has(cues.TROUBLE)
        + 0.3 * is_outright
        - 3.0 * (is_aside and not is_outright)
        - 2.0 * (sentence.has(cues.INTRODUCES) and not sentence.has(cues.REQUESTS))
    )
