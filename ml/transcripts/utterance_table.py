"""A table with a row for each utterance or chat message, of one conversation or of many."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from datetime import datetime, tzinfo
from functools import partial
from itertools import groupby
from pathlib import Path

from ml.dialogue import Speaker
from ml.errors import UnreadableFile
from ml.tables.columns import BadCell, Records, Table, quoted, read_table
from ml.tables.dates import DateOrder, parse_moment, shown_order, stated_zone
from ml.tables.numbers import parse_number, parse_seconds
from ml.tables.rows import Row
from ml.transcripts.clock import TOO_COARSE, from_start, in_seconds
from ml.transcripts.labels import one_spelling, role_of
from ml.transcripts.turns import (
    MOST_CHARACTERS,
    MOST_TURNS,
    Conversation,
    RawWord,
    Reading,
    TooLong,
    Turn,
    voice_of,
)


def _in_units(names: str, units: str) -> str:
    return ",".join(f"{name} {unit}" for name in names.split(",") for unit in units.split(","))


_START = "start,start time,start offset,begin,begin time,begin offset,offset,timestamp,time"
_END = "end,end time,end offset,stop,stop time"
_MILLISECONDS, _SECONDS = "ms,msec,millis,milliseconds,in ms,in milliseconds", "s,sec,secs,seconds"
COLUMNS = {
    "text": "Text,utterance,message,message text,message body,message content,transcript,"
    "content,body,sentence,dialogue,line",
    "id": "Conversation id,call id,chat id,dialogue id,dialog id,session id,contact id,"
    "interaction id,ticket id,ticket number,case id,case number,thread id,transcript id,call sid,"
    "recording id,conversation,call,chat,ticket,thread,interaction,file name,file",
    "role": "Role,speaker role,participant role,sender type,author type,author role,speaker type,"
    "sender role,user type,participant type,participant purpose,from type",
    "speaker": "Speaker,speaker name,speaker label,speaker id,speaker tag,sender,sender name,"
    "author,author name,from,from name,participant,participant name,party,who,name,user,user name,"
    "speaker display name,display name",
    "channel": "Channel,channel id,channel index,media channel",
    "start_ms": _in_units(_START, _MILLISECONDS),
    "end_ms": _in_units(_END, _MILLISECONDS),
    "start": f"Start,{_in_units(_START, _SECONDS)},{_START},ts,timecode,sent at,created at,"
    "date time,absolute time",
    "end": f"End,{_in_units(_END, _SECONDS)},{_END},end ts",
}
# Apart from `COLUMNS`, which tell this kind of table from call records: those have durations too.
ALL_COLUMNS = COLUMNS | {
    "length_ms": _in_units("duration", _MILLISECONDS),
    "length": f"Duration,{_in_units('duration', _SECONDS)}",
}
_CHANNELS = {"0": 0, "left": 0, "ch_0": 0, "1": 1, "right": 1, "ch_1": 1}
_HAS_DATE = re.compile(r"\d[-./]\d\d?[-./]\d|[^\W\d]{3}.{0,30}\d{2}|^\d{10}")
_STATES_SECONDS = re.compile(r"(?:[\W_][sS]|(?i:secs?|seconds))\W*$")
_MOST_WORDS = MOST_CHARACTERS // 4
_Time = str | datetime | None


def read_utterance_table(
    path: Path, zone: tzinfo, date_order: DateOrder | None, columns: Mapping[str, str] | None
) -> Records[Conversation]:
    read = partial(
        read_table, path, ALL_COLUMNS, needs=[("text",)], columns=columns, implied_header=_headless
    )
    table = read(most_rows=MOST_TURNS + 1)
    if len(table.rows) > MOST_TURNS and "id" in table.positions:
        table = read()
    elif len(table.rows) > MOST_TURNS:
        _check_is_one_call(table)  # This refuses it, unless each row is one word.
        table = read(most_rows=_MOST_WORDS + 1)
    return read_turns(table, zone, date_order, {})


def read_turns(
    table: Table, zone: tzinfo, date_order: DateOrder | None, words: Mapping[int, list[RawWord]]
) -> Records[Conversation]:
    """Read the conversations in a table of `ALL_COLUMNS`. `words` are by row number.

    A conversation with a bad row is left out whole: half a call would be scored wrongly.
    """
    grouped: dict[str, list[Row]] = defaultdict(list)
    current = ""
    for row in table.rows:
        current = table.cell(row, "id") or current  # Merged cells hold their value once.
        grouped[current].append(row)
    doubts = _check_is_one_call(table) if "id" not in table.positions else ()
    order = date_order or shown_order(table.column("start"))
    zone = stated_zone(table, ["start"], zone)
    spelling = one_spelling(table.column("speaker"))
    states_unit = "start_ms" in table.positions or _STATES_SECONDS.search(table.heading("start"))

    def timed(row: Row, field: str) -> _Time:
        if cell := table.cell(row, f"{field}_ms"):
            milliseconds = parse_number(cell, whole=True)
            is_unix_time = milliseconds > 1e12
            return (
                parse_moment(f"{milliseconds:.0f}", zone)
                if is_unix_time
                else str(milliseconds / 1000)
            )
        if _HAS_DATE.search(cell := table.cell(row, field)) and not cell.endswith("seconds"):
            return parse_moment(cell, zone, order)
        if cell and parse_seconds(re.sub(r"(?i) ?[ap]m$", "", cell)) < 0:
            raise BadCell("A time is negative.")
        return cell or None

    def read_row(row: Row) -> tuple[Turn, _Time, _Time, _Time]:
        table.identifier(row, "id")
        turn = replace(_turn(table, row, spelling), words=words.get(row.number, ()))
        return turn, timed(row, "start"), timed(row, "end"), timed(row, "length")

    conversations: list[Conversation] = []
    problems: list[UnreadableFile] = []
    for key, rows in grouped.items():
        read = replace(table, rows=rows).read(read_row, to_first_problem=True)
        problems += read.problems
        if not read.problems:
            own_id = "" if re.fullmatch(r"#\d+", key) else key
            conversations.append(_conversation(own_id, read.records, bool(states_unit)))
    return Records(tuple(conversations), tuple(problems), doubts)


def _conversation(
    key: str, rows: Sequence[tuple[Turn, _Time, _Time, _Time]], states_unit: bool
) -> Conversation:
    stamps = [stamp for _, start, end, _ in rows for stamp in (start, end)]
    times, started_at = _offsets(stamps)
    written = list(filter(None, stamps))
    lack_unit = not states_unit and all(
        isinstance(stamp, str) and not re.search("[:a-z]", stamp) for stamp in written
    )
    spans: Sequence[Turn] = [
        replace(turn, start=0, end=parse_seconds(length) if isinstance(length, str) else None)
        for turn, _, _, length in rows
    ]
    if not lack_unit:  # A bare duration may be in another unit than the start.
        spans = in_seconds(spans).turns
    # One length on every row is the whole call's.
    lengths_vary = len({span.end for span in spans}) > 1 or len(rows) == 1
    turns = []
    for (turn, *_), span, start, end in zip(rows, spans, times[::2], times[1::2], strict=True):
        if end is None and start is not None and lengths_vary and span.end is not None:
            end = round(start + span.end, 3)
        turns.append(replace(turn, start=start, end=end))
    if written and all(time is None for time in times):
        reading = Reading(turns, doubts=(TOO_COARSE,))
    else:
        reading = in_seconds(turns) if lack_unit else Reading(turns)
    return Conversation(key, replace(reading, turns=_joined(reading.turns)), started_at)


def _joined(turns: Sequence[Turn]) -> Sequence[Turn]:
    """The turns as they are, unless each is one timed word: then each voice's run is a turn."""
    said = [turn for turn in turns if turn.text]
    timed = [turn for turn in said if any(map(str.isalnum, turn.text))]
    if len(timed) < 3 or any(turn.end is None for turn in timed):
        return turns
    if sum(" " in turn.text for turn in said) > len(said) / 20:
        return turns
    joined = []
    for _, run in groupby(said, key=lambda turn: (turn.voice, turn.channel, turn.role)):
        words: list[RawWord] = []
        for turn in run:
            if words and not any(map(str.isalnum, turn.text)):
                words[-1] = (words[-1][0] + turn.text, *words[-1][1:])
            else:
                words.append((turn.text, turn.start, turn.end))
        joined.append(replace(turn, text="", start=None, end=None, words=words))
    return joined


