"""A file that CallQA has already can still say more about its call, under another name.

It can also show that two calls are one. The file of the one, the stray, then joins the other.
"""

from collections.abc import Collection
from functools import partial

from django.db import transaction

from callqa.calls.models import Call, PastScore
from callqa.intake import pairing
from callqa.intake.arrival import Arrival
from callqa.intake.facts.merging import merge
from callqa.intake.facts.updating import statements_of, update_facts
from callqa.intake.formats import is_table
from callqa.intake.models import ImportedFile
from callqa.jobs.queue import enqueue
from callqa.outcomes.callers import note_caller
from callqa.outcomes.surveys import give_surveys


@transaction.atomic
def describe(arrival: Arrival, call: Call) -> None:
    """Add what a copy of one of the call's files says about it."""
    call.lock()
    if _may_change(arrival, call):
        update_facts(call, arrival.statements(), arrival.details.agent)


def describe_again(arrival: Arrival, file: ImportedFile) -> bool:
    """Read anew the name of a file that gave one call. False if the file must be opened too."""
    call = file.call
    if call is None or file.reason or is_table(arrival.name):
        return False
    if not file.is_recording or call.sound == Call.Sound.WHOLE:
        arrival = arrival.with_facts(half=None)
    if arrival.batch.source and arrival.batch.source.pattern and not arrival.facts.matched:
        # The phone system may have changed its names, and what the old ones said is still true.
        earlier = call.statements.filter(digest=arrival.statements()[0].digest)
        if earlier.exclude(labels=[], started_at=None, knows_phone=False).exists():
            return True
    if true_call(arrival, call, is_recording=file.is_recording):
        return False
    describe(arrival, call)
    return True


def true_call(arrival: Arrival, stray: Call, *, is_recording: bool) -> Call | None:
    """The call that this file completes, if a copy of the file has started a call of its own."""
    is_alone = _is_recording_alone(stray) if is_recording else _is_transcript_alone(stray)
    is_alone &= stray.sound != Call.Sound.PAIR  # This file is only half of it.
    if not (is_alone and (arrival.has_unique_name or arrival.call_id)):
        return None
    lacks = partial(pairing.lacks_recording, side="") if is_recording else pairing.lacks_transcript
    call = pairing.partner(arrival, lacks)
    return call if call and _may_join(stray, call) and _may_change(arrival, stray) else None


def joined_by_record(record: str, keys: Collection[str]) -> tuple[Call, Call] | None:
    """A transcript and a recording that a call record shows to be one call. Both are locked.

    One came in under the record's id, and the other under its file's name.
    """
    about = Call.objects.known_by(keys).filter(statements__digest=record)
    calls = Call.objects.filter(pk__in=about).select_for_update().order_by("pk")
    match sorted(calls, key=lambda call: call.has_recording):
        case [stray, call] if _is_transcript_alone(stray) and _is_recording_alone(call):
            one, other = (merge(s for s in statements_of(c) if not s.is_record) for c in calls)
            # Files of one name were kept apart for a reason.
            are_namesakes = one.keys & other.keys & set(keys)
            if not are_namesakes and pairing.lacks_transcript(call) and _may_join(stray, call):
                return stray, call
    return None


def _is_transcript_alone(call: Call) -> bool:
    return call.has_sent_transcript and not call.has_recording


def _is_recording_alone(call: Call) -> bool:
    return call.sound in (Call.Sound.WHOLE, Call.Sound.PAIR) and not call.has_sent_transcript


def _may_join(stray: Call, call: Call) -> bool:
    are_disputed = stray.agent_was_chosen and call.agent_was_chosen and stray.agent != call.agent
    return not (are_disputed or is_in_use(stray))


def absorb(stray: Call, call: Call) -> None:
    """Move to a locked call all that leads to the stray one, which a job then deletes."""
    stray.lock()
    said = statements_of(stray)
    of_content = stray.keys.exclude(digest__in=merge(said).keys)
    of_content.exclude(digest__in=call.keys.values("digest")).update(call=call)
    stray.keys.all().delete()
    for rows in (ImportedFile.objects, PastScore.objects):
        rows.filter(call=stray).update(call=call)
    give_surveys(call, stray.surveys.all())
    note_caller(stray, "")
    update_facts(call, said, stray.agent if stray.agent_was_chosen else None)
    stray.statements.all().delete()
    enqueue("erasure.drop_stray", call=stray.pk, priority=3)


def is_in_use(call: Call) -> bool:
    """Whether deleting the call would lose anything that a person did."""
    made = (call.disputes, call.rerankings)
    return pairing.is_worked_on(call) or any(rows.exists() for rows in made)


def _may_change(arrival: Arrival, call: Call) -> bool:
    """Holding a copy does not let a supervisor take or alter another team's call, or their own."""
    sender = arrival.batch.started_by
    if sender is None or sender.is_admin or call.agent_id is None:
        return True
    return Call.objects.reviewable_by(sender).filter(pk=call.pk).exists()
