"""Gathering what calls are filtered by, from wherever each part of it is stored."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Any

from django.db.models import Q

from callqa.calls.models import Call
from callqa.fields.models import (
    DETAIL_COLUMNS,
    FIELD_COLUMNS,
    CallField,
    Details,
    FieldValue,
    header_key,
    tidy,
)

# A value for each of `DETAIL_COLUMNS`.
CallDetails = dict[str, Any]

# By lookup, since the apps that own these lie above this one.
_TEXTS = {
    "direction": "direction",
    "mood": "summary__mood_end",
    "resolution": "summary__resolution",
}
_OTHERS = {
    "duration": "duration",
    "reason_id": "reason_found__reason",
    "satisfaction": "customer_outcome__satisfaction",
    "recommendation": "customer_outcome__recommendation",
    "was_repeated": "customer_outcome__was_repeated",
    "is_repeat": "customer_outcome__is_repeat",
}
# An alert that a later reading no longer finds counts for as long as it is open.
_STANDING = Q(alerts__is_found=True) | Q(
    alerts__is_found=False, alerts__acknowledged_at=None, alerts__cleared_by=None
)


def details_of(ids: Collection[int]) -> dict[int, CallDetails]:
    """The calls' details as they are now, by call id."""
    return _gather(ids)[0]


def details_to_store(ids: Collection[int]) -> dict[int, CallDetails]:
    """Like `details_of`, and it keeps the spelling of each value that is new to its field."""
    details, values = _gather(ids)
    FieldValue.objects.bulk_create(values, ignore_conflicts=True)
    return details


def store_details(model: type[Details], details: Mapping[int, CallDetails]) -> list[int]:
    """Bring the rows of these calls up to date, and give the ids of those that changed."""
    rows = model._default_manager.all()
    # One statement for all the calls that change alike.
    alike: dict[tuple[tuple[str, Any], ...], list[int]] = defaultdict(list)
    for row in rows.filter(pk__in=details).values("pk", *DETAIL_COLUMNS):
        if changes := tuple(each for each in details[row["pk"]].items() if row[each[0]] != each[1]):
            alike[changes].append(row["pk"])
    for changes, ids in alike.items():
        rows.filter(pk__in=ids).update(**dict(changes))
    return [pk for ids in alike.values() for pk in ids]


def _gather(ids: Collection[int]) -> tuple[dict[int, CallDetails], list[FieldValue]]:
    calls, fields = Call.objects.filter(pk__in=ids), list(CallField.objects.all())
    alerts = defaultdict(list)
    for pk, key in calls.filter(_STANDING).values_list("pk", "alerts__key"):
        alerts[pk].append(key)
    details, spellings = {}, dict[int, FieldValue]()
    for row in calls.order_by("pk").values("pk", "fields", *_TEXTS.values(), *_OTHERS.values()):
        values = _values_in(row["fields"], fields)
        for value in values:
            spellings.setdefault(value.pk, value)
        details[row["pk"]] = {
            **{column: row[lookup] or "" for column, lookup in _TEXTS.items()},
            **{column: row[lookup] for column, lookup in _OTHERS.items()},
            "alert_keys": pack_alerts(alerts[row["pk"]]),
            **dict.fromkeys(FIELD_COLUMNS),
            **{value.field.column: value.pk for value in values},
        }
    # In one order, so that two writers cannot wait for each other.
    return details, [spellings[pk] for pk in sorted(spellings)]


def _values_in(record: Mapping[str, str], fields: Sequence[CallField]) -> list[FieldValue]:
    """The values that a call's record has for these fields."""
    if not fields:
        return []
    cells = {header_key(header): text for header, text in record.items() if text.strip()}
    texts = [(field, cells.get(header_key(field.header), "")) for field in fields]
    return [
        FieldValue(id=pk, field=field, text=tidy(text))
        for field, text in texts
        if (pk := field.value_id(text)) is not None
    ]


def pack_alerts(keys: Iterable[str]) -> str:
    joined = ",".join(sorted(keys))
    return f",{joined}," if joined else ""


def unpack_alerts(packed: str) -> list[str]:
    return [key for key in packed.split(",") if key]
