"""When a call began, and how far that time can be trusted."""

import re
from datetime import UTC, datetime, time, timedelta

from callqa.intake.models import Import, TimeBasis

# Asterisk's unique id: perhaps the system's name, then the second in which the channel was made.
_UNIQUE_ID = re.compile(r"(?:[\w.-]+-)?(1[2-9]\d{8})\.\d+")


def start_time(
    written: datetime | None, call_id: str, batch: Import
) -> tuple[datetime | None, TimeBasis]:
    """The best time that a file gives for a call. `written` was read in the import's zone."""
    if unique_id := _UNIQUE_ID.fullmatch(call_id):
        exact = datetime.fromtimestamp(int(unique_id[1]), UTC)
        if not are_days_apart(written, exact):
            return exact, TimeBasis.EXACT
    if written and written.tzinfo is not batch.zone:
        return written, TimeBasis.EXACT
    if written and written.time() == time():
        return written, TimeBasis.DAY
    return written, TimeBasis.SOURCE_ZONE if batch.source else TimeBasis.ASSUMED_ZONE


def are_days_apart(one: datetime | None, other: datetime | None) -> bool:
    """Whether both times are known and more than a day apart.

    That is further than a wrong time zone or a date without a time could put them.
    """
    return bool(one and other and abs(one - other) > timedelta(days=1))
