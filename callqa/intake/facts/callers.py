"""Which customer made a call, for finding repeat calls."""

from collections.abc import Collection

from callqa.calls.models import Call
from callqa.intake.facts.merging import stating_phone
from callqa.intake.models import CallRecord, Statement, TimeBasis
from callqa.outcomes.callers import note_caller


def update_caller(call: Call, statements: Collection[Statement]) -> None:
    said = stating_phone(statements)
    records = CallRecord.objects.filter(
        fingerprint__in=[s.digest for s in statements if s.is_record]
    )
    note_caller(
        call,
        said.phone_key if said else "",
        has_time=any(s.started_at and s.time_basis != TimeBasis.DAY for s in statements),
        linked_key=max(records.values_list("linked_key", flat=True), default=""),
    )
