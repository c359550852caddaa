"""Which call records are about which calls."""

from collections.abc import Collection, Sequence
from datetime import UTC, datetime, timedelta

from django.db.models import Q, QuerySet

from callqa.calls.models import Call, Key, Source
from callqa.intake.facts.merging import merge
from callqa.intake.facts.times import are_days_apart
from callqa.intake.models import CallRecord, Origin, Statement

# How far the start in a record without an id may lie from its call's.
SAME_START = timedelta(seconds=60)
_DAY = timedelta(days=1)


def calls_near(records: Collection[CallRecord]) -> QuerySet[Call]:
    """The calls that these records may be about, or were about before they were corrected."""
    keys = {key for record in records for key in (record.id_key, record.file_key) if key}
    ids = set(Key.objects.filter(digest__in=keys).values_list("call", flat=True))
    for record in records:
        if not record.names_call and record.started_at:
            near = Statement.objects.filter(_around(record.started_at), phone_key=record.phone_key)
            ids.update(near.values_list("call", flat=True))
    return Call.objects.filter(pk__in=ids)


def said_by_records(own: Sequence[Statement]) -> list[Statement]:
    """What the call records say about the call of which its files and senders say `own`."""
    facts, sources = merge(own), {s.source_id for s in own if s.source_id}

    def in_reach(records: QuerySet[CallRecord]) -> list[CallRecord]:
        # Two phone systems can both count from 1.
        return [r for r in records if not (sources and r.source_id) or r.source_id in sources]

    named = CallRecord.objects.filter(Q(id_key__in=facts.keys) | Q(file_key__in=facts.keys))
    if found := [r for r in in_reach(named) if _is_about(r, facts.keys, facts.started_at)]:
        return [_statement(record, record.started_at) for record in found]
    phones = {s.phone_key for s in own if s.phone_key}
    if not (phones and facts.started_at):
        return []
    of_number = CallRecord.objects.filter(_around(facts.started_at), phone_key__in=phones)
    unnamed = [record for record in in_reach(of_number) if not record.names_call]
    # The call keeps its own time, since the record's may have been read in the wrong zone.
    return [_statement(record, None) for record in _nearest(unnamed, facts.started_at, sources)]


def _around(moment: datetime) -> Q:
    return Q(started_at__range=(moment - _DAY, moment + _DAY))


def _is_about(record: CallRecord, keys: Collection[str], started_at: datetime | None) -> bool:
    """Whether a call record describes the call that has these keys.

    A matching id settles it. A file's name may be other calls' too, and then only the time does.
    """
    if not record.id_key or record.id_key in keys:
        return True
    if are_days_apart(record.started_at, started_at):
        return False
    namesakes = CallRecord.objects.filter(file_key=record.file_key, source=record.source_id)
    rivals = namesakes.exclude(pk=record.pk)
    if record.linked_key:
        rivals = rivals.exclude(linked_key=record.linked_key)
    times = rivals.values_list("started_at", flat=True)
    return all(are_days_apart(other, started_at) for other in times.iterator())


def _nearest(
    records: Sequence[CallRecord], started_at: datetime, sources: Collection[int]
) -> list[CallRecord]:
    """The records that begin closest to the call, if close enough. Each table has its own copy."""
    if not records:
        return []
    # Asterisk logs in UTC or in its own zone, and the table does not say which.
    zones = [UTC, *(source.zone for source in Source.objects.filter(pk__in=sources))]

    def gap(record: CallRecord) -> timedelta:
        assert record.clock_time
        possible = [record.zone, *zones]
        return min(abs(record.clock_time.replace(tzinfo=zone) - started_at) for zone in possible)

    least = min(*map(gap, records), SAME_START)
    return [record for record in records if gap(record) <= least]


def _statement(record: CallRecord, started_at: datetime | None) -> Statement:
    return Statement(
        origin=Origin.RECORD if record.source_id else Origin.UPLOADED_RECORD,
        digest=record.fingerprint,
        source_id=record.source_id,
        labels=[record.agent_label] if record.agent_label else [],
        external_id=record.external_id,
        started_at=started_at,
        time_basis=record.time_basis,
        direction=record.direction,
        site=record.site,
        fields=record.fields,
        keys=sorted({record.id_key, record.file_key} - {""}),
        phone_keys=record.phone_keys.split(),
        knows_phone=bool(record.phone_keys),
        phone_key=record.phone_key,
    )
