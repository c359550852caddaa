"""Any JSON with a list of turns in it, as Whisper and most other services write.

The list is found by its shape, and read as a table whose columns are its entries' keys.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from datetime import tzinfo
from functools import lru_cache
from typing import Any

from ml.errors import UnreadableFile
from ml.tables.columns import Records, Table
from ml.tables.dates import DateOrder
from ml.tables.numbers import parse_seconds
from ml.tables.rows import Row
from ml.tables.text import MAX_CELLS, storable
from ml.transcripts.turns import Conversation, RawWord
from ml.transcripts.utterance_table import ALL_COLUMNS, read_turns

Entry = dict[str, Any]

_DEEPEST = 6
_MOST_KEYS = 200
_WHO = {"speaker", "role", "channel"}
_WHEN = {"start", "start_ms"}
_COLUMNS = ALL_COLUMNS | {
    "text": f"decorated text,{ALL_COLUMNS['text']},word,transcription,phrase,value,"
    "alternatives content",
    "speaker": f"{ALL_COLUMNS['speaker']},alternatives speaker",
    "start_ms": f"{ALL_COLUMNS['start_ms']},offsets from",
    "end_ms": f"{ALL_COLUMNS['end_ms']},offsets to",
    "start": f"time in call secs,{ALL_COLUMNS['start']},start timestamp relative",
    "end": f"{ALL_COLUMNS['end']},end timestamp relative",
}
_LIST_OF_TURNS = re.compile(
    r"(?i)^$|transcri|segment|utterance|turn|message|dialog|conversation|chat|phrase|sentence|chunk"
)


def read_segments(
    document: Any, zone: tzinfo, order: DateOrder | None
) -> Records[Conversation] | None:
    """The conversations in a document, or None if it has no list of turns."""
    if not (entries := _turns_in(document)):
        return None
    entries = _as_whole_words(entries)
    header = list(dict.fromkeys(key for entry in entries for key in entry if key != "words"))
    header = header[:_MOST_KEYS]
    if len(entries) * len(header) > MAX_CELLS:
        raise UnreadableFile(f"is over the limit of {MAX_CELLS:,} values, counting missing ones")
    rows = [
        Row(number, tuple(_as_cell(entry.get(key)) for key in header))
        for number, entry in enumerate(entries, 1)
    ]
    table = Table.of(header, rows, _COLUMNS)
    words = {
        row.number: _words(entry.get("words") or (), table.cell(row, "text"))
        for row, entry in zip(rows, entries, strict=True)
    }
    read = read_turns(table, zone, order, words)
    problems = [
        UnreadableFile(str(p), location=p.location.replace("row", "entry")) for p in read.problems
    ]
    records = read.records
    if len(records) == 1:
        whole = (document if isinstance(document, dict) else {}) | {
            "locale": entries[0].get("locale")
        }
        reading = records[0].reading
        language = whole.get("language") or whole.get("language_code") or whole["locale"]
        stated = replace(
            reading,
            duration=_duration(whole, max((turn.end or 0 for turn in reading.turns), default=0)),
            language=language if isinstance(language, str) else None,
        )
        records = (replace(records[0], reading=stated),)
    return Records(records, tuple(problems), read.doubts)


def _turns_in(node: Any, key: str = "", depth: int = 0) -> list[Entry]:
    """The entries of the list below `node` that says most about who spoke and when."""
    if depth > _DEEPEST or not isinstance(node, dict | list):
        return []
    if isinstance(node, dict):
        lists = (_turns_in(value, name, depth + 1) for name, value in node.items())
        return max(filter(None, lists), key=_richness, default=[])
    objects = [item for item in node if isinstance(item, dict)]
    items = [_flattened(item) for item in objects]
    spoken = [item for item in items if "text" in _fields(tuple(item))]
    if not _are_turns(spoken, key):
        spoken = []
    elif _has(spoken, _WHO):
        return spoken
    nested = [_turns_in(item, key, depth + 1) for item in objects]
    if spoken and not any(_has(entries, _WHO) for entries in nested):
        return spoken
    return [entry for entries in _groups(items, nested) for entry in entries]


def _are_turns(entries: Sequence[Entry], key: str) -> bool:
    """Whether entries with a text are speech, unlike a call's notes, tags or attributes."""
    if _has(entries, _WHEN) and _has(entries, {"end", "end_ms", "length", "length_ms"}):
        return True
    is_named = _LIST_OF_TURNS.search(key) and not any("value" in entry for entry in entries[:20])
    has_both = (
        _has(entries, _WHO) and _has(entries, _WHEN) and not re.search(r"(?i)note|comment", key)
    )
    return bool(entries and (is_named or has_both))


