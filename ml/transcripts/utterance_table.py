"""A table with a row for each utterance or chat message, of one conversation or of many."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime, tzinfo
from pathlib import Path

from ml.dialogue import Speaker
from ml.errors import UnreadableFile
from ml.tables.columns import BadCell, Records, Table, read_table
from ml.tables.dates import DateOrder, parse_moment, shown_order
from ml.tables.numbers import parse_number, parse_seconds
from ml.tables.rows import Row
from ml.transcripts.clock import from_start
from ml.transcripts.labels import one_spelling, role_of
from ml.transcripts.turns import Reading, Turn

_MILLISECONDS = "{0} ms,{0} time ms,{0} millis,{0} offset millis,{0} offset ms"
COLUMNS = {
    "text": "Text,utterance,message,message text,transcript,content,body,sentence,line",
    "id": "Conversation id,call id,chat id,dialogue id,dialog id,session id,contact id,"
    "interaction id,ticket id,thread id,conversation,call,chat,file name,file",
    "role": "Role,speaker role,participant role,sender type,author type,author role,speaker type",
    "speaker": "Speaker,speaker name,speaker label,speaker id,sender,author,from,participant,"
    "party,who,name,user",
    "channel": "Channel",
    "start_ms": _MILLISECONDS.format("start") + "," + _MILLISECONDS.format("begin"),
    "end_ms": _MILLISECONDS.format("end"),
    "start": "Start,start time,start s,start seconds,start sec,begin,offset,timestamp,time,sent at,"
    "created at,date time",
    "end": "End,end time,end s,end seconds,end sec,stop",
}
_CHANNELS = {"0": 0, "left": 0, "ch_0": 0, "1": 1, "right": 1, "ch_1": 1}
_HAS_DATE = re.compile(r"\d[-./]\d\d?[-./]\d|[^\W\d]{3}|^\d{10}")


@dataclass(frozen=True, slots=True)
class Conversation:
    id: str
    reading: Reading
    started_at: datetime | None = None


def read_utterance_table(
    path: Path, zone: tzinfo, date_order: DateOrder | None, columns: Mapping[str, str] | None
) -> Records[Conversation]:
    """Read the conversations in a table that has a row for each utterance.

    A conversation with a bad row is left out whole: half a call would be scored wrongly.
    """
    table = read_table(path, COLUMNS, needs=[("text",)], columns=columns, implied_header=_headless)
    order = date_order or shown_order(table.column("start"))
    spelling = one_spelling(table.column("speaker"))
    grouped: dict[str, list[Row]] = defaultdict(list)
    current = ""
    for row in table.rows:
        current = table.cell(row, "id") or current  # Merged cells hold their value once.
        grouped[current].append(row)

    def timed(row: Row, field: str) -> str | datetime | None:
        if cell := table.cell(row, f"{field}_ms"):
            return str(parse_number(cell, whole=True) / 1000)
        if _HAS_DATE.search(cell := table.cell(row, field)):
            return parse_moment(cell, zone, order)
        if cell and parse_seconds(re.sub(r"(?i) ?[ap]m$", "", cell)) < 0:
            raise BadCell("A time is negative.")
        return cell or None

    def read_row(row: Row) -> tuple[Turn, str | datetime | None, str | datetime | None]:
        table.identifier(row, "id")
        return _turn(table, row, spelling), timed(row, "start"), timed(row, "end")

    conversations: list[Conversation] = []
    problems: list[UnreadableFile] = []
    for key, rows in grouped.items():
        read = replace(table, rows=rows).read(read_row)
        problems += read.problems[:1]
        if not read.problems:
            stamps = [stamp for _, start, end in read.records for stamp in (start, end)]
            times, started_at = _offsets(stamps)
            turns = [
                replace(turn, start=times[2 * at], end=times[2 * at + 1])
                for at, (turn, _, _) in enumerate(read.records)
            ]
            conversations.append(Conversation(key, Reading(turns), started_at))
    return Records(tuple(conversations), tuple(problems))


def _headless(row: Row) -> Sequence[str] | None:
    is_turn = len(row.cells) == 2 and role_of(row.cells[0]) is not Speaker.UNKNOWN
    return ("Speaker", "Text") if is_turn and " " in row.cells[1] else None


def _turn(table: Table, row: Row, spelling: Mapping[str, str]) -> Turn:
    role, channel = table.cell(row, "role"), table.cell(row, "channel").casefold()
    voice = spelling[table.cell(row, "speaker")] or role
    if role_of(channel) is not Speaker.UNKNOWN:
        voice = voice or channel
    # Named speakers say more than their channels do.
    side = None if voice else _CHANNELS.get(channel)
    voice = voice or (f"Channel {channel}" if channel.isdecimal() else "")
    return Turn(voice, table.cell(row, "text"), channel=side, role=role_of(role))


def _offsets(stamps: Sequence[str | datetime | None]) -> tuple[list[float | None], datetime | None]:
    moments = [stamp for stamp in stamps if isinstance(stamp, datetime)]
    if not moments:
        return from_start([stamp if isinstance(stamp, str) else None for stamp in stamps]), None
    first = min(moments)
    if not any(moment.second or moment.microsecond for moment in moments):
        return [None] * len(stamps), first  # Whole minutes are too coarse to time a turn.
    times = [s.timestamp() - first.timestamp() if isinstance(s, datetime) else None for s in stamps]
    return [time and round(time, 3) for time in times], first
