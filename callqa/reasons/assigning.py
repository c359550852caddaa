"""Giving calls their reasons, by the examples that each reason has."""

from collections.abc import Collection, Iterable, Sequence

import numpy as np
from django.db import transaction
from django.db.models import F, QuerySet

from callqa.calls.models import Call
from callqa.calls.signals import details_changed
from callqa.reasons.following import check_names_from
from callqa.reasons.models import TEACHES, CallReason
from callqa.reasons.statements import current_encoder, encode_calls, stacked
from ml.reasons.clustering import Labels
from ml.reasons.examples import NO_REASON, Examples

CALLS_AT_ONCE = 500
MOST_CORRECTIONS = 2000
# Of the three nearest examples that decide a call's fit, one correction can be two.
CORRECTION_WEIGHT = 2
# An example whose summary now quotes something less like it than this is an example no more.
SAME_STATEMENT = 0.9


def encoded() -> QuerySet[CallReason]:
    return CallReason.objects.filter(encoder=current_encoder().name, vector__isnull=False)


def labels_of(reasons: Iterable[int | None]) -> Labels:
    return np.array([pk or NO_REASON for pk in reasons], np.intp)


def load_examples(without: Collection[int] = ()) -> Examples:
    """The examples and latest corrections of all reasons but these."""
    teaching = encoded().filter(TEACHES).order_by(F("corrected_at").desc(nulls_last=True), "pk")
    rows = teaching.values_list("vector", "reason__merged_into", "reason", "corrected_by")
    corrections = [row for row in rows if row[3]][:MOST_CORRECTIONS]
    chosen = [row for row in rows if not row[3]] + corrections * CORRECTION_WEIGHT
    chosen = [row for row in chosen if row[2] not in without]
    vectors = stacked(row[0] for row in chosen)
    return Examples(vectors, labels_of(row[1] or row[2] for row in chosen))


def assign_calls(ids: Sequence[int], *, encode_again: bool = False) -> None:
    """Give each call the reason that fits it. Examples and corrected calls keep theirs."""
    encoder = current_encoder()
    revisions = dict(Call.objects.filter(pk__in=ids).values_list("pk", "revision"))
    stored = CallReason.objects.in_bulk(revisions)
    rows = [stored.get(pk) or CallReason(call_id=pk) for pk in revisions]
    seen = {row.pk: _state(row) for row in rows}
    stale = [row for row in rows if encode_again or row.encoder != encoder.name]
    vectors = encode_calls([row.pk for row in stale], encoder)
    for row in stale:
        _set_vector(row, vectors.get(row.pk), encoder.name)
    _classify([row for row in rows if not (row.is_example or row.corrected_by_id)])
    if changed := [row for row in rows if _state(row) != seen[row.pk]]:
        _store(changed, revisions, seen)


def _state(row: CallReason) -> tuple[object, ...]:
    return row.reason_id, row.is_example, row.corrected_at, row.encoder, bytes(row.vector or b"")


def _set_vector(row: CallReason, vector: bytes | None, encoder: str) -> None:
    if row.is_example and row.encoder == encoder:
        pair = stacked([row.vector, vector])
        row.is_example = len(pair) == 2 and bool(pair[0] @ pair[1] >= SAME_STATEMENT)
    row.vector, row.encoder = vector, encoder


def _classify(rows: Sequence[CallReason]) -> None:
    found = {}
    if stated := [row for row in rows if row.vector]:
        vectors, before = stacked(r.vector for r in stated), labels_of(r.reason_id for r in stated)
        reasons = load_examples().classify(vectors, before)
        found = {r.pk: int(pk) for r, pk in zip(stated, reasons, strict=True) if pk != NO_REASON}
    for row in rows:
        row.reason_id = found.get(row.pk)


@transaction.atomic
def _store(
    rows: Sequence[CallReason], revisions: dict[int, int], seen: dict[int, tuple[object, ...]]
) -> None:
    """Store the rows, except of calls that were masked, corrected or removed meanwhile."""
    now = lock_calls([row.pk for row in rows])
    stored = CallReason.objects.in_bulk(now)
    old = {pk: stored.get(pk) or CallReason(call_id=pk) for pk in now}
    rows = [
        row
        for row in rows
        if now.get(row.pk) == revisions[row.pk] and _state(old[row.pk]) == seen[row.pk]
    ]
    check_names_from([row.pk for row in rows if old[row.pk].is_example and not row.is_example])
    CallReason.objects.bulk_create(
        rows,
        update_conflicts=True,
        unique_fields=["call"],
        update_fields=["reason", "is_example", "encoder", "vector"],
    )
    if moved := [row.pk for row in rows if row.reason_id != old[row.pk].reason_id]:
        details_changed.send(CallReason, call_ids=moved)


def move_calls(rows: QuerySet[CallReason], reason: int, **changes: object) -> None:
    """Give these calls a reason, in the caller's transaction."""
    ids = lock_calls(list(rows.values_list("pk", flat=True)))
    rows.filter(pk__in=ids).update(reason=reason, **changes)
    details_changed.send(CallReason, call_ids=list(ids))


def lock_calls(ids: Collection[int]) -> dict[int, int]:
    """Lock the calls that still exist, and give their revisions by id."""
    calls = Call.objects.select_for_update().filter(pk__in=ids).order_by("pk")
    return dict(calls.values_list("pk", "revision"))
