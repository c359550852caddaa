"""A phone system's call records."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime, tzinfo
from functools import cache, partial
from pathlib import Path

from ml.redaction.redact import redact_field
from ml.tables import asterisk
from ml.tables.columns import BadCell, Records, Table, quoted, read_table
from ml.tables.dates import DateOrder, parse_moment, shown_order, stated_zone
from ml.tables.parties import direction_in, is_unanswered, last_agent, number_in, person_in
from ml.tables.phones import Direction, is_extension, normalise_phone, tell_parties
from ml.tables.rows import Row
from ml.tables.zones import ZONE_IN_HEADING, zone_of_column

CALL_ID = (
    "Call id,unique id,contact id,conversation id,interaction id,call sid,call uuid,uuid,sid,"
    "external id,call reference,call guid,recording id,session id,correlation id,"
    "global call id call id,call,id"
)
FILE_NAME = (
    "File name,recording file,recording file name,recording,file,audio file,audio,path,"
    "recording path,recording location"
)
COLUMNS = {
    "call_id": CALL_ID,
    "file_name": FILE_NAME,
    "agent": "Agent,agent id,agent email,agent username,agent login,agent name,agent extension,"
    "extension,ext,upn,user principal name,user,username,user email,user id,users interacted,users,"
    "agents,operator,advisor,rep,handled by,answered by",
    "started_at": "Started at,start time,start,started,call date,call start,call start time,"
    "date time,timestamp,initiation timestamp,start stamp,start date time,start timestamp,"
    "conversation start,date started,call started,call time,time,date and time,"
    "date time origination",
    "date": "Date,start date,day",
    "time": "Time,call time,start time,time of day",
    "direction": "Direction,call direction,in/out,initial direction",
    "phone": "Phone,phone number,customer phone,customer phone number,customer number,telephone,"
    "tel,mobile,external number,contact number,number",
    "caller": "From,src,caller number,caller id number,calling number,from number,caller,caller id,"
    "ani,cli,call from,calling party,calling party number",
    "called": "To,dst,called number,callee number,destination number,dialed number,dialled number,"
    "to number,called,callee,destination,dnis,call to,called party,called party number,"
    "final called party number",
    "site": "Site,location,office,branch,call centre,call center",
}
# Columns that help to read the others, and are kept as fields all the same.
_HINTS = {
    "kind": "initiation method,call type,type",
    "outcome": "disposition,call result,result,outcome",
    "status": "status,call status,state",
    "zone": "time zone,tz",
    **{name: name for name in ("channel", "dstchannel", "lastapp", "dcontext", "linkedid")},
}
_OUTSIDE = (Direction.INBOUND, Direction.OUTBOUND)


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
    # Shared by the records of one call that passed through a queue or was transferred.
    linked_id: str = ""


@dataclass(frozen=True, slots=True)
class _Leg:
    """One row. `answered_on` is the extension that picked up, if any did."""

    record: CallRecord
    key: str
    is_answered: bool
    answered_on: str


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
        implied_header=asterisk.implied_header,
    )
    hints = Table.of(table.header, table.rows, _HINTS)
    reader = _LegReader(
        table,
        hints,
        stated_zone(table, ["started_at", "date", "time"], zone),
        date_order or shown_order(_when(table, row) for row in table.rows),
    )
    legs = table.read(reader.read)
    calls: dict[str, list[_Leg]] = defaultdict(list)
    linked: dict[str, list[_Leg]] = defaultdict(list)
    for leg in legs.records:
        calls[leg.key].append(leg)
        linked[leg.record.linked_id].append(leg)
    wholes = {key: _one_call(its_legs) for key, its_legs in linked.items() if key}
    records = (_as_part_of(wholes.get(own[0].record.linked_id), own) for own in calls.values())
    return Records(tuple(records), legs.problems, tuple(_doubts(table, hints, legs.records)))


def base_name(path: str) -> str:
    return re.split(r"[/\\]", path.partition("?")[0])[-1]


def _when(table: Table, row: Row) -> str:
    """The date and the time, which may share a column or have one each under any name."""
    cells = [table.cell(row, field) for field in ("started_at", "date", "time")]
    clocks = [cell for cell in cells if re.match(r"\d\d?(?::\d\d|\.\d\d(?: ?[ap]m)?$)", cell, re.I)]
    day = next((cell for cell in cells if cell and cell not in clocks), "")
    if not clocks:
        return day
    day = day.removesuffix(" 00:00:00")
    return day if ":" in day else f"{day} {clocks[0]}".strip()


class _LegReader:
    def __init__(self, table: Table, hints: Table, zone: tzinfo, order: DateOrder | None) -> None:
        self.table, self.hints, self.zone, self.order = table, hints, zone, order
        self.redacted = cache(redact_field)  # Most columns hold the same few values many times.

    def read(self, row: Row) -> _Leg:
        cell, hint = partial(self.table.identifier, row), partial(self.hints.cell, row)
        call_id, file_name = cell("call_id"), base_name(self.table.cell(row, "file_name"))
        is_answered = not (is_unanswered(hint("outcome")) or is_unanswered(hint("status")))
        caller = asterisk.phone_on(hint("channel")) or number_in(cell("caller"))
        called = number_in(cell("called"))
        # Asterisk's dst is the queue or the public number; the channel names the phone that rang.
        rang = asterisk.phone_on(hint("dstchannel"), or_queue_member=True)
        if rang and (is_extension(called) or not is_extension(caller)):
            called = rang
        is_person = rang or not asterisk.reaches_machine(hint("lastapp"), hint("dcontext"))
        answered_on = called if is_answered and is_person and is_extension(called) else ""
        kind = direction_in(hint("kind"))
        if kind is Direction.INTERNAL and is_extension(caller) != is_extension(called):
            kind = None  # A call's type may be "Local" as opposed to "Long distance".
        stated = direction_in(cell("direction")) or kind
        parties = tell_parties(caller, called, stated)
        if parties.direction in (Direction.OUTBOUND, Direction.INTERNAL):
            agent = parties.extension or person_in(caller)
        else:
            agent = answered_on or (person_in(called) if stated and is_answered else "")
        phone = cell("phone") if normalise_phone(cell("phone")) else parties.phone
        record = CallRecord(
            row=row.number,
            call_id=call_id,
            file_name=file_name,
            agent=last_agent(cell("agent")) or agent,
            started_at=self._started_at(row),
            direction=parties.direction,
            phone=phone,
            site=self.table.cell(row, "site"),
            fields={k: self.redacted(k, v) for k, v in self.table.other_cells(row).items()},
            linked_id=hint("linkedid"),
        )
        key = call_id or file_name or _key_without_id(record, hint("channel"), hint("dcontext"))
        return _Leg(record, key, is_answered, answered_on)

    def _started_at(self, row: Row) -> datetime | None:
        if not (when := _when(self.table, row)):
            return None
        named = self.hints.cell(row, "zone")
        if (zone := zone_of_column(named[:80], self.zone)) is None:
            raise BadCell(f"{quoted(named)} is an unclear time zone. Write it like UTC+01:00.")
        return parse_moment(when, zone, self.order)


def _key_without_id(record: CallRecord, channel: str, context: str) -> str:
    """What the legs of a call share when Asterisk does not log their id."""
    if not (channel and context):
        raise BadCell("There is neither a call id nor a file name.")
    if not (record.started_at and record.phone):
        raise BadCell(
            "There is neither a unique id nor a customer's number to find the call by."
            " Set loguniqueid=yes in Asterisk's cdr.conf."
        )
    # Channels are numbered afresh when Asterisk restarts.
    return f"{channel} {record.phone} {record.started_at.date()}"


def _one_call(legs: Sequence[_Leg]) -> CallRecord:
    """Merge the legs of a call into one record.

    A call starts with its first leg and belongs to the last agent who answered.
    """
    spoken = [leg for leg in legs if leg.is_answered] or list(legs)
    if all(leg.record.started_at for leg in spoken):
        spoken.sort(key=lambda leg: at.timestamp() if (at := leg.record.started_at) else 0)
    records = [leg.record for leg in (*spoken, *legs)]
    outside = [record for record in records if record.direction in _OUTSIDE]
    direction = next((r.direction for r in (*outside, *records) if r.direction), None)
    phone = next((record.phone for record in records if record.phone), "")
    return replace(
        records[0],
        row=min(record.row for record in records),
        file_name=next((record.file_name for record in records if record.file_name), ""),
        agent=_last_agent(spoken, direction),
        started_at=min((r.started_at for r in records if r.started_at), default=None),
        direction=direction,
        phone=phone,
        site=next((record.site for record in records if record.site), ""),
        fields={name: cell for r in reversed(records) for name, cell in r.fields.items()},
    )


def _last_agent(legs: Sequence[_Leg], direction: Direction | None) -> str:
    """In a customer's call, a leg between two extensions hands it to the one that picks up."""
    for leg in reversed(legs):
        hands_over = direction in _OUTSIDE and leg.record.direction is Direction.INTERNAL
        if agent := leg.answered_on if hands_over else leg.record.agent:
            return agent
    return ""


