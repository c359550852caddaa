"""Which call, if any, a file belongs to already."""

from collections.abc import Callable, Iterable
from datetime import timedelta

from django.db.models import Q
from django.utils import timezone

from callqa.calls.dialogues import dialogue_of
from callqa.calls.keys import name_key
from callqa.calls.models import Call, Key
from callqa.intake.agents import agent_known_as
from callqa.intake.arrival import OTHER_SIDE, Arrival, id_key
from callqa.intake.facts.times import are_days_apart
from callqa.intake.models import Origin
from ml.dialogue import Dialogue
from ml.transcripts.alignment import are_alike

# Names such as "call.wav" come round again, so a bare name pairs files only for so long.
NAMES_PAIR_FOR = timedelta(hours=12)
_CANDIDATES = 20


def lacks_transcript(call: Call) -> bool:
    """Whether the call can take a transcript that is sent.

    It can if it has none, or has only CallQA's own and nobody has worked on that.
    """
    return not call.has_transcript or (call.was_transcribed and not is_worked_on(call))


def lacks_recording(call: Call, side: str) -> bool:
    if not call.has_recording:
        return True
    is_other_half = call.sound == OTHER_SIDE.get(side)
    return is_other_half and not (call.was_transcribed and is_worked_on(call))


def is_worked_on(call: Call) -> bool:
    with_annotators = call.utterances.filter(
        Q(labelled__isnull=False) | Q(offers__annotator__isnull=False)
    )
    return call.reviews.exists() or call.history.exists() or with_annotators.exists()


def same_call(arrival: Arrival, content: str) -> Call | None:
    """The call that has this very file, or the id that its sender gave."""
    if holders := _holders([content]):
        return Call.objects.filter(pk=holders[0]).first()
    for call in _in_reach(arrival, [arrival.stated_id_key]):
        # Another sender's id may be another call's: two phone systems can both count from 1.
        if call.fingerprint == arrival.senders_id_key or _agrees(arrival, call):
            return call
    return None


def partner(
    arrival: Arrival, lacks: Callable[[Call], bool], transcript: Dialogue | None = None
) -> Call | None:
    """The call that this file completes. Where several could be meant, it is none of them."""
    if not _holders(arrival.name_keys):
        return None

    def fitting(*digests: str) -> list[Call]:
        calls = [c for c in _in_reach(arrival, digests) if _agrees(arrival, c) and lacks(c)]
        if transcript is None or arrival.shows_its_call:
            return calls
        return [call for call in calls if not _was_heard_otherwise(call, transcript)]

    beside = fitting(arrival.location_key)
    if not (arrival.has_unique_name or arrival.batch.source):
        beside = [call for call in beside if call.received_at > timezone.now() - NAMES_PAIR_FOR]
    if beside:
        return beside[0]
    if arrival.has_unique_name:
        found = fitting(name_key(arrival.call_id)) or fitting(*arrival.name_keys)
    else:
        found = fitting(name_key(arrival.call_id)) or fitting(id_key(arrival.path.name))
    if arrival.half:
        # Two halves lie in one folder, so from another a half joins only a transcript.
        found = [call for call in found if not call.has_recording]
    return found[0] if len(found) == 1 else None


def _agrees(arrival: Arrival, call: Call) -> bool:
    details = arrival.details
    agent, stated = (
        details.agent or agent_known_as(details.agent_label, call.date),
        details.external_id,
    )
    # Where the file shows its call, a sender may know the agent better than a phone system does.
    is_anothers = agent and call.agent_id not in (None, agent.pk)
    if is_anothers and (not arrival.shows_its_call or _was_sent_for_agent(call)):
        return False
    if are_days_apart(arrival.started_at, call.started_at):
        return False
    return not stated or call.keys.filter(digest=name_key(stated)).exists()


def _was_sent_for_agent(call: Call) -> bool:
    by_label = call.statements.filter(origin=Origin.SENDER).exclude(labels=[])
    return call.agent_was_chosen or by_label.exists()


def _was_heard_otherwise(call: Call, transcript: Dialogue) -> bool:
    if not call.was_transcribed:
        return False
    return not are_alike(transcript, dialogue_of(call, list(call.utterances.all())))


def _holders(digests: Iterable[str]) -> list[int]:
    """The latest calls with any of these keys."""
    keys = Key.objects.order_by("-pk").values_list("call", flat=True)
    return [pk for digest in digests if digest for pk in keys.filter(digest=digest)[:_CANDIDATES]]


def _in_reach(arrival: Arrival, digests: Iterable[str]) -> list[Call]:
    """The calls with any of these keys that the file may be added to, the newest first.

    Nobody adds to a call that they could not review, nor one source to another's.
    """
    if not (holders := _holders(digests)):
        return []
    calls, batch = Call.objects.filter(pk__in=holders), arrival.batch
    if batch.source:
        calls = calls.filter(Q(source=batch.source) | Q(source=None))
    if batch.started_by and not batch.is_by_admin:
        calls = calls.reviewable_by(batch.started_by)
    return list(calls.order_by("-pk"))
