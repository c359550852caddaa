"""A live dialogue's life: its turns, and its becoming an ordinary call."""

from dataclasses import asdict, replace
from datetime import timedelta
from functools import partial

from django.db import transaction
from django.utils import timezone

from callqa.accounts.models import Centre, Team, User
from callqa.calls import lifecycle
from callqa.calls.keys import keyed
from callqa.calls.models import Call
from callqa.intake.admission import admit_transcript
from callqa.intake.arrival import Arrival
from callqa.intake.details import Details
from callqa.intake.masking import masked_id
from callqa.intake.models import Import
from callqa.intake.models import Outcome as FileOutcome
from callqa.live.forecasts import Answer, answer_to
from callqa.live.logs import log_key
from callqa.live.models import LiveDialogue, Log
from callqa.refusal import Refusal
from callqa.reviews.queue_entries import refresh_entry
from ml.errors import UnreadableFile
from ml.escalation.privacy import add_turn
from ml.escalation.turns import Outcome, Turn, dialogue_from

CLOSED_ARE_KEPT = timedelta(days=7)
FILE_NAME = "live dialogue"


def dialogue_key(sender: User, external_id: str) -> str:
    return keyed("live dialogue", sender.pk, external_id)


@transaction.atomic
def take_turn(
    sender: User,
    external_id: str,
    number: int,
    turn: Turn,
    agent: User | None = None,
    team: Team | None = None,
) -> Answer:
    """Redact and store a turn of a live dialogue, and return the forecast after it.

    The first turn opens the dialogue, and says whose it is. A repeat gets the same answer.
    """
    dialogue, _ = LiveDialogue.objects.select_for_update().get_or_create(
        key=dialogue_key(sender, external_id),
        defaults={
            "sender": sender,
            "external_id": masked_id(external_id),
            "agent": agent,
            "team_id": agent.team_id if agent else team.pk if team else None,
        },
    )
    digest = keyed("turn", dialogue.key, turn)
    if number <= dialogue.turn_count:
        if digest != dialogue.digests[number - 1]:
            raise Refusal(f"Turn {number} has been sent already, with other content.")
        return Answer(**dialogue.answers[number - 1])
    if not dialogue.is_open:
        raise Refusal("This dialogue is closed. Give a new one an id of its own.")
    if number > dialogue.turn_count + 1:
        raise Refusal(f"Turn {dialogue.turn_count + 1} has not come yet. Send it first.")
    if number == 1 and not (agent or team or may_send_for_all(sender)):
        raise Refusal("Name one of your teams, or one of their agents, with the first turn.")

    centre = Centre.current()
    turns, dialogue.secrets = add_turn(
        dialogue.said,
        turn,
        dialogue.secrets,
        partial(keyed, "secret word", dialogue.key),
        centre.language or "en",
        names=centre.masks_names,
    )
    answer = answer_to(
        turns, is_bot=dialogue.agent_id is None, escalated_at_turn=dialogue.escalated_at_turn
    )
    dialogue.turns, dialogue.turn_count = [each.as_dict() for each in turns], number
    dialogue.answers.append(asdict(answer))
    dialogue.digests.append(digest)
    dialogue.risk, dialogue.reason = answer.risk, next(iter(answer.rules), "")
    if answer.decision == "escalate":
        dialogue.escalated_at_turn = dialogue.escalated_at_turn or number
    dialogue.save()
    return answer


def may_send_for_all(sender: User) -> bool:
    return sender.is_admin or sender.supervises_all


@transaction.atomic
def close(dialogue: LiveDialogue, outcome: Outcome | None = None) -> None:
    """Make it a call and, given a bot's outcome, something to learn from."""
    dialogue.refresh_from_db(from_queryset=LiveDialogue.objects.select_for_update())
    if not dialogue.is_open:
        return
    dialogue.call = _as_call(dialogue)
    # Learning that escalated calls are not automated would only prove the model right.
    was_cut_short = dialogue.escalated_at_turn == dialogue.turn_count
    if outcome and dialogue.agent_id is None and not was_cut_short:
        # Under its own id, an import of the same dialogue replaces it and is not counted twice.
        for name in (dialogue.external_id, _distinct_id(dialogue)):
            log = {"outcome": outcome, "turns": dialogue.turns, "call": dialogue.call}
            if Log.objects.get_or_create(key=log_key(name), defaults=log)[1]:
                break
    dialogue.is_open, dialogue.turns, dialogue.secrets = False, [], {}
    dialogue.save()


def close_abandoned() -> None:
    for pk in list(LiveDialogue.objects.abandoned().values_list("pk", flat=True)):
        with transaction.atomic():
            # A turn may have come since the list was made.
            if (
                dialogue := LiveDialogue.objects.abandoned()
                .select_for_update()
                .filter(pk=pk)
                .first()
            ):
                close(dialogue)
    long_ago = timezone.now() - CLOSED_ARE_KEPT
    LiveDialogue.objects.filter(is_open=False, heard_at__lt=long_ago).delete()


def _distinct_id(dialogue: LiveDialogue) -> str:
    """An id for the dialogue's call, for when the dialogue's own id is taken.

    Two bots can both count from 1, and one can start again.
    """
    return f"{dialogue.external_id} (live {dialogue.pk})"


def _as_call(dialogue: LiveDialogue) -> Call | None:
    try:
        transcript = dialogue_from(dialogue.said, Centre.current().language or "en")
    except UnreadableFile:  # Nobody said anything.
        return None
    title = f"Live dialogues on {timezone.localdate():%d %b %Y}"
    today = {"title": title, "started_by": dialogue.sender}
    batch = Import.objects.filter(**today).first() or Import.objects.create(**today)
    details = Details(
        agent=dialogue.agent, external_id=dialogue.external_id, started_at=dialogue.started_at
    )
    arrival = replace(Arrival.of(batch, FILE_NAME, details), shares_file=True)
    own_id = f"{dialogue.key} {dialogue.pk}"
    admitted = admit_transcript(arrival, transcript, own_id)
    if not admitted.is_new and _came_live(admitted.call):
        details = replace(details, external_id=_distinct_id(dialogue))
        admitted = admit_transcript(replace(arrival, details=details), transcript, own_id)
    call = admitted.call
    if call.agent_id is None and not call.agent_label:
        call.is_bot = True
        call.save(update_fields=["is_bot"])
        lifecycle.request_assessment(call)
    if call.team_id is None and dialogue.team_id:
        call.team_id = dialogue.team_id
        call.save(update_fields=["team"])
        refresh_entry(call)
    outcome = FileOutcome.IMPORTED if admitted.is_new else FileOutcome.DUPLICATE
    batch.files.create(name=dialogue.external_id, outcome=outcome, call=call)
    return call


def _came_live(call: Call) -> bool:
    return call.file_name == FILE_NAME or LiveDialogue.objects.filter(call=call).exists()
