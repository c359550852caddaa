"""Choosing the sentences that tell what was done, what was promised and how the call ended."""

from collections.abc import Callable, Sequence

from ml.dialogue import Speaker
from ml.redaction.kinds import MASK
from ml.summaries import cues
from ml.summaries.sentences import Sentence, said_by

MOST_QUOTES = 2
# The least score at which a sentence is quoted. Saying nothing is better than quoting filler.
LEAST_DONE, LEAST_PROMISED = 2.5, 3.0
# What a second quote needs on top of that.
SECOND_NEEDS = 0.6
# The outcome is sought in this many of the customer's last sentences.
CLOSE = 8
# Words that begin with the same this many letters are taken to be the same.
STEM = 5


def promises_in(sentences: list[Sentence]) -> list[Sentence]:
    """What the agent said would happen after the call."""
    return _best(_statements(sentences), _as_promise, LEAST_PROMISED)


def actions_in(
    sentences: list[Sentence], reasons: list[Sentence], promises: list[Sentence]
) -> list[Sentence]:
    """What the agent did, answered, offered or refused, without what they only promised."""
    statements = [s for s in _statements(sentences) if s not in promises or s.has(cues.HAS_ACTED)]
    last = max((each.index for each in sentences), default=0) or 1
    asked = {word[:STEM] for each in reasons for word in each.topic_words}

    def score(sentence: Sentence) -> float:
        is_on_topic = any(word[:STEM] in asked for word in sentence.topic_words)
        # An early offer is often overtaken by a later one.
        return _as_action(sentence) + 0.4 * is_on_topic + 0.3 * sentence.index / last

    return _best(statements, score, LEAST_DONE)


def ending_in(sentences: list[Sentence], *, went_badly: bool) -> list[Sentence]:
    """The customer's words that best show how the call ended."""
    close = [s for s in said_by(Speaker.CUSTOMER, sentences) if not MASK.search(s.text)][-CLOSE:]
    score = _as_bad_ending if went_badly else _as_good_ending
    scores = [score(each) + 0.12 * at for at, each in enumerate(close)]
    return [close[scores.index(max(scores))]] if close else []


def _statements(sentences: list[Sentence]) -> list[Sentence]:
    return [s for s in said_by(Speaker.AGENT, sentences) if _may_matter(s)]


def _may_matter(sentence: Sentence) -> bool:
    acted, routine = sentence.start_of(cues.HAS_ACTED), sentence.start_of(cues.ROUTINE)
    if acted is not None and routine is not None and acted < routine:
        # A recogniser often runs them together: "That's booked, anything else?"
        return True
    is_routine = routine is not None and acted is None
    return bool(sentence.topic_words) and not (sentence.is_question or is_routine)


def _best(
    sentences: Sequence[Sentence], score: Callable[[Sentence], float], least: float
) -> list[Sentence]:
    """The best that do not repeat each other, the best first."""
    chosen: list[Sentence] = []
    for points, each in sorted(((score(s), s) for s in sentences), key=lambda pair: -pair[0]):
        said = frozenset().union(*(earlier.topic_words for earlier in chosen))
        is_new = len(each.topic_words & said) <= len(each.topic_words) / 2
        if is_new and points >= least + SECOND_NEEDS * len(chosen):
            chosen.append(each)
        if len(chosen) == MOST_QUOTES:
            break
    return chosen


def _as_promise(sentence: Sentence) -> float:
    has_deadline = sentence.has(cues.DEADLINE)
    return (
        2.0 * max(sentence.chance("next_steps", 0.3), sentence.chance("false_promise"))
        + 1.0 * sentence.has(cues.FUTURE)
        + 0.9 * has_deadline
        + 0.5 * sentence.has(cues.FOLLOWS_UP)
        + 1.2 * (sentence.substance - 0.4)
        - 2.0 * (sentence.has(cues.STALLS) and not has_deadline)
    )


def _as_action(sentence: Sentence) -> float:
    answers = max(sentence.chance("solution", 0.3), 0.8 * sentence.chance("brush_off"))
    acts = max(sentence.chance(head) for head in ("account_action", "escalates", "transfer"))
    wording = max(
        # The reader favours the turn that offers a remedy, but carrying it out matters more.
        2.3 * sentence.has(cues.HAS_ACTED),
        1.7 * sentence.has(cues.REFUSES),
        1.1 * sentence.has(cues.INFORMS),
        0.7 * sentence.has(cues.OFFERS),
    )
    return (
        1.6 * answers
        + 0.5 * acts
        + wording
        + 2.4 * (sentence.substance - 0.35)
        - 1.6 * sentence.has(cues.STALLS)
        - 0.5 * sentence.has(cues.CONDITIONAL)
        - 0.8 * (sentence.has(cues.SYMPATHISES) and not sentence.has(cues.REFUSES))
    )


def _as_good_ending(sentence: Sentence) -> float:
    return (
        1.5 * sentence.chance("satisfied", 0.3)
        + 0.8 * sentence.has(cues.PLEASED)
        + _said_with(sentence, sentence.chance("satisfied", 0.3))
        - 1.0 * sentence.is_question
    )


def _as_bad_ending(sentence: Sentence) -> float:
    heads = ("unresolved", "upset", "hangs_up", "complaint", "legal_threat")
    chance = max(sentence.chance(head, 0.3) for head in heads)
    return (
        1.5 * chance
        + 0.8 * (sentence.has(cues.ANGER) or sentence.has(cues.GIVES_UP))
        + _said_with(sentence, chance)
    )


def _said_with(sentence: Sentence, feeling: float) -> float:
    """Substance counts for more in a turn that tells how the call went than in an aside."""
    return sentence.substance * (0.4 + feeling)
