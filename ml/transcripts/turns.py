"""What every format's reader gives, and how that becomes a dialogue."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from itertools import groupby
from typing import Any

from ml.dialogue import Channel, Dialogue, Speaker, Utterance, Word
from ml.errors import UnreadableFile
from ml.speech.language import language_of_text
from ml.speech.speakers.roles import assign_roles
from ml.tables.text import storable
from ml.transcripts.labels import LONGEST_LABEL, role_of

# A word as a vendor gives it: its text, and its start and end if it has any.
RawWord = tuple[str, float | None, float | None]

# A four-hour call has about 6,000 sentences and 250,000 characters.
MOST_TURNS, MOST_CHARACTERS = 20_000, 600_000
_PAUSE = 1.0
_MAX_WORDS = 80
_LATEST = 366 * 86400
_SENTENCE_END = re.compile(r"[.?!…。？！][\"'”’)]*$")
_ABBREVIATION = re.compile(r"(?:Mrs?|Ms|Dr|Prof|St|Apt|vs|[A-Z]|(?:[A-Za-z]\.)+[A-Za-z])\.")


@dataclass(frozen=True, slots=True)
class Turn:
    """A stretch of any length by one voice. Where there are `words`, they are its text."""

    voice: str
    text: str = ""
    start: float | None = None
    end: float | None = None
    words: Sequence[RawWord] = ()
    channel: int | None = None
    role: Speaker = Speaker.UNKNOWN


@dataclass(frozen=True, slots=True)
class Reading:
    turns: Sequence[Turn]
    duration: float | None = None
    language: str | None = None
    doubts: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class Conversation:
    """One of a file's conversations. `id` and `started_at` are what the file says, if it does."""

    id: str
    reading: Reading
    started_at: datetime | None = None


class TooLong(UnreadableFile):
    def __init__(self, advice: str = "Split it into its calls") -> None:
        super().__init__(
            f"holds more than one call may: {MOST_TURNS:,} turns or sentences, and"
            f" {MOST_CHARACTERS:,} characters. {advice}"
        )


def seconds(value: Any, per_second: int = 1) -> float | None:
    return None if value is None else float(value) / per_second


def voice_of(label: object, prefix: str = "Speaker ") -> str:
    """A voice's name from a vendor's speaker label. Only None gives no name: 0 is "Speaker 0"."""
    if label is None:
        return ""
    return f"{prefix}{label}" if len(str(label)) <= 2 else str(label)


def turns_of(words: Iterable[tuple[str, RawWord]], channel: int | None = None) -> list[Turn]:
    """Turns from a stream of words, each with its voice."""
    runs = groupby(words, key=lambda pair: pair[0])
    return [Turn(voice, words=[word for _, word in run], channel=channel) for voice, run in runs]


def ends_sentence(word: str) -> bool:
    return bool(_SENTENCE_END.search(word[-8:])) and not _ABBREVIATION.fullmatch(word)


def is_too_long(turns: Sequence[Turn]) -> bool:
    sizes = (len(turn.text) or sum(len(word[0]) + 1 for word in turn.words) for turn in turns)
    return len(turns) > MOST_TURNS or sum(sizes) > MOST_CHARACTERS


def to_dialogue(reading: Reading, language: str, agent_channel: Channel | None) -> Dialogue:
    turns = _by_channel(reading.turns, agent_channel)
    if is_too_long(turns):
        raise TooLong
    utterances = [utterance for turn in turns for utterance in _utterances(turn)]
    if len(utterances) > MOST_TURNS:
        raise TooLong
    if not utterances:
        raise UnreadableFile("holds no speech")
    times = [time for u in utterances for time in (u.start, u.end)]
    times += [word.start for u in utterances for word in u.words]
    known = [time for time in (*times, reading.duration) if time is not None]
    if not all(0 <= time < _LATEST for time in known):
        raise UnreadableFile("holds a time that is negative or impossibly late")
    if all(u.start is not None for u in utterances):
        utterances.sort(key=lambda u: u.start or 0)
    has_end = reading.duration or utterances[-1].end is not None
    stated = re.fullmatch(r"([a-z]{2})(?:[-_]\w+)*", (reading.language or "").lower())
    duration = max(known) if has_end else None
    language = language_of_text((u.text for u in utterances), stated[1] if stated else language)
    return assign_roles(Dialogue(tuple(utterances), duration, language))


def _by_channel(turns: Sequence[Turn], agent_channel: Channel | None) -> Sequence[Turn]:
    """The turns with voices and roles taken from their channels, if there are two channels."""
    if {turn.channel for turn in turns} != {0, 1}:
        return turns
    left, right = (
        {
            (text, round(start or 0))
            for turn in turns
            if turn.channel == channel
            for text, start, _ in turn.words or [(turn.text, turn.start, None)]
        }
        for channel in (0, 1)
    )
    if len(left & right) > 0.6 * max(len(left), len(right)):  # A mono call, saved as stereo.
        return [turn for turn in turns if turn.channel == 0]

    if any(turn.role is not Speaker.UNKNOWN for turn in turns):
        agent_channel = None  # What the file says overrules the source.

    def placed(turn: Turn) -> Turn:
        side = "right" if turn.channel else "left"
        if role_of(turn.voice) is not Speaker.UNKNOWN:
            return turn
        role = Speaker.AGENT if side == agent_channel else Speaker.CUSTOMER
        return replace(turn, voice=side, role=role if agent_channel else turn.role)

    return [placed(turn) for turn in turns]


def _utterances(turn: Turn) -> Iterator[Utterance]:
    voice = _clean(turn.voice[:LONGEST_LABEL])
    role = role_of(voice) if turn.role is Speaker.UNKNOWN else turn.role
    if words := _timed_words(turn):
        for part in _sentences([w.text for w in words], words):
            said = tuple(words[part])
            text = " ".join(word.text for word in said)
            start, end = min(w.start for w in said), max(w.end for w in said)
            yield Utterance(role, text, start, end, said, voice)
    elif text := _clean(turn.text or " ".join(word[0] for word in turn.words)):
        if turn.start is None:
            tokens = text.split()
            for part in _sentences(tokens):
                yield Utterance(role, " ".join(tokens[part]), voice=voice)
        else:
            # Splitting it would invent times.
            until = None if turn.end is None else max(turn.start, turn.end)
            yield Utterance(role, text, turn.start, until, voice=voice)


def _timed_words(turn: Turn) -> list[Word]:
    """A turn's words with their times, or none if no word has a time.

    A word without times, as aligners leave numerals, fills the gap between its neighbours.
    """
    if all(start is None for _, start, _ in turn.words):
        return []
    upcoming, next_starts = turn.end, []
    for _, start, _ in reversed(turn.words):
        upcoming = upcoming if start is None else start
        next_starts.append(upcoming)
    words, spoken_until = [], turn.start
    for (text, start, end), upcoming in zip(turn.words, reversed(next_starts), strict=True):
        if start is None:
            start, end = (upcoming or 0) if spoken_until is None else spoken_until, upcoming
        else:
            spoken_until = start if end is None else end
        if text := _clean(text):
            words.append(Word(text, start, max(start, end or 0)))
    return words


def _sentences(tokens: Sequence[str], words: Sequence[Word] = ()) -> Iterator[slice]:
    first = 0
    for stop in range(1, len(tokens)):
        pauses = bool(words) and words[stop].start - words[stop - 1].end >= _PAUSE
        if pauses or stop - first >= _MAX_WORDS or ends_sentence(tokens[stop - 1]):
            yield slice(first, stop)
            first = stop
    yield slice(first, None)


def _clean(text: str) -> str:
    return " ".join(storable(text).split())
