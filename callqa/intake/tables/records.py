"""Call records, which may come before or after their calls."""

import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import replace
from datetime import timedelta
from pathlib import Path

from django.db import transaction
from django.db.models import QuerySet
from django.forms import model_to_dict

from callqa.calls.keys import keyed, name_key, phone_key, phone_keys
from callqa.calls.models import Call, Key, Source
from callqa.calls.removed import buried_among
from callqa.intake.arrival import is_unique
from callqa.intake.facts.records import calls_near
from callqa.intake.facts.times import start_time
from callqa.intake.facts.updating import update_facts
from callqa.intake.formats import without_suffixes
from callqa.intake.masking import masked_fields, masked_id, masked_label, storable
from callqa.intake.models import CallRecord, Import, TimeBasis
from callqa.intake.results import ImportResult, Progress, in_chunks, with_progress
from callqa.pacing import with_pauses
from ml.outcomes.surveys import is_comment, survey_columns
from ml.tables import call_records
from ml.tables.columns import read_table

CALLS_AT_ONCE = 20
WITHOUT_IDS = (
    "Some rows have no call id, so they find their calls by time and number. In Asterisk, set"
    " loguniqueid=yes in cdr.conf to make that certain."
)
_FACTS = [
    field.name
    for field in CallRecord._meta.fields
    if field.name not in ("id", "fingerprint", "source", "received_at")
]


def import_records(batch: Import, path: Path, progress: Progress) -> ImportResult:
    columns = batch.source.columns if batch.source else None
    read = call_records.read_call_records(
        path, zone=batch.zone, date_order=batch.order_of_dates, columns=columns
    )
    new, sources = 0, _same_phone_system(batch.source)
    row_of = _row_of_survey if not columns and may_be_survey_export(path) else _row
    records = with_progress(read.records, progress)
    for rows in with_pauses(_in_short_writes(row_of(batch, record) for record in records)):
        with transaction.atomic():
            changed = _not_removed(_changed(rows), sources)
            CallRecord.objects.bulk_create(
                changed, update_conflicts=True, unique_fields=["fingerprint"], update_fields=_FACTS
            )
            matched = _match(batch, calls_near(changed))
        # Calls that were being stored meanwhile, and could not see these records either.
        if (missed := calls_near(changed).exclude(pk__in=matched)).exists():
            with transaction.atomic():
                _match(batch, missed)
        new += len(changed)
    doubts = list(read.doubts)
    if not all(record.call_id or record.file_name for record in read.records):
        doubts.append(WITHOUT_IDS)
    return ImportResult("call record", len(read.records), new, read.problems, doubts=doubts)


def _in_short_writes(rows: Iterable[CallRecord]) -> Iterator[list[CallRecord]]:
    """Group the rows so that each group has few calls, which take far longer than rows do."""
    for chunk in in_chunks(rows):
        is_light = calls_near(chunk).count() <= CALLS_AT_ONCE
        yield from [chunk] if is_light else in_chunks(chunk, CALLS_AT_ONCE)


def _match(batch: Import, calls: QuerySet[Call]) -> list[int]:
    allowed = calls if batch.is_by_admin else calls.exclude(agent=batch.started_by)
    locked = list(allowed.select_for_update().order_by("pk"))
    for call in locked:
        update_facts(call)
    return [call.pk for call in locked]


def _row(batch: Import, record: call_records.CallRecord) -> CallRecord:
    started_at, time_basis = start_time(record.started_at, record.call_id, batch)
    offset = started_at.utcoffset() if started_at else None
    row = CallRecord(
        source=batch.source,
        id_key=name_key(record.call_id),
        file_key=name_key(without_suffixes(record.file_name)),
        linked_key=keyed("linked", record.linked_id) if record.linked_id else "",
        phone_key=phone_key(record.phone),
        phone_keys=" ".join(sorted(phone_keys(record.phone))),
        external_id=masked_id(record.call_id, record.phone),
        agent_label=masked_label(record.agent),
        started_at=started_at,
        time_basis=time_basis,
        utc_offset=offset // timedelta(minutes=1) if offset else 0,
        direction=record.direction or "",
        site=storable(record.site)[:100],
        fields=masked_fields(record.fields, names=batch.centre.masks_names, are_redacted=True),
    )
    row.fingerprint = row.fingerprint_in(batch.source_id)
    return row


def may_be_survey_export(path: Path) -> bool:
    """Whether it has a survey's answers, and nothing that only a phone system would know."""
    table = read_table(path, call_records.COLUMNS, needs=[])
    times = (table.heading(name) for name in ("started_at", "date") if name in table.positions)
    is_from_phones = table.positions.keys() & {"direction", "called"} or any(
        re.search("start|call|initiat|originat", heading, re.IGNORECASE) for heading in times
    )
    return not is_from_phones and survey_columns(path).has_answers


def _row_of_survey(batch: Import, record: call_records.CallRecord) -> CallRecord:
    """Without the customer's comments. Its time may be the answer's, so any other comes first."""
    fields = {name: cell for name, cell in record.fields.items() if not is_comment(name)}
    row = _row(batch, replace(record, fields=fields))
    if row.started_at == record.started_at:
        row.time_basis = TimeBasis.DAY
    return row


def _changed(records: Sequence[CallRecord]) -> list[CallRecord]:
    stored = CallRecord.objects.in_bulk([r.fingerprint for r in records], field_name="fingerprint")
    rows: dict[str, CallRecord] = {}
    for record in records:
        if earlier := rows.get(record.fingerprint) or stored.get(record.fingerprint):
            _complete(record, earlier)
        rows[record.fingerprint] = record
    return [
        row
        for key, row in rows.items()
        if key not in stored or model_to_dict(row, _FACTS) != model_to_dict(stored[key], _FACTS)
    ]


def _complete(record: CallRecord, earlier: CallRecord) -> None:
    """Keep what an earlier row knew and this one does not. It may be from another kind of table."""
    kept = [name for name in _FACTS if getattr(record, name) == ""]
    if earlier.started_at and (not record.started_at or earlier.time_basis < record.time_basis):
        kept += ["started_at", "time_basis", "utc_offset"]
    for name in kept:
        setattr(record, name, getattr(earlier, name))
    record.fields = earlier.fields | record.fields


def _same_phone_system(source: Source | None) -> set[int | None]:
    """The sources under which this import's records may have come before. None is an upload.

    That is any but another source that is still there, since two systems can both count from 1.
    """
    present = set(Source.objects.values_list("pk", flat=True))
    ever = {None, *range(1, max(present, default=0) + 1)}
    return ever - (present - {source.pk}) if source else ever


def _not_removed(records: list[CallRecord], sources: Collection[int | None]) -> list[CallRecord]:
    """Leave out the records that were erased, and those of erased calls."""
    for source in sources:
        buried = buried_among([record.fingerprint_in(source) for record in records])
        records = [record for record in records if record.fingerprint_in(source) not in buried]
    ids = [record.id_key for record in records if is_unique(record.external_id)]
    buried = buried_among([*ids, *(record.tombstone for record in records)])
    # A call that has only outlived its audio has tombstones too.
    buried -= set(Key.objects.filter(digest__in=buried).values_list("digest", flat=True))
    return [record for record in records if buried.isdisjoint([record.id_key, record.tombstone])]
