"""Reading labelled sentences from a table or from JSON Lines."""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from pydantic import BaseModel, ConfigDict, ValidationError

from callqa.tags.settling import Tags
from ml.dialogue import Speaker
from ml.errors import UnreadableFile
from ml.patterns.limits import speaks
from ml.patterns.tags import Tag
from ml.tables.columns import BadCell, Records, quoted, read_table
from ml.tables.json_lines import json_lines
from ml.tables.rows import Row
from ml.tables.text import decode, read_bytes
from ml.tagging.examples import BAD, GOOD

MAX_ROWS = 100_000
MAX_CHARACTERS = 5_000
NO_TAG = "none"
COLUMNS = {
    "id": "id",
    "call": "call,call id,conversation,conversation id",
    "speaker": "speaker,role,who",
    "before": "before,turn before,previous,context",
    "text": "text,sentence,utterance",
    "tags": "tags,tag,labels,label",
    "quality": "quality",
    "known": "known,considered",
    "transcriber": "transcriber",
}
SPEAKERS = {"caller": Speaker.CUSTOMER, "client": Speaker.CUSTOMER, **{s.value: s for s in Speaker}}


@dataclass(frozen=True)
class Entry:
    """One row, not yet redacted."""

    id: str
    call: str
    speaker: Speaker
    before: str
    text: str
    tags: Tags
    known: frozenset[str]
    transcriber: str


class LabelRow(BaseModel):
    """A row as the file has it. Tags are a table's cell, a list, or each with its quality."""

    model_config = ConfigDict(coerce_numbers_to_str=True)

    text: str
    tags: str | list[str] | Tags
    id: str | None = None
    call: str | None = None
    speaker: str | None = None
    before: str | None = None
    quality: str | None = None
    known: str | list[str] | None = None
    transcriber: str | None = None


def read_labels(path: Path, tags: Sequence[Tag]) -> Records[Entry]:
    """Read the labelled sentences in a JSON Lines file or a table.

    A row that does not say which tags were considered is taken to cover all that the file uses.
    """
    data = read_bytes(path)
    reader = _Reader(tags)
    # A line that opens an object, in any encoding and after any byte-order mark.
    is_json = re.search(rb'(?m)^[\[\s\0\xef\xbb\xbf\xfe\xff]*\{[\s\0]*"', data[:1000])
    found = _json_lines(decode(data), reader) if is_json else _table(path, reader)
    if not found.records and not found.problems:
        raise UnreadableFile("holds no sentences")
    used = frozenset(key for entry in found.records for key in entry.tags)
    entries = tuple(reader.complete(entry, used) for entry in found.records)
    if not found.problems and not any(entry.known for entry in entries):
        raise UnreadableFile('names no tag. Say which tags "none" is about in a column "known"')
    return Records(entries, found.problems)


def _table(path: Path, reader: "_Reader") -> Records[Entry]:
    table = read_table(path, COLUMNS, needs=[["text"], ["tags"]], most_rows=MAX_ROWS + 1)
    _check_length(len(table.rows))

    def entry(row: Row) -> Entry:
        return reader.entry(
            LabelRow(**{name: _unescaped(table.cell(row, name)) for name in COLUMNS})
        )

    return table.read(entry)


def _unescaped(cell: str) -> str:
    """Undo what keeps a spreadsheet from reading an exported cell as a formula."""
    return cell[1:].replace("\\|", "|") if re.match(r"'[-@+=|%]", cell) else cell


def _json_lines(text: str, reader: "_Reader") -> Records[Entry]:
    lines = json_lines(text)
    _check_length(len(lines))
    entries, problems = [], []
    for location, line in lines:
        try:
            entries.append(reader.entry(_parsed(line)))
        except BadCell as error:
            problems.append(UnreadableFile(str(error), location=location))
    return Records(tuple(entries), tuple(problems))


def _parsed(line: str) -> LabelRow:
    try:
        return LabelRow.model_validate_json(line.strip("\ufeff"))
    except ValidationError as error:
        if field := error.errors()[0]["loc"][:1]:
            raise BadCell(f'"{field[0]}" is missing or holds the wrong kind of value.') from None
        raise BadCell("This is not a whole JSON object. Write one object on each line.") from None


