"""Read a transcript file, whatever its format."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime, tzinfo
from pathlib import Path

from ml.dialogue import Channel, Dialogue, Speaker
from ml.errors import UnreadableFile
from ml.speech.notes import SEEM_SWAPPED
from ml.speech.speakers.roles import seem_swapped
from ml.tables.breaks import with_breaks
from ml.tables.columns import Records
from ml.tables.dates import DateOrder
from ml.tables.json_lines import parse_json
from ml.tables.rows import TABLE_SUFFIXES
from ml.tables.text import decode, read_bytes
from ml.transcripts.captions import are_captions, read_captions
from ml.transcripts.grids import is_table, with_tabs
from ml.transcripts.json_documents import read_json
from ml.transcripts.plain_text import read_plain_text
from ml.transcripts.turns import MOST_CHARACTERS, MOST_TURNS, Conversation, TooLong, to_dialogue
from ml.transcripts.utterance_table import read_utterance_table
from ml.transcripts.vcon import InlineAudio, is_vcon, read_vcon, recordings

_JSON_SUFFIXES = frozenset({".json", ".vcon"})
_CAPTION_SUFFIXES = frozenset({".vtt", ".srt"})
TRANSCRIPT_SUFFIXES = _JSON_SUFFIXES | _CAPTION_SUFFIXES | TABLE_SUFFIXES | {".txt"}
# How much of a text may be names, times and markup, for each line or character that is said.
_OVERHEAD = 6


@dataclass(frozen=True, slots=True)
class Transcript:
    """One conversation from a file. `id` and `started_at` are what the file says, if it does."""

    id: str
    dialogue: Dialogue
    started_at: datetime | None


def holds_table(path: Path) -> bool:
    """Whether a file is a table: by its suffix or, for a `.txt`, by what it holds."""
    if path.suffix.lower() != ".txt":
        return path.suffix.lower() in TABLE_SUFFIXES
    text = decode(read_bytes(path))
    return not are_captions(text) and not _is_json(text) and is_table(text)


def read_transcript(
    path: Path, *, language: str = "en", agent_channel: Channel | None = None
) -> Dialogue:
    """The one conversation in a file. A language that the file states overrules `language`."""
    read = read_transcripts(path, language=language, agent_channel=agent_channel)
    if read.problems:
        raise read.problems[0]
    if len(read.records) > 1:
        raise UnreadableFile(f"holds {len(read.records)} conversations, where one was expected")
    return read.records[0].dialogue


def read_transcripts(
    path: Path,
    *,
    language: str = "en",
    agent_channel: Channel | None = None,
    zone: tzinfo = UTC,
    date_order: DateOrder | None = None,
    columns: Mapping[str, str] | None = None,
) -> Records[Transcript]:
    """Every conversation in a file, and a problem for each that could not be read."""
    with _as_unreadable():
        if holds_table(path):
            found = read_utterance_table(path, zone, date_order, columns)
        else:
            found = _conversations(path, zone, date_order)
        transcripts, problems = [], list(found.problems)
        doubts = Counter(found.doubts)
        for conversation in with_breaks(found.records):
            try:
                dialogue = to_dialogue(conversation.reading, language, agent_channel)
                transcripts.append(Transcript(conversation.id, dialogue, conversation.started_at))
                doubts.update([*conversation.reading.doubts, *_doubts_about(dialogue)])
            except UnreadableFile as error:
                location = f"conversation {conversation.id}" if len(found.records) > 1 else ""
                problems.append(
                    UnreadableFile(f"It {error}.", location=location) if location else error
                )
    if not transcripts:
        raise problems[0] if problems else UnreadableFile("holds no speech")
    told = [
        doubt
        if len(transcripts) == 1 or doubt in found.doubts
        else f"{doubt} This concerns {count:,} of its {len(transcripts):,} conversations."
        for doubt, count in doubts.items()
    ]
    return Records(tuple(transcripts), tuple(problems), tuple(told))


def _doubts_about(dialogue: Dialogue) -> Iterator[str]:
    unplaced = [u for u in dialogue.utterances if u.speaker is Speaker.UNKNOWN]
    if not any(u.voice or u.speaker is not Speaker.UNKNOWN for u in dialogue.utterances):
        yield 'It does not show who speaks. Start each turn like "Agent: " or "Customer: ".'
    elif any(u.voice for u in unplaced):
        yield "It is unclear whether one of its voices is the agent's or the customer's."
    elif unplaced:
        yield "Some of its lines have no speaker."
    if seem_swapped(dialogue):
        yield SEEM_SWAPPED
    if not dialogue.is_timed and any(u.start is not None for u in dialogue.utterances):
        yield "Only some of its turns have a time, so it counts as untimed."


def read_inline_audio(path: Path, *, zone: tzinfo = UTC) -> list[InlineAudio]:
    """The recordings inside a vCon. Any other transcript has none."""
    if path.suffix.lower() not in _JSON_SUFFIXES:
        return []
    with _as_unreadable():
        document = parse_json(decode(read_bytes(path)))
        return recordings(document, zone) if is_vcon(document) else []


def _conversations(path: Path, zone: tzinfo, date_order: DateOrder | None) -> Records[Conversation]:
    text, suffix = decode(read_bytes(path)), path.suffix.lower()
    has_cues = are_captions(text)
    if suffix in _CAPTION_SUFFIXES and not has_cues:
        raise UnreadableFile("holds no captions")
    if not has_cues and (suffix in _JSON_SUFFIXES or _is_json(text)):
        document = parse_json(text)
        return (
            read_vcon(document, zone)
            if is_vcon(document)
            else read_json(document, zone, date_order)
        )
    lines = max(text.count("\n"), text.count("\r"))
    if lines > _OVERHEAD * MOST_TURNS or len(text) > _OVERHEAD * MOST_CHARACTERS:
        raise TooLong
    reading = read_captions(text) if has_cues else read_plain_text(with_tabs(text))
    return Records((Conversation("", reading),), ())


def _is_json(text: str) -> bool:
    return bool(re.match(r'\s*(?:\[\s*)?\{\s*"', text[:1000]))


@contextmanager
def _as_unreadable() -> Iterator[None]:
    """Raise `UnreadableFile` in place of the errors that a document of the wrong shape causes.

    Readers index into a document as its vendor lays it out, so any other shape ends up here.
    """
    try:
        yield
    except UnreadableFile:
        raise
    except (LookupError, TypeError, AttributeError, ValueError, OverflowError, RecursionError):
        # Without its cause, which may quote words that have not been redacted.
        raise UnreadableFile("is damaged: a part is missing or of the wrong kind") from None
