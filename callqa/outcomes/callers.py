"""Noting who called, in the transaction that stores a call. `repeats.py` does the rest later."""

from datetime import datetime
from functools import cache

from django.utils import timezone
from phonenumbers import convert_alpha_characters_in_number

from callqa.calls import keys
from callqa.calls.models import Call
from callqa.calls.signals import details_changed
from callqa.outcomes.models import Caller, CustomerOutcome
from ml.outcomes.repeats import WINDOW

# Some carriers spell these on the keypad in place of a number that was withheld.
_WITHHELD = ("anonymous", "restricted", "unavailable", "blocked", "unknown")


def note_caller(call: Call, phone_key: str, *, has_time: bool = True, linked_key: str = "") -> None:
    """Record the customer's number for a locked call, or with an empty key that it has none."""
    known = Caller.objects.filter(call=call).first()
    was_dialled = call.direction in (Call.Direction.OUTBOUND, Call.Direction.INTERNAL)
    if was_dialled or not (phone_key and call.started_at) or phone_key in _placeholders():
        if known:
            _withdraw(known)
        return
    facts = {
        "phone_key": phone_key,
        "started_at": call.started_at,
        "has_time": has_time,
        # Call records are deleted after a time, and their link with them.
        "linked_key": linked_key or (known.linked_key if known else ""),
    }
    if known and all(getattr(known, name) == value for name, value in facts.items()):
        return
    if known:
        _withdraw(known)
    Caller.objects.create(call=call, stale_since=timezone.now(), **facts)


def follow_length(call: Call, **_: object) -> None:
    """A call's length comes with its transcript, and shows if the next call is its transfer."""
    Caller.objects.filter(call=call).update(stale_since=timezone.now())


def _withdraw(caller: Caller) -> None:
    _unsettle(caller.phone_key, caller.started_at, but=caller.call_id)
    if CustomerOutcome.objects.filter(call=caller.call_id).update(
        was_repeated=None, is_repeat=None
    ):
        details_changed.send(CustomerOutcome, call_ids=[caller.call_id])
    caller.delete()


def _unsettle(phone_key: str, moment: datetime, but: int) -> None:
    """Have the number's calls around a moment worked out again, by way of the nearest two."""
    others = Caller.objects.filter(phone_key=phone_key).exclude(call=but).order_by("started_at")
    before = others.filter(started_at__range=(moment - WINDOW, moment)).last()
    after = others.filter(started_at__range=(moment, moment + WINDOW)).first()
    nearest = [each.pk for each in (before, after) if each]
    Caller.objects.filter(pk__in=nearest).update(stale_since=timezone.now())


@cache
def _placeholders() -> frozenset[str]:
    spelled = [convert_alpha_characters_in_number(word) for word in _WITHHELD]
    made_up = [digit * length for digit in "123456789" for length in (9, 10, 11)]
    numbers = [*spelled, *made_up, "1234567890", "123456789"]
    return frozenset(keys.phone_key(prefix + n) for n in numbers for prefix in ("", "+"))
