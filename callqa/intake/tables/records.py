"""Call records, which may come before or after their calls."""

from collections.abc import Collection
from datetime import time
from pathlib import Path

from django.db import transaction
from django.db.models import Q
from django.forms import model_to_dict

from callqa.calls import lifecycle
from callqa.calls.dialogues import assign_speakers
from callqa.calls.keys import keyed, name_key, phone_key
from callqa.calls.models import Call, Key
from callqa.calls.removed import buried_among
from callqa.intake.agents import agent_known_as
from callqa.intake.formats import without_suffixes
from callqa.intake.masking import id_has_key, masked_fields, masked_id, masked_label, storable
from callqa.intake.models import CallRecord, Import
from callqa.intake.pairing import are_days_apart
from callqa.intake.results import ImportResult, in_chunks
from callqa.intake.tables.past_scores import attach_past_scores
from callqa.reviews.announcing import tell_new_team
from callqa.reviews.queue_entries import refresh_entry
from ml.tables import call_records

_FACTS = [
    *("id_key", "file_key", "phone_key", "external_id"),
    *("agent_label", "started_at", "direction", "site", "fields"),
]


def import_records(batch: Import, path: Path) -> ImportResult:
    columns = batch.source.columns if batch.source else None
    read = call_records.read_call_records(
        path, zone=batch.zone, date_order=batch.order_of_dates, columns=columns
    )
    new = 0
    for chunk in in_chunks(read.records):
        rows = {row.fingerprint: row for row in (_row(batch, record) for record in chunk)}
        for erased in buried_among(rows):
            del rows[erased]
        with transaction.atomic():
            for old in CallRecord.objects.filter(fingerprint__in=rows):
                if model_to_dict(old, _FACTS) == model_to_dict(rows[old.fingerprint], _FACTS):
                    del rows[old.fingerprint]
            CallRecord.objects.bulk_create(
                rows.values(),
                update_conflicts=True,
                unique_fields=["fingerprint"],
                update_fields=_FACTS,
            )
            _apply_to_known_calls(batch, rows.values())
        new += len(rows)
    return ImportResult("call record", len(read.records), new, read.problems)


def _row(batch: Import, record: call_records.CallRecord) -> CallRecord:
    id_key, file_key = name_key(record.call_id), name_key(without_suffixes(record.file_name))
    names = batch.centre.masks_names
    return CallRecord(
        fingerprint=keyed("record", batch.source_id, id_key or file_key),
        source=batch.source,
        id_key=id_key,
        file_key=file_key,
        phone_key=phone_key(record.phone),
        external_id=masked_id(record.call_id, record.phone),
        agent_label=masked_label(record.agent),
        started_at=record.started_at,
        direction=record.direction or "",
        site=storable(record.site)[:100],
        fields=masked_fields(record.fields, names=names, are_redacted=True),
    )


def _apply_to_known_calls(batch: Import, records: Collection[CallRecord]) -> None:
    by_key = {key: record for record in records for key in (record.id_key, record.file_key) if key}
    keys = Key.objects.filter(digest__in=by_key)
    if batch.source:
        keys = keys.filter(Q(call__source=batch.source) | Q(call__source=None))
    if not batch.is_by_admin:
        keys = keys.exclude(call__agent=batch.started_by)
    for pk, digest in dict(keys.values_list("call", "digest")).items():
        call = Call.objects.select_for_update().get(pk=pk)
        if _is_about(by_key[digest], call):
            _apply(by_key[digest], call)


def apply_waiting_record(call: Call, keys: Collection[str]) -> None:
    records = CallRecord.objects.filter(Q(id_key__in=keys) | Q(file_key__in=keys))
    for record in records.order_by("pk"):
        is_in_reach = (
            None in (call.source_id, record.source_id) or call.source_id == record.source_id
        )
        if is_in_reach and _is_about(record, call):
            _apply(record, call)


def _is_about(record: CallRecord, call: Call) -> bool:
    """Whether a call record describes this call.

    A matching id settles it. A file's name may be other calls' too, and then only the time does.
    """
    if not record.id_key or call.keys.filter(digest=record.id_key).exists():
        return True
    if are_days_apart(record.started_at, call.started_at):
        return False
    namesakes = CallRecord.objects.filter(file_key=record.file_key, source=record.source_id)
    others = namesakes.exclude(fingerprint=record.fingerprint).values_list("started_at", flat=True)
    return all(are_days_apart(other, call.started_at) for other in others.iterator())


def _apply(record: CallRecord, call: Call) -> None:
    before, team = model_to_dict(call), call.team
    _fill_agent(record, call)
    _fill_direction(record, call)
    _fill_time(record, call)
    call.site = record.site or call.site
    call.fields = call.fields | record.fields
    if record.external_id and id_has_key(call.external_id, record.file_key):
        call.external_id = record.external_id  # It had only its file's name for an id.
    keys = {record.id_key, record.file_key, record.phone_key} - {""}
    Key.objects.bulk_create([Key(call=call, digest=key) for key in keys], ignore_conflicts=True)
    attach_past_scores(call, keys)
    if model_to_dict(call) == before:
        return
    call.save()
    lifecycle.request_assessment(call)
    refresh_entry(call)
    tell_new_team(call, team)


def _fill_agent(record: CallRecord, call: Call) -> None:
    """Set the call's agent and team from its call record.

    A record knows of transfers, so it overrules a file's name. It never overrules a person.
    """
    if not record.agent_label or record.agent_label == call.agent_label:
        return
    agent = agent_known_as(record.agent_label)
    if call.agent_id:
        is_from_label = call.agent == agent_known_as(call.agent_label)
        if not (agent and is_from_label) or call.reviews.exists() or call.history.exists():
            return
    elif agent and call.reviews.filter(reviewer=agent).exists():
        agent = None
    call.agent, call.agent_label = agent, record.agent_label
    call.team_id = agent.team_id if agent else call.team_id


def _fill_time(record: CallRecord, call: Call) -> None:
    if record.started_at is None:
        return
    zone = call.source.zone if call.source else None
    is_date_alone = record.started_at.astimezone(zone).time() == time()
    if not (is_date_alone and call.started_at):
        call.started_at = record.started_at


def _fill_direction(record: CallRecord, call: Call) -> None:
    earlier, source = call.direction, call.source
    call.direction = record.direction or earlier
    has_own_channels = call.sound in ("", Call.Sound.WHOLE)
    if not (source and has_own_channels) or call.agent_channel != source.agent_channel(earlier):
        return
    side = source.agent_channel(call.direction)
    # Whoever has reviewed the call or corrected its speakers has heard who is who.
    if side and side != call.agent_channel and not (call.history.exists() or call.reviews.exists()):
        call.agent_channel = side
        assign_speakers(call)
