"""Asterisk's call records, which FreePBX, Issabel and others also write."""

import re
from collections.abc import Sequence

from ml.tables.phones import is_extension
from ml.tables.rows import Row

_COLUMNS = (
    "accountcode,src,dst,dcontext,clid,channel,dstchannel,lastapp,lastdata,start,answer,end,"
    "duration,billsec,disposition,amaflags,uniqueid,userfield,peeraccount,linkedid,sequence"
)
_OUTCOMES = {"ANSWERED", "NO ANSWER", "BUSY", "FAILED", "CONGESTION", "CANCEL"}
_MACHINE_APPLICATION = re.compile(
    r"(?i)queue|voicemail\w*|background|playback|waitexten|confbridge"
)
_MACHINE_CONTEXT = re.compile(r"ext-queues|ext-group|ext-meetme|ivr-|app-announcement")


def implied_header(row: Row) -> Sequence[str] | None:
    """Asterisk's column names if the row is from its Master.csv, or else None.

    Master.csv has no header, but always the outcome in its 15th column.
    """
    if len(row.cells) < 16 or row.cells[14] not in _OUTCOMES:
        return None
    # The user field is logged only if asked for.
    return (_COLUMNS.replace(",userfield", "") if len(row.cells) == 20 else _COLUMNS).split(",")


def phone_on(channel: str, *, or_queue_member: bool = False) -> str:
    """The extension in a channel's name, such as "PJSIP/201-0a" or "Local/201@from-queue"."""
    found = re.match(r"\w+/(?:FMPR-)?(\d+)([-@])", channel)
    is_phone = found and is_extension(found[1]) and (or_queue_member or found[2] == "-")
    return found[1] if found and is_phone else ""


def reaches_machine(application: str, context: str) -> bool:
    """Whether the number that was called is that of a queue, ring group, menu or mailbox."""
    return bool(_MACHINE_APPLICATION.fullmatch(application) or _MACHINE_CONTEXT.match(context))
