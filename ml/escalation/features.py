"""What is known of a dialogue so far.

A feature's name is its own wording, with `{}` where the amount or word goes. Saved rules refer to
it, so better wordings go in `wording.py`.
"""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from ml.dialogue import Speaker, Utterance
from ml.escalation.rules import Fact, Facts
from ml.escalation.turns import Turn
from ml.patterns.matcher import matcher_for
from ml.patterns.tags import Tag, Term
from ml.text.words import COMMA, STOP, tokenise

# Two replies that share this much of their words say the same.
ALIKE = 0.6
_SHOUTED = re.compile(r"\b[A-Z]{3,}\b")
# Each is too rare for a rule of its own until there are thousands of dialogues.
_CROSS = frozenset(
    """angry annoyed annoying awful bloody crap damn dumb fuck fucking frustrated frustrating hate
    hell horrible idiot incompetent joke moron nonsense pathetic ridiculous rubbish seriously shit
    shut stupid suck sucks terrible ugh unacceptable useless waste wasting worst wtf""".split()  # noqa: SIM905
)
_PRESSING = frozenset(
    """again already asap faster hurry immediately listen now quick quickly said slow still told
    urgent waiting why wrong""".split()  # noqa: SIM905
)
_POLITE = frozenset({"please", "thank", "thanks", "hello", "hi", "great", "could", "would"})
_APOLOGETIC = frozenset({"sorry", "unfortunately", "unable", "afraid", "apologise", "apologize"})


class _Said(NamedTuple):
    length: int
    words: frozenset[str]
    # Its words, and its pairs of words.
    phrases: frozenset[str]
    tags: frozenset[str]
    shouted: int


class Features:
    """Turns a dialogue's turns into the facts that rules test.

    Tags are found by their phrases alone, so that no model is needed.
    """

    def __init__(self, tags: tuple[Tag, ...] = (), terms: tuple[Term, ...] = ()) -> None:
        self._matcher = matcher_for(tags, terms) if tags else None
        self._titles = {tag.key: tag.title for tag in tags}
        self._read: Callable[[Speaker, str], _Said] = lru_cache(50_000)(self._read_afresh)

    def of(self, turns: Sequence[Turn]) -> Facts:
        facts = self._of_words(turns) | _of_recogniser(turns)
        return {name: fact for name, fact in facts.items() if fact is not None}

    def _of_words(self, turns: Sequence[Turn]) -> dict[str, Fact | None]:
        replies = [self._read(Speaker.CUSTOMER, turn.text) for turn in turns]
        prompts = [self._read(Speaker.AGENT, turn.prompt) for turn in turns]
        text = " ".join(turn.text for turn in turns)
        uses = Counter(word for reply in replies for word in reply.words)
        none = frozenset[str]()
        return {
            "the caller said {}": none.union(*(reply.phrases for reply in replies)),
            "the caller said {} in two turns": frozenset(w for w, n in uses.items() if n > 1),
            "the last reply had {}": replies[-1].words,
            "the agent said {}": none.union(*(prompt.words for prompt in prompts)),
            "the last prompt had {}": prompts[-1].words,
            "the tag {} was found": none.union(*(said.tags for said in replies + prompts)),
            "{} words from the caller": sum(reply.length for reply in replies),
            "{} words in the last reply": replies[-1].length,
            "{} words in the longest reply": max(reply.length for reply in replies),
            "{} repeated replies": _repeats(replies),
            "{} repeated prompts": _repeats(prompts),
            "{} cross words": sum(uses[word] for word in _CROSS & uses.keys()),
            "{} pressing words": sum(uses[word] for word in _PRESSING & uses.keys()),
            "{} polite words": sum(uses[word] for word in _POLITE & uses.keys()),
            "{} apologies": sum(not _APOLOGETIC.isdisjoint(each.words) for each in prompts),
            "{} exclamation marks": text.count("!"),
            "{} question marks": text.count("?"),
            "{} words in capitals": sum(reply.shouted for reply in replies),
        }

    def _read_afresh(self, speaker: Speaker, text: str) -> _Said:
        tokens = [token.word for token in tokenise(text)]
        words = [word for word in tokens if word not in (COMMA, STOP)]
        pairs = [" ".join(pair) for pair in pairwise(tokens) if {COMMA, STOP}.isdisjoint(pair)]
        hits = self._matcher.find([Utterance(speaker, text)]).hits if self._matcher else ()
        return _Said(
            len(words),
            frozenset(words),
            frozenset(words + pairs),
            frozenset(self._titles[hit.tag] for hit in hits),
            len(_SHOUTED.findall(text)),
        )


def _repeats(said: Sequence[_Said]) -> int:
    """How often the same thing came twice running, not counting a bare yes or no."""
    return sum(
        now.length > 1 and len(now.words & before.words) >= ALIKE * len(now.words | before.words)
        for before, now in pairwise(said)
    )


def _of_recogniser(turns: Sequence[Turn]) -> dict[str, Fact | None]:
    last = turns[-1]
    sure = [100 * turn.confidence for turn in turns if turn.confidence is not None]
    seconds = [turn.duration for turn in turns if turn.duration is not None]
    statuses = [turn.status for turn in turns]
    meanings = frozenset(turn.interpretation for turn in turns) - {""}
    exchanges = frozenset(
        f"{turn.activity}: {turn.interpretation}"
        for turn in turns
        if turn.activity and turn.interpretation
    )
    return {
        "{} no-matches": statuses.count("no_match"),
        "{} silences": statuses.count("no_input"),
        "{} barge-ins": sum(bool(turn.barge_in) for turn in turns),
        "{} re-prompts": sum(bool(turn.reprompts) for turn in turns),
        "{} earlier tries at this question": last.reprompts,
        "{} keypad replies": sum(turn.input_mode == "keypad" for turn in turns),
        "a mean confidence of {%}": sum(sure) / len(sure) if sure else None,
        "a lowest confidence of {%}": min(sure, default=None),
        "a last confidence of {%}": None if last.confidence is None else sure[-1],
        "a length so far of { s}": sum(seconds) if seconds else None,
        "a last turn of { s}": last.duration,
        "the last status was {}": last.status or None,
        "the last input was {}": last.input_mode or None,
        "the last grammar was {}": last.grammar or None,
        "the last activity was {}": last.activity or None,
        "the last meaning was {}": last.interpretation or None,
        "the meaning {} was heard": meanings or None,
        "the activity {} was reached": frozenset(turn.activity for turn in turns) - {""} or None,
        "the exchange {} was heard": exchanges or None,
    }
