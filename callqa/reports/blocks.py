"""The stretches of time that are rolled up, and noting which of them have changed.

A block is a week in UTC, cut in two where a month begins. So every week and month of a report is
a few blocks, give or take the hours by which the viewer's time zone differs.
"""

from collections.abc import Iterable
from datetime import UTC, datetime, timedelta

from django.db.models import Q
from django.utils import timezone

from callqa.reports.models import QUARTER_SECONDS, ChangedBlock, quarter_of

# Newer calls are reviewed and assessed again all the time, so they are always summed afresh.
RECENT = timedelta(days=31)
# Changes are noted from so long before a block is rolled up, which outlasts any transaction.
MARGIN = timedelta(hours=6)


def block_of(quarter: int) -> range:
    day = datetime.fromtimestamp(quarter * QUARTER_SECONDS, UTC).replace(hour=0, minute=0)
    monday, month = day - timedelta(days=day.weekday()), day.replace(day=1)
    next_month = (month + timedelta(days=31)).replace(day=1)
    start, stop = max(monday, month), min(monday + timedelta(days=7), next_month)
    return range(quarter_of(start), quarter_of(stop))


def rolled_up_before() -> int:
    """The quarter before which all blocks are rolled up."""
    return block_of(quarter_of(timezone.now() - RECENT - MARGIN)).start


def noted_before() -> int:
    """The quarter before which a change to a call's facts must be noted."""
    return block_of(quarter_of(timezone.now() - RECENT)).start


def unchanged_in(span: range) -> Q:
    """A filter for what is stored of the blocks that touch a stretch of time, if it still holds."""
    touches = Q(start__gte=block_of(span.start).start, start__lt=span.stop)
    return touches & ~Q(start__in=ChangedBlock.objects.values("start"))


def note_changes(quarters: Iterable[int]) -> None:
    """Take the blocks of these quarters out of use, in the transaction that changes their facts."""
    limit = noted_before()
    starts = {block_of(quarter).start for quarter in set(quarters) if quarter < limit}
    ChangedBlock.objects.bulk_create(ChangedBlock(start=start) for start in starts)
