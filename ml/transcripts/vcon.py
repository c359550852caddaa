"""vCon: a wrapper around recordings, their transcripts, and chats. Its URLs are never fetched."""

import base64
from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import UTC, datetime, tzinfo
from pathlib import PurePosixPath
from typing import Any

from ml.dialogue import Speaker
from ml.errors import UnreadableFile
from ml.tables.columns import BadCell, Records
from ml.tables.dates import parse_moment
from ml.tables.json_lines import parse_json
from ml.tables.text import decode, storable
from ml.transcripts.json_documents import read_json
from ml.transcripts.labels import role_of
from ml.transcripts.plain_text import read_plain_text
from ml.transcripts.turns import Conversation, Reading, Turn

_NEITHER = {"supervisor", "sme", "thirdparty"}
_SUFFIXES = {"mpeg": ".mp3", "mp3": ".mp3", "mp4": ".m4a", "ogg": ".ogg", "webm": ".webm"}


@dataclass(frozen=True, slots=True)
class InlineAudio:
    data: bytes
    suffix: str
    started_at: datetime | None = None


def is_vcon(document: Any) -> bool:
    return isinstance(document, dict) and "parties" in document and "dialog" in document


def read_vcon(document: Any, zone: tzinfo) -> Records[Conversation]:
    """The first transcript of each recording or, failing those, the chat."""
    found = list(_transcripts(document, zone)) or [_chat(document, zone)]
    uuid = storable(str(document.get("uuid") or "")[:255])
    ids = [uuid] if len(found) == 1 else [f"{uuid}-{n + 1}" for n in range(len(found))]
    return Records(tuple(replace(one, id=key) for one, key in zip(found, ids, strict=True)), ())


def _transcripts(document: Any, zone: tzinfo) -> Iterator[Conversation]:
    firsts: dict[str, Any] = {}
    for analysis in document.get("analysis") or ():
        if "transcript" in analysis.get("type", "") and analysis.get("body"):
            firsts.setdefault(str(analysis.get("dialog")), analysis)
    dialogs = dict(enumerate(document["dialog"]))
    for analysis in firsts.values():
        dialog = dialogs.get(_first(analysis.get("dialog") or 0), {})
        reading = _transcript(_body(analysis), zone)
        turns = _with_roles(reading, dialog.get("parties"), document["parties"])
        yield Conversation("", replace(reading, turns=turns), _start(dialog, zone))


def _with_roles(reading: Reading, numbers: Any, parties: Any) -> list[Turn]:
    """The turns with their parties' roles, where a name or a channel ties them to a party.

    A recording lists its parties by channel. A recogniser's "speaker 0" need not be party 0.
    """
    roles = {number: _role(party) for number, party in enumerate(parties)}
    named = {p["name"].casefold(): roles[n] for n, p in enumerate(parties) if p.get("name")}
    has_channels = {turn.channel for turn in reading.turns} == {0, 1}
    listed = numbers if has_channels and isinstance(numbers, list) and len(numbers) == 2 else ()
    channels = {side: roles.get(n) for side, n in enumerate(listed) if isinstance(n, int)}

    def role(turn: Turn) -> Speaker:
        stated = (turn.role, named.get(turn.voice.casefold()), channels.get(turn.channel or 0))
        return next((r for r in stated if r and r is not Speaker.UNKNOWN), Speaker.UNKNOWN)

    return [replace(turn, role=role(turn)) for turn in reading.turns]


def _chat(document: Any, zone: tzinfo) -> Conversation:
    if messages := [d for d in document["dialog"] if d.get("type") == "text" and d.get("body")]:
        turns = [_message(message, document["parties"]) for message in messages]
        starts = list(filter(None, (_start(message, zone) for message in messages)))
        if len(starts) == len(turns) and len(set(starts)) > 1:
            first = min(starts).timestamp()
            offsets = (round(start.timestamp() - first, 3) for start in starts)
            turns = [replace(turn, start=at) for turn, at in zip(turns, offsets, strict=True)]
        return Conversation("", Reading(turns), min(starts, default=None))
    if recordings(document):
        raise UnreadableFile("holds a recording but no transcript")
    raise UnreadableFile("holds no transcript or recording of its own, and links are not followed")


def recordings(document: Any, zone: tzinfo = UTC) -> list[InlineAudio]:
    return [
        InlineAudio(_base64(dialog["body"]), _suffix(dialog), _start(dialog, zone))
        for dialog in document["dialog"]
        if dialog.get("type") == "recording" and dialog.get("body")
    ]


def _suffix(dialog: Any) -> str:
    named = PurePosixPath(dialog.get("filename") or "").suffix.lower()
    if named[1:].isascii() and named[1:].isalnum() and len(named) <= 5:
        return named
    media_type = dialog.get("mediatype") or dialog.get("mimetype") or ""
    return _SUFFIXES.get(media_type.rpartition("/")[2].removeprefix("x-"), ".wav")


def _start(dialog: Any, zone: tzinfo) -> datetime | None:
    try:
        return parse_moment(str(dialog["start"]), zone) if dialog.get("start") else None
    except BadCell as error:
        raise UnreadableFile(str(error), location='a dialog\'s "start"') from None


def _transcript(body: Any, zone: tzinfo) -> Reading:
    if isinstance(body, str) and not body.lstrip().startswith(("{", "[{")):
        return read_plain_text(body)
    read = read_json(parse_json(body) if isinstance(body, str) else body, zone)
    if read.problems:
        raise read.problems[0]
    (only,) = read.records
    return only.reading


def _message(dialog: Any, parties: Any) -> Turn:
    number = _first(dialog.get("originator", dialog["parties"]))
    party = parties[number]
    return Turn(party.get("name") or f"Party {number}", _body(dialog), role=_role(party))


def _role(party: Any) -> Speaker:
    role = party.get("role") or (party.get("meta") or {}).get("role") or ""
    return Speaker.OTHER if role in _NEITHER else role_of(role)


def _first(numbers: Any) -> Any:
    return numbers[0] if isinstance(numbers, list) else numbers


def _body(part: Any) -> Any:
    body = part["body"]
    if part.get("encoding") == "base64url":
        return decode(_base64(body))
    return parse_json(body) if part.get("encoding") == "json" and isinstance(body, str) else body


def _base64(body: str) -> bytes:
    return base64.urlsafe_b64decode(body + "==")