def _as_part_of(whole: CallRecord | None, legs: Sequence[_Leg]) -> CallRecord:
    """The record of these legs, with what it lacks taken from all the legs linked to them."""
    own = _one_call(legs)
    if whole is None:
        return own
    direction = own.direction if own.direction in _OUTSIDE else whole.direction
    answered = sorted((leg for leg in legs if leg.is_answered), key=lambda leg: leg.record.row)
    agent = own.agent if direction is own.direction else _last_agent(answered, direction)
    return replace(
        own,
        agent=agent or whole.agent,
        direction=direction,
        phone=own.phone or whole.phone,
    )


def _doubts(table: Table, hints: Table, legs: Sequence[_Leg]) -> Iterator[str]:
    zones = sorted({cell[:80] for cell in hints.column("zone") if cell})
    if name := next((name for name in zones if not ZONE_IN_HEADING.search(name)), None):
        yield (
            f"{quoted(name)} is not a time zone that CallQA knows, so it was not used."
            " Write it like UTC+01:00 or Europe/Paris."
        )
    elif len(zones) > 1:
        yield (
            f"Each row's time was read in its own {quoted(hints.heading('zone'))}."
            " If that is the customer's zone, rename the column."
        )
    unknown = (cell for cell in table.column("direction") if not direction_in(cell))
    if word := next(filter(last_agent, unknown), None):
        yield (
            f"{quoted(word)} is not a direction that CallQA knows, so it was not used."
            " Write inbound, outbound or internal."
        )
    if {"caller", "called"} <= table.positions.keys() and "phone" not in table.positions:
        rows = [leg.record.row for leg in legs if leg.record.phone and not leg.record.direction]
        if rows:
            yield (
                f"Some rows, such as row {rows[0]}, do not show who called whom, so the caller was"
                ' taken for the customer. Add a column "Direction".'
            )
