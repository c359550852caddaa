"""Storing statements about a call, and bringing the call in line with them.

Each function runs in the caller's transaction, on a call that the caller has locked.
"""

from collections.abc import Sequence
from pathlib import PurePosixPath

from django.db import transaction

from callqa.accounts.models import User
from callqa.calls import lifecycle
from callqa.calls.dialogues import assign_speakers
from callqa.calls.keys import keyed
from callqa.calls.models import Call, Key
from callqa.intake.agents import agent_among
from callqa.intake.facts.callers import update_caller
from callqa.intake.facts.merging import Facts, merge
from callqa.intake.facts.records import said_by_records
from callqa.intake.formats import without_suffixes
from callqa.intake.models import CallRecord, Origin, Statement, TimeBasis
from callqa.intake.tables.past_scores import attach_past_scores
from callqa.jobs.queue import enqueue
from callqa.outcomes.surveys import attach_surveys
from callqa.reviews.announcing import tell_agent, tell_new_team
from callqa.reviews.queue_entries import refresh_entry
from callqa.rubrics.scopes import follow_scope

_MERGED = [
    *("agent_id", "agent_label", "team_id", "external_id", "started_at"),
    *("direction", "site", "fields", "source_id", "is_bot"),
]
_WHOSE = {"agent_id", "agent_label", "team_id"}
_SAID = [f.name for f in Statement._meta.fields if f.name not in ("id", "call", "digest")]


def update_facts(call: Call, new: Sequence[Statement] = (), chosen: User | None = None) -> None:
    """Add statements to a call, look for its call records afresh, and merge it all.

    `chosen` is the agent whom a person named.
    """
    earlier = statements_of(call)
    said = {statement.digest: statement for statement in (*earlier, *new)}
    own = [statement for statement in said.values() if not statement.is_record]
    # Records are deleted after a time. What those said stays, and the rest are matched again.
    of_records = [digest for digest, statement in said.items() if statement.is_record]
    standing = CallRecord.objects.filter(fingerprint__in=of_records)
    for digest in standing.values_list("fingerprint", flat=True):
        del said[digest]
    records = said_by_records(own)
    said |= {statement.digest: statement for statement in records}
    facts = merge(_store(call, said))
    _update_keys(call, merge(earlier).keys, facts.keys)
    _apply(call, facts, chosen, is_new=not earlier)
    update_caller(call, said.values())
    for record in records:
        # It gives both an id and a file's name, and another call may have come in under the other.
        if (
            len(record.keys) == 2
            and Call.objects.known_by(record.keys).exclude(pk=call.pk).exists()
        ):
            enqueue("intake.join_calls", record=record.digest, keys=record.keys)


def catch_up(call: Call) -> None:
    """Match the records that were stored while the call was, when neither could see the other.

    Unlike the others here, it runs after the call's transaction and takes the lock itself.
    """
    said = list(call.statements.all())
    found = said_by_records([statement for statement in said if not statement.is_record])
    if {record.digest for record in found} - {statement.digest for statement in said}:
        with transaction.atomic():
            call.lock()
            update_facts(call)


def update_agent(call: Call) -> None:
    """Merge a call's facts again, because a label's meaning or its agent's team has changed."""
    _apply(call, merge(statements_of(call)))


def statements_of(call: Call) -> list[Statement]:
    """A call's statements. One that came in without any has what it says itself for its first."""
    if (stored := list(call.statements.all())) or not call.external_id:
        return stored
    stem = PurePosixPath(without_suffixes(call.file_name)).name
    own = Statement(
        origin=Origin.STORED,
        digest=keyed("stored", call.pk),
        source_id=call.source_id,
        labels=[call.agent_label] if call.agent_label else [],
        external_id=call.external_id,
        id_is_name=call.external_id.partition(" #")[0] == stem,
        started_at=call.started_at,
        time_basis=TimeBasis.ASSUMED_ZONE,
        direction=call.direction,
        site=call.site,
        fields=call.fields,
        keys=list(call.keys.values_list("digest", flat=True)),
    )
    own.call = call
    own.save()
    _update_keys(call, set(own.keys), merge([own]).keys)
    return [own]


def _store(call: Call, said: dict[str, Statement]) -> list[Statement]:
    call.statements.exclude(digest__in=said).delete()
    unsaved = [statement for statement in said.values() if statement.call_id != call.pk]
    for statement in unsaved:
        statement.pk, statement.call = None, call
    Statement.objects.bulk_create(
        unsaved, update_conflicts=True, unique_fields=["call", "digest"], update_fields=_SAID
    )
    return list(said.values())


def _update_keys(call: Call, before: set[str], after: set[str]) -> None:
    if lost := before - after:
        call.keys.filter(digest__in=lost).delete()
    if gained := after - before:
        Key.objects.bulk_create([Key(call=call, digest=d) for d in gained], ignore_conflicts=True)
        attach_past_scores(call, gained)
        attach_surveys(call, gained)


def _apply(call: Call, facts: Facts, chosen: User | None = None, *, is_new: bool = False) -> None:
    before = {name: getattr(call, name) for name in _MERGED}
    team, direction = call.team, call.direction
    call.external_id, call.started_at = facts.external_id, facts.started_at
    call.direction, call.site, call.fields = facts.direction, facts.site, facts.fields
    call.source_id = facts.source_id
    _set_agent(call, facts.labels, chosen)
    changed = {name for name in _MERGED if getattr(call, name) != before[name]}
    call.save(update_fields=changed)
    if is_new or not changed:
        return
    if changed & {"direction", "source_id"}:
        follow_source_channel(call, direction)
    if changed <= _WHOSE:
        follow_scope(call)
    else:
        lifecycle.request_assessment(call)
    refresh_entry(call)
    tell_new_team(call, team)
    if "agent_id" in changed and (review := call.reviews.submitted().first()):
        tell_agent(call, f"{review.reviewer} reviewed your call {call}")


def _set_agent(call: Call, labels: Sequence[str], chosen: User | None) -> None:
    if not call.agent_was_chosen:
        agent, label = (chosen, "") if chosen else agent_among(labels, call.date, call.agent)
        if agent == call.agent:
            call.agent_label = label
        elif _may_go_to(call, agent):
            if call.agent_id or (agent and agent.team_id):
                call.team_id = agent.team_id if agent else None
            call.agent, call.agent_label, call.is_bot = agent, label, False
        elif call.agent_id is None:
            call.agent_label = label or call.agent_label
    if call.agent and call.team_id is None:
        call.team_id = call.agent.team_id


def _may_go_to(call: Call, agent: User | None) -> bool:
    """A review or a dispute stays with the agent whom it is about, and nobody reviews their own."""
    if call.agent_id and (call.reviews.live().exists() or call.disputes.exists()):
        return False
    return not (agent and call.reviews.filter(reviewer=agent).exists())


def follow_source_channel(call: Call, earlier_direction: str) -> None:
    """Follow the source's channel for the call's direction, unless someone named another."""
    source, has_own_channels = call.source, call.sound in ("", Call.Sound.WHOLE)
    if not (source and has_own_channels):
        return
    side = source.agent_channel(call.direction)
    follows_source = call.agent_channel in ("", source.agent_channel(earlier_direction))
    if side in ("", call.agent_channel) or not follows_source:
        return
    # Whoever has reviewed the call or corrected its speakers has heard who is who.
    if not (call.history.exists() or call.reviews.exists()):
        call.agent_channel = side
        call.save(update_fields=["agent_channel"])
        assign_speakers(call)
