"""Working out which customers called again, in the background and newest first.

Calls come in any order, so each new or changed one has all its number's calls around it redone.
"""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from datetime import datetime, timedelta
from typing import NamedTuple

from django.db import transaction
from django.db.models import Max, QuerySet
from django.utils import timezone

from callqa.calls.models import Call
from callqa.calls.signals import details_changed
from callqa.outcomes.models import Caller, CustomerOutcome
from ml.outcomes.repeats import WINDOW, Leg, Neighbours, find_repeats

AT_ONCE = 400
# How far a call's effect reaches. The extra day is for the other legs of a contact.
REACH = WINDOW + timedelta(days=1)


class _Result(NamedTuple):
    """What is stored about a call's repeats. The default says that nothing is known."""

    earlier: int | None = None
    later: int | None = None
    is_waiting: bool = False
    is_repeat: bool | None = None
    was_repeated: bool | None = None


def settled_until() -> datetime | None:
    """The start of the latest call whose seven days are over.

    They are counted back from the newest call, and not from now: of a batch of last month's
    calls, the last week's may have repeats that were never brought in.
    """
    callers = Caller.objects.filter(started_at__lte=timezone.now())
    newest: datetime | None = callers.aggregate(newest=Max("started_at"))["newest"]
    return newest - WINDOW if newest else None


def work_out_some() -> bool:
    """Work out the repeats around the newest calls that need it. False if there were none."""
    until = settled_until()
    due = Caller.objects.filter(stale_since__isnull=False)
    if until and not due.exists():
        due = Caller.objects.filter(is_waiting=True, started_at__lte=until)
    if not (batch := list(due.order_by("-started_at")[:AT_ONCE])):
        return False
    first, last = batch[-1].started_at - REACH, batch[0].started_at + REACH
    around = Caller.objects.filter(
        phone_key__in={caller.phone_key for caller in batch},
        started_at__range=(first - REACH, last + REACH),
    )
    _store(dict(_changes(around, first, last, until)), batch)
    return True


def _changes(
    callers: QuerySet[Caller], first: datetime, last: datetime, until: datetime | None
) -> Iterator[tuple[int, _Result]]:
    """The results that have changed, among the calls from `first` to `last`."""
    legs, stored = defaultdict(list), {}
    for number, *row in callers.values_list(
        *("phone_key", "call", "started_at", "call__duration", "has_time", "linked_key"),
        *("earlier_call", "later_call", "is_waiting"),
        *("call__customer_outcome__is_repeat", "call__customer_outcome__was_repeated"),
    ):
        legs[number].append(leg := Leg(*row[: len(Leg._fields)]))
        stored[leg.id] = _Result(*row[len(Leg._fields) :])
    for own in legs.values():
        found = find_repeats(own)
        for leg in (leg for leg in own if first <= leg.started_at <= last):
            is_settled = until is not None and leg.started_at <= until
            if (new := _result(found.get(leg.id), stored[leg.id], is_settled)) != stored[leg.id]:
                yield leg.id, new


def _result(found: Neighbours | None, old: _Result, is_settled: bool) -> _Result:
    if found is None:
        return _Result()
    # Removing a call must not make the one before it resolved, or the next a first contact.
    is_repeat = bool(found.earlier or (old.is_repeat and old.earlier is None))
    was_repeated = bool(found.later or (old.was_repeated and old.later is None))
    is_waiting = not (was_repeated or is_settled)
    return _Result(*found, is_waiting, is_repeat, None if is_waiting else was_repeated)


@transaction.atomic
def _store(results: Mapping[int, _Result], batch: Collection[Caller]) -> None:
    named = {call for result in results.values() for call in (result.earlier, result.later) if call}
    calls = Call.objects.filter(pk__in={*results, *named, *(caller.pk for caller in batch)})
    # Calls first and in order, as everywhere else, so that no two writers wait for each other.
    present = list(calls.select_for_update().order_by("pk").values_list("pk", flat=True))
    stale_since = dict(Caller.objects.filter(pk__in=present).values_list("pk", "stale_since"))
    if not stale_since.keys() >= {*results, *named}:
        return  # One has gone since it was read. The next round starts afresh.
    callers = [
        Caller(
            call_id=call,
            earlier_call_id=each.earlier,
            later_call_id=each.later,
            is_waiting=each.is_waiting,
        )
        for call, each in results.items()
    ]
    Caller.objects.bulk_update(callers, ["earlier_call", "later_call", "is_waiting"], AT_ONCE)
    outcomes = [
        CustomerOutcome(call_id=call, is_repeat=each.is_repeat, was_repeated=each.was_repeated)
        for call, each in results.items()
    ]
    CustomerOutcome.objects.bulk_create(
        outcomes,
        update_conflicts=True,
        unique_fields=["call"],
        update_fields=["is_repeat", "was_repeated"],
    )
    unchanged = [each.pk for each in batch if stale_since.get(each.pk) == each.stale_since]
    Caller.objects.filter(pk__in=unchanged).update(stale_since=None)
    details_changed.send(CustomerOutcome, call_ids=list(results))
