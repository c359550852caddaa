"""A file that CallQA has already can still say more about its call, under another name."""

from django.db import transaction

from callqa.calls.models import Call, PastScore
from callqa.intake import pairing
from callqa.intake.arrival import Arrival
from callqa.intake.facts.updating import statements_of, update_facts
from callqa.intake.formats import is_table
from callqa.intake.models import ImportedFile
from callqa.jobs.queue import enqueue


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
    if true_call(arrival, call, is_recording=file.is_recording):
        return False
    describe(arrival, call)
    return True


def true_call(arrival: Arrival, stray: Call, *, is_recording: bool) -> Call | None:
    """The call that this file completes, if a copy of the file has started a call of its own."""
    if is_recording:
        is_alone = stray.sound == Call.Sound.WHOLE and not stray.has_sent_transcript
    else:
        is_alone = stray.has_sent_transcript and not stray.has_recording
    if not (is_alone and (arrival.has_unique_name or arrival.call_id)):
        return None
    lacks = (lambda call: not call.has_recording) if is_recording else pairing.lacks_transcript
    call = pairing.partner(arrival, lacks)
    if not call or is_in_use(stray) or not _may_change(arrival, stray):
        return None
    are_disputed = stray.agent_was_chosen and call.agent_was_chosen and stray.agent != call.agent
    return None if are_disputed else call


def absorb(stray: Call, call: Call) -> None:
    """Move to a locked call all that leads to the stray one, which a job then deletes."""
    stray.lock()
    update_facts(call, statements_of(stray), stray.agent if stray.agent_was_chosen else None)
    for rows in (ImportedFile.objects, PastScore.objects):
        rows.filter(call=stray).update(call=call)
    stray.statements.all().delete()
    stray.keys.all().delete()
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
