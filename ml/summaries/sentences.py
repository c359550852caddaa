"""The sentences of a call that a summary may quote, with what the reader made of each."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

from ml.dialogue import MUSIC, SECOND_AGENT, Dialogue, Span, Speaker, Utterance
from ml.reader.reading import Reading
from ml.summaries import cues
from ml.text.word_classes import GIVEN_NAMES, NUMBERS
from ml.text.words import COMMA, STOP, Token, tokenise

# In characters. A recogniser can leave a minute of speech without a full stop.
LONGEST_QUOTE = 180
# A sentence with this many words of substance can be understood alone.
ENOUGH_SUBSTANCE = 4


@dataclass(frozen=True)
class Sentence:
    # Of the utterance in its dialogue.
    index: int
    speaker: Speaker
    text: str
    # By head, the probability for the turn that it is in. Empty if no reader read that turn.
    chances: Mapping[str, float]

    @cached_property
    def _tokens(self) -> list[Token]:
        return [token for token in tokenise(self.text) if token.word not in (COMMA, STOP)]

    @cached_property
    def _plain(self) -> str:
        return " ".join(token.word for token in self._tokens)

    @cached_property
    def topic_words(self) -> frozenset[str]:
        """The words that could tell one call from another: no courtesies, names or numbers."""
        words = (t.word for t in self._tokens if t.word.isalpha() and not self._is_name(t))
        return frozenset(word for word in words if not _is_letter(word)) - cues.SMALL_TALK - NUMBERS

    def _is_name(self, token: Token) -> bool:
        # With its capital, since a bill is not a Bill.
        return token.word in GIVEN_NAMES and self.text[token.start].isupper()

    @property
    def substance(self) -> float:
        """From 0 to 1, how much it says."""
        has_figure = any(t.word in NUMBERS or t.word[0].isdigit() for t in self._tokens)
        count = len(self.topic_words) + (has_figure and bool(self.topic_words))
        return min(count, ENOUGH_SUBSTANCE) / ENOUGH_SUBSTANCE

    @property
    def is_question(self) -> bool:
        return self.text.rstrip().endswith(("?", "？"))

    def has(self, cue: re.Pattern[str]) -> bool:
        return bool(cue.search(self._plain))

    def chance(self, head: str, unread: float = 0) -> float:
        return self.chances.get(head, 0) if self.chances else unread

    def start_of(self, cue: re.Pattern[str]) -> int | None:
        """Where in the text the cue begins, if it is there."""
        found = cue.search(self._plain)
        return self._tokens[self._plain.count(" ", 0, found.start())].start if found else None

    def quote(self, around: re.Pattern[str] | None = None, start: int = 0) -> Span:
        """The sentence without its lead-in. One that is too long is cut around a cue."""
        end = len(self.text.rstrip())
        lead_in = cues.LEAD_IN.match(self.text, start)
        if lead_in and len(self.text[lead_in.end() :].split()) >= 2:
            start = lead_in.end()
        cued = (self.start_of(around) if around else None) or 0
        if end - start > LONGEST_QUOTE and cued - start > LONGEST_QUOTE / 2:
            # With the words just before it, which may be a "not" or an "if".
            start = next(t.start for t in self._tokens if t.start >= cued - LONGEST_QUOTE / 4)
        if end - start > LONGEST_QUOTE:
            ends = (t.end for t in self._tokens if start < t.end <= start + LONGEST_QUOTE)
            end = max(ends, default=start + LONGEST_QUOTE)
        return Span(self.index, start, end)


def _is_letter(word: str) -> bool:
    """Whether it is part of something spelled out. In Chinese one character is a word."""
    return len(word) == 1 and word.isascii()


def sentences_of(dialogue: Dialogue, reading: Reading | None) -> list[Sentence]:
    """What the parties said, without menus, music and what the recogniser may have invented."""
    chances: dict[int, dict[str, float]] = {}
    if reading:
        columns = {head: reading.chances(head).tolist() for head in reading.log_odds}
        for turn in range(len(reading.turns)):
            own = {head: column[turn] for head, column in columns.items()}
            chances |= dict.fromkeys(reading.utterances(turn), own)
    return [
        # The reader skips a colleague after a transfer, but what they did is part of the call.
        Sentence(index, Speaker.AGENT, line.text, {})
        if line.speaker == Speaker.OTHER
        else Sentence(index, line.speaker, line.text, chances.get(index, {}))
        for index, line in enumerate(dialogue.utterances)
        if _is_quotable(line)
    ]


def _is_quotable(line: Utterance) -> bool:
    is_party = line.speaker != Speaker.OTHER or line.voice == SECOND_AGENT
    return is_party and not line.doubtful and line.text.strip() not in ("", MUSIC)


def said_by(speaker: Speaker, sentences: list[Sentence]) -> list[Sentence]:
    """Those of one party, and those that may be theirs."""
    return [each for each in sentences if each.speaker in (speaker, Speaker.UNKNOWN)]