def _check_is_one_call(table: Table) -> tuple[str, ...]:
    """Refuse a table without ids that is too long for a call, and doubt one that may be several."""
    texts = table.column("text")
    likely = next(_likely_ids(table), None)
    advice = 'upload it again with that as the "Id column", or rename it "Conversation id"'
    most_rows = MOST_TURNS if any(" " in text for text in texts[:1000]) else _MOST_WORDS
    if len(texts) > most_rows or sum(map(len, texts)) > MOST_CHARACTERS:
        guess = f" It may be {quoted(likely)}." if likely else ""
        raise TooLong(f"Which column is the id of each call?{guess} Please {advice}")
    if likely:
        return (f"It was read as one call. If {quoted(likely)} tells calls apart, {advice}.",)
    return ()


def _likely_ids(table: Table) -> Iterator[str]:
    """The unused columns whose few values each fill one run of rows."""
    rows = table.rows[:1000]
    for at, name in enumerate(table.header[:100]):
        if at not in table.positions.values():
            cells = filter(None, (row.cells[at] for row in rows if at < len(row.cells)))
            runs = [value for value, _ in groupby(cells)]
            if 1 < len(runs) == len(set(runs)) <= len(rows) / 2 and not _is_measure(runs[0]):
                yield name


def _is_measure(cell: str) -> bool:
    return bool(re.fullmatch(r"-?\d{0,3}\.\d+(?:e-?\d+)?", cell))


def _headless(row: Row) -> Sequence[str] | None:
    is_turn = len(row.cells) == 2 and role_of(row.cells[0]) is not Speaker.UNKNOWN
    return ("Speaker", "Text") if is_turn and " " in row.cells[1] else None


def _turn(table: Table, row: Row, spelling: Mapping[str, str]) -> Turn:
    role, channel = table.cell(row, "role"), table.cell(row, "channel").casefold()
    label = spelling[table.cell(row, "speaker")]
    voice = voice_of(label) if label.isdecimal() or len(label) == 1 else label or role
    if role_of(channel) is not Speaker.UNKNOWN:
        voice = voice or channel
    # Named speakers say more than their channels do.
    side = None if voice else _CHANNELS.get(channel)
    voice = voice or (f"Channel {channel}" if channel.isdecimal() else "")
    return Turn(voice, table.cell(row, "text"), channel=side, role=role_of(role))


def _offsets(stamps: Sequence[_Time]) -> tuple[list[float | None], datetime | None]:
    moments = [stamp for stamp in stamps if isinstance(stamp, datetime)]
    if not moments:
        return from_start([stamp if isinstance(stamp, str) else None for stamp in stamps]), None
    first = min(moments)
    if not any(moment.second or moment.microsecond for moment in moments):
        return [None] * len(stamps), first  # Whole minutes are too coarse to time a turn.
    times = [s.timestamp() - first.timestamp() if isinstance(s, datetime) else None for s in stamps]
    return [time and round(time, 3) for time in times], first
