"""A phone system's call records."""

import re
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime, tzinfo
from functools import cache
from pathlib import Path
from unicodedata import normalize

from ml.redaction.redact import redact_field
from ml.tables.columns import BadCell, Records, Table, quoted, read_table
from ml.tables.dates import DateOrder, parse_moment, shown_order
from ml.tables.phones import DIRECTIONS, Direction, is_extension, normalise_phone, tell_parties
from ml.tables.rows import Row

CALL_ID = (
    "Call id,unique id,contact id,conversation id,interaction id,call sid,call uuid,uuid,"
    "external id,call reference,recording id,session id,call,id"
)
FILE_NAME = "File name,recording file,recording file name,recording,file,audio file,audio,path"
COLUMNS = {
    "call_id": CALL_ID,
    "file_name": FILE_NAME,
    "agent": "Agent,agent id,agent email,agent username,agent login,agent name,agent extension,"
    "extension,ext,user,username,user id,operator,advisor,rep,answered by,handled by",
    "started_at": "Started at,start time,start,started,call date,call start,call start time,"
    "date time,timestamp,initiation timestamp,start stamp,call time,time,date and time",
    "date": "Date,start date,day",
    "time": "Time,call time,start time,time of day",
    "direction": "Direction,call direction,in/out",
    "phone": "Phone,phone number,customer phone,customer phone number,customer number,telephone,"
    "tel,mobile,number",
    "caller": "From,src,caller,caller number,caller id number,caller id,calling number,ani,cli,"
    "from number",
    "called": "To,dst,called,called number,callee,destination,destination number,dialed number,"
    "dnis,to number",
    "site": "Site,location,office,branch,call centre,call center",
}
_ASTERISK = (
    "accountcode,src,dst,dcontext,clid,channel,dstchannel,lastapp,lastdata,start,answer,end,"
    "duration,billsec,disposition,amaflags,uniqueid,userfield,peeraccount,linkedid,sequence"
)
_UNANSWERED = {"NO ANSWER", "BUSY", "FAILED", "CONGESTION"}


@dataclass(frozen=True, slots=True)
class CallRecord:
    """What a phone system's table says about one call.

    `fields` holds the other columns, redacted. `phone` and `file_name` are as written.
    """

    row: int
    call_id: str
    file_name: str
    agent: str
    started_at: datetime | None
    direction: Direction | None
    phone: str
    site: str
    fields: Mapping[str, str]


def read_call_records(
    path: Path,
    *,
    zone: tzinfo = UTC,
    date_order: DateOrder | None = None,
    columns: Mapping[str, str] | None = None,
) -> Records[CallRecord]:
    """One record a call, however many rows it has. `columns` takes the keys of `COLUMNS`."""
    table = read_table(
        path,
        COLUMNS,
        needs=[("call_id", "file_name")],
        columns=columns,
        implied_header=_asterisk_header,
    )
    order = date_order or shown_order(_when(table, row) for row in table.rows)
    redacted = cache(redact_field)  # Most columns hold the same few values again and again.
    legs = table.read(lambda row: _record(table, row, zone, order, redacted))
    calls: dict[str, list[CallRecord]] = defaultdict(list)
    for leg in legs.records:
        calls[leg.call_id or leg.file_name].append(leg)
    return Records(tuple(map(_one_call, calls.values())), legs.problems)


def base_name(path: str) -> str:
    return re.split(r"[/\\]", path.partition("?")[0])[-1]


def _asterisk_header(row: Row) -> Sequence[str] | None:
    """Asterisk's column names if the row is from its Master.csv, or else None.

    Master.csv has no header, but always the outcome in its 15th column.
    """
    is_master_csv = len(row.cells) >= 16 and row.cells[14] in {"ANSWERED", *_UNANSWERED}
    return _ASTERISK.split(",") if is_master_csv else None


def _when(table: Table, row: Row) -> str:
    """The date and the time, which may share a column or have one each under any name."""
    cells = [table.cell(row, field) for field in ("started_at", "date", "time")]
    clocks = [cell for cell in cells if re.match(r"\d\d?(?::\d\d|\.\d\d(?: ?[ap]m)?$)", cell, re.I)]
    day = next((cell for cell in cells if cell and cell not in clocks), "")
    if not clocks:
        return day
    day = day.removesuffix(" 00:00:00")
    return day if ":" in day else f"{day} {clocks[0]}".strip()


def _record(
    table: Table,
    row: Row,
    zone: tzinfo,
    order: DateOrder | None,
    redacted: Callable[[str, str], str],
) -> CallRecord:
    call_id, file_name = table.identifier(row, "call_id"), base_name(table.cell(row, "file_name"))
    if not call_id and not file_name:
        raise BadCell("There is neither a call id nor a file name.")
    written = table.cell(row, "direction")
    direction = DIRECTIONS.get(re.split(r"[\W_]", normalize("NFKC", written).casefold())[0])
    if written and not direction:
        raise BadCell(f"{quoted(written)} is not a direction. Write inbound, outbound or internal.")
    fields = table.other_cells(row)
    caller, called = table.identifier(row, "caller"), table.identifier(row, "called")
    # Asterisk's dst is the queue or the public number; the channel names the phone that answered.
    answered_on = re.match(r"\w+/(\d+)[-@]", fields.get("dstchannel", ""))
    if answered_on and is_extension(answered_on[1]) and not is_extension(caller):
        called = answered_on[1]
    placed_on = re.match(r"\w+/(\d+)-", fields.get("channel", ""))
    if placed_on and is_extension(placed_on[1]):
        caller = placed_on[1]
    parties = tell_parties(caller, called, direction)
    phone = table.identifier(row, "phone")
    when = _when(table, row)
    return CallRecord(
        row=row.number,
        call_id=call_id,
        file_name=file_name,
        agent=table.identifier(row, "agent") or parties.extension,
        started_at=parse_moment(when, zone, order) if when else None,
        direction=parties.direction,
        phone=phone if normalise_phone(phone) else parties.phone,
        site=table.cell(row, "site"),
        fields={name: redacted(name, cell) for name, cell in fields.items()},
    )


def _one_call(legs: Sequence[CallRecord]) -> CallRecord:
    """Merge the legs of a call into one record.

    A call starts with its first leg and belongs to the last agent who answered.
    """
    answered = [leg for leg in legs if not _UNANSWERED & {c.upper() for c in leg.fields.values()}]
    spoken = answered or list(legs)
    if all(leg.started_at for leg in spoken):
        spoken.sort(key=lambda leg: leg.started_at.timestamp() if leg.started_at else 0)
    legs = [*spoken, *legs]
    return replace(
        spoken[0],
        row=min(leg.row for leg in legs),
        file_name=next((leg.file_name for leg in legs if leg.file_name), ""),
        agent=next((leg.agent for leg in reversed(spoken) if leg.agent), ""),
        started_at=min((leg.started_at for leg in legs if leg.started_at), default=None),
        direction=next((leg.direction for leg in legs if leg.direction), None),
        phone=next((leg.phone for leg in legs if leg.phone), ""),
        site=next((leg.site for leg in legs if leg.site), ""),
        fields={name: cell for leg in reversed(legs) for name, cell in leg.fields.items()},
    )