def _groups(items: Sequence[Entry], nested: Sequence[list[Entry]]) -> Iterator[list[Entry]]:
    """Lists within a list are each one speaker's words, or else each a conversation."""
    is_several = sum(map(bool, nested)) > 1
    for number, (item, entries) in enumerate(zip(items, nested, strict=True), 1):
        keys = _fields(tuple(item))
        shared = {keys[field]: item[keys[field]] for field in keys.keys() & _WHO}
        if _has(entries, _WHO) or not shared:
            own_id = item.get(keys.get("id", "id"))
            shared = {"conversation id": own_id or f"#{number}"} if own_id or is_several else {}
        yield [shared | entry for entry in entries]


def _as_whole_words(entries: list[Entry]) -> list[Entry]:
    """The entries as they are, unless they are pieces such as " rou" and "ter": then each word."""
    keys = _fields(tuple(entries[0]))
    said = keys["text"]
    texts = [str(entry.get(said) or "") for entry in entries]
    if 4 * sum(bool(re.fullmatch(r" \S+", text)) for text in texts) < len(texts):
        return entries
    who = [keys[field] for field in keys.keys() & _WHO]
    ends = [keys[field] for field in keys.keys() & {"end", "end_ms"}]
    words = [entries[0] | {said: texts[0]}]
    for entry, text in zip(entries[1:], texts[1:], strict=True):
        if re.fullmatch(r"\S+", text) and all(entry.get(key) == words[-1].get(key) for key in who):
            words[-1] |= {said: words[-1][said] + text} | {key: entry.get(key) for key in ends}
        else:
            words.append(entry | {said: text})
    return words


def _has(entries: Sequence[Entry], fields: set[str]) -> bool:
    return any(fields & _fields(tuple(entry)).keys() for entry in entries[:20])


def _richness(entries: list[Entry]) -> tuple[bool, bool, bool, int]:
    """Sentences hold their punctuation, which a list of the same words may lack."""
    texts = [_as_cell(entry[_fields(tuple(entry))["text"]]) for entry in entries]
    size = sum(map(len, texts))
    return _has(entries, _WHO), _has(entries, _WHEN), any(" " in text for text in texts), size


@lru_cache(maxsize=256)
def _fields(keys: tuple[str, ...]) -> Mapping[str, str]:
    """Which key holds each field."""
    table = Table.of(keys[:_MOST_KEYS], (), _COLUMNS)
    return {field: table.heading(field) for field in table.positions}


def _flattened(item: Entry) -> Entry:
    """An entry with `{"sender": {"name": ...}}` as "sender name", and a pair as a start and end."""
    flat: Entry = {}
    for key, value in item.items():
        match key, value:
            case "timestamp" | "timestamps", [start, end]:
                flat |= {"start": start, "end": end}
            case ("alternatives", [dict(inner), *_]) | (_, dict(inner)):
                flat |= {
                    f"{key} {k}": v for k, v in inner.items() if not isinstance(v, dict | list)
                }
            case _ if key == "words" or not isinstance(value, list):
                flat[key] = value
    return flat


def _as_cell(value: Any) -> str:
    return "" if value is None else storable(str(value)).strip()


def _words(listed: Any, whole: str) -> list[RawWord]:
    """A turn's words with their times, unless an aligner has left some out."""
    timed = [word for word in listed if isinstance(word, dict)]
    texts = [str(word.get("word", word.get("text", ""))) for word in timed]
    if "".join("".join(texts).split()) != "".join(whole.split()):
        return []
    # Whisper starts each word with a space, and gives "715-139-0787" as three pieces.
    marks_words = any(text.startswith(" ") for text in texts)
    words: list[RawWord] = []
    for word, text in zip(timed, texts, strict=True):
        start, end = _times(word)
        if marks_words and words and not text.startswith(" ") and text.isascii():
            before, start, _ = words.pop()
            text = before + text
        words.append((text, start, end))
    return words


def _times(word: Entry) -> tuple[float | None, float | None]:
    keys = _fields(tuple(word))

    def time(field: str) -> float | None:
        for name, per_second in ((f"{field}_ms", 1000), (field, 1)):
            if name in keys and (value := word[keys[name]]) is not None:
                return (parse_seconds(value) if isinstance(value, str) else value) / per_second
        return None

    start, end, length = time("start"), time("end"), time("length")
    return start, start + length if end is None and start is not None and length else end


def _duration(document: Entry, last_word: float) -> float | None:
    """The stated length, if it is in the unit of the turns' times."""
    _, stated = _times({"start": 0} | {k: v for k, v in document.items() if _is_length(k, v)})
    return stated if stated and stated < 100 * last_word else None


def _is_length(key: str, value: Any) -> bool:
    return key.startswith("duration") and isinstance(value, int | float)
