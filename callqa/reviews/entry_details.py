"""Following a change to what calls are filtered by, without deriving their entries afresh."""

from collections import defaultdict
from collections.abc import Iterable
from typing import Any

from django.db import transaction
from django.dispatch import Signal

from callqa.calls.models import Call
from callqa.fields.details import details_of
from callqa.fields.models import DETAIL_COLUMNS
from callqa.reviews.models import QueueEntry

AT_ONCE = 500

# Sent with `call_ids` and the `changes` to their columns. Reports follow it.
details_refreshed = Signal()


@transaction.atomic
def refresh_details(call_ids: Iterable[int], **_: object) -> None:
    ids = sorted(call_ids)
    for first in range(0, len(ids), AT_ONCE):
        _refresh(ids[first : first + AT_ONCE])


def _refresh(ids: list[int]) -> None:
    # In one order, and before their rows in the lists, as everywhere.
    list(Call.objects.filter(pk__in=ids).order_by("pk").select_for_update().values_list("pk"))
    details = details_of(ids)
    # One statement for all the calls to which a column's value is new.
    changed: dict[tuple[str, Any], list[int]] = defaultdict(list)
    for entry in QueueEntry.objects.filter(pk__in=ids).values("pk", *DETAIL_COLUMNS):
        for column, value in details[entry["pk"]].items():
            if entry[column] != value:
                changed[column, value].append(entry["pk"])
    for (column, value), calls in changed.items():
        QueueEntry.objects.filter(pk__in=calls).update(**{column: value})
        details_refreshed.send(QueueEntry, call_ids=calls, changes={column: value})