def _check_length(rows: int) -> None:
    if rows > MAX_ROWS:
        raise UnreadableFile(f"is over the limit of {MAX_ROWS:,} rows")


def _plain(text: str | None) -> str:
    return " ".join((text or "").replace("\0", " ").split())


def _spelling(name: str) -> str:
    return re.sub(r"[\W_]", "", unicodedata.normalize("NFKC", name).casefold())


class _Reader:
    def __init__(self, tags: Sequence[Tag]) -> None:
        self.tags = {tag.key: tag for tag in tags}
        self.named = {_spelling(tag.title): tag for tag in tags}
        self.named |= {_spelling(tag.key): tag for tag in tags}

    def entry(self, line: LabelRow) -> Entry:
        text, before = _plain(line.text), _plain(line.before)
        if not text:
            raise BadCell("The text is empty.")
        if max(len(text), len(before)) > MAX_CHARACTERS:
            raise BadCell(f"A sentence may have at most {MAX_CHARACTERS:,} characters.")
        tags = self._labels(line)
        speaker = SPEAKERS.get(_spelling(line.speaker or "") or self._speaker_of(tags))
        if speaker is None:
            raise BadCell(f"The speaker is {quoted(line.speaker or '')}. Write agent or customer.")
        for key in tags:
            if not speaks(speaker, self.tags[key]):
                raise BadCell(f'"{key}" is not a tag for what the {speaker} says.')
        known = frozenset(self._tag(name).key for name in self._names(line.known or []))
        call, transcriber = _plain(line.call), _plain(line.transcriber)[:255]
        return Entry(_plain(line.id), call, speaker, before, text, tags, known, transcriber)

    def complete(self, entry: Entry, used: frozenset[str]) -> Entry:
        speaker = entry.speaker
        if speaker == Speaker.UNKNOWN and not entry.known and not entry.tags:
            speaker = Speaker(self._speaker_of(used))
        considered = (entry.known or used) | entry.tags.keys()
        known = frozenset(key for key in considered if speaks(speaker, self.tags[key]))
        return replace(entry, speaker=speaker, known=known)

    def _speaker_of(self, keys: Iterable[str]) -> str:
        speakers = {self.tags[key].speaker for key in keys} - {"either"}
        return speakers.pop() if len(speakers) == 1 else Speaker.UNKNOWN

    def _labels(self, line: LabelRow) -> Tags:
        if line.tags == "":
            # It may be a row that nobody got to, which must not teach that it has no tag.
            raise BadCell(f'The tags are empty. Write "{NO_TAG}" for a sentence that has none.')
        given: Iterable[tuple[str, str | None]]
        if isinstance(line.tags, dict):
            given = line.tags.items()
        else:
            given = (name.partition(":")[::2] for name in self._names(line.tags))
        tags: Tags = {}
        for name, said in given:
            tag, quality = self._tag(name), _plain(said or line.quality).lower() or None
            if quality not in (GOOD, BAD, None):
                raise BadCell(f"The quality is {quoted(quality or '')}. Write good or bad.")
            tags[tag.key] = quality if tag.quality else None
        return tags

    def _names(self, cell: str | list[str]) -> Iterator[str]:
        """Split a cell into the tags that it names.

        Titles are separated by commas or the like. For keys, spaces will do.
        """
        for part in re.split(r"[,;|\n]", cell) if isinstance(cell, str) else cell:
            words = ":".join(map(str.strip, part.split(":"))).split()
            is_one_tag = _spelling(re.sub(r":\s*\w+\s*$", "", part)) in self.named
            if not is_one_tag and any(w.partition(":")[0].lower() in self.tags for w in words):
                yield from words
            elif words and part.strip().lower() != NO_TAG:
                yield part

    def _tag(self, name: str) -> Tag:
        if tag := self.named.get(_spelling(name)):
            return tag
        raise BadCell(f"The rubric has no tag {quoted(name)}.")
