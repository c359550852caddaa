"""A transcript or a recording starts a call, or joins the one that it belongs to."""

import hashlib
import shutil
import uuid
from collections.abc import Callable, Collection, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, replace
from datetime import timedelta
from functools import partial
from pathlib import Path

from django.db import transaction
from django.utils import timezone

from callqa.calls import lifecycle
from callqa.calls.dialogues import dialogue_of, store_dialogue
from callqa.calls.files import add_original, delete_originals, mute_later, originals_of, playback_of
from callqa.calls.keys import keyed
from callqa.calls.models import Call, Encoding, Key
from callqa.calls.removed import WasRemoved, buried_among
from callqa.intake import copies, pairing
from callqa.intake.arrival import Arrival
from callqa.intake.facts.updating import catch_up, follow_source_channel, update_facts
from callqa.intake.retrying import retry
from callqa.jobs.errors import StorageFailed
from callqa.jobs.models import LEASE, Job
from callqa.jobs.queue import enqueue
from callqa.reviews.models import QueueEntry
from callqa.storage.disk import flush
from callqa.storage.scratch import scratch_folder
from ml.dialogue import Dialogue
from ml.redaction.keypad import keyings_shown, with_keypad_lines
from ml.redaction.masking import Redacted
from ml.redaction.redact import redact
from ml.speech.audio import probe
from ml.transcripts.alignment import with_starts

# Heard alone, one party's answers lack the questions that show them to be secrets.
OTHER_HALF_WAIT = timedelta(minutes=30)
# Any delay leaves waking the worker to the scheduler, which saves a backlog a message a file.
UNHURRIED = timedelta(microseconds=1)


@dataclass(frozen=True)
class Admitted:
    call: Call
    # False if the call had it already.
    is_new: bool


def admit_transcript(arrival: Arrival, dialogue: Dialogue, own_id: str = "") -> Admitted:
    """Redact a transcript and store it, as a new call or on the call that it belongs to.

    The id that the file gives counts as part of its content when looking for duplicates, since two
    chats may be word for word alike.
    """
    said = [(u.voice, u.text, u.start) for u in dialogue.utterances]
    content = keyed("content", own_id, said)
    known, stray = pairing.same_call(arrival, content), None
    if known and not pairing.lacks_transcript(known):
        if not (true_call := _place_copy(arrival, known, content, is_recording=False)):
            return Admitted(known, is_new=retry(known))
        known, stray = true_call, known
    if not known and _was_removed(arrival, content):
        raise WasRemoved
    redacted = redact(dialogue, names=arrival.batch.centre.masks_names)
    add = partial(_add_transcript, arrival, redacted)
    lacks = pairing.lacks_transcript
    return _admit(arrival, content, known, stray, lacks, add, redacted.dialogue)


def admit_recording(arrival: Arrival, path: Path, onto: Call | None = None) -> Admitted:
    if probe(path).channels == 2 and arrival.half:
        arrival = arrival.with_facts(half=None)  # It holds both parties, whatever it is called.
    side = arrival.half.channel if arrival.half else ""
    with path.open("rb") as file:
        digest = hashlib.file_digest(file, "sha256").hexdigest()
    # The silent halves of different calls can be the same to the byte.
    content = keyed("content", digest, *([arrival.path.name, side] if side else []))
    lacks = partial(pairing.lacks_recording, side=side)
    known, stray = onto or pairing.same_call(arrival, content), None
    if known and not lacks(known):
        if not (true_call := _place_copy(arrival, known, content, is_recording=True)):
            return Admitted(known, is_new=retry(known))
        known, stray = true_call, known
    if _was_removed(arrival, content):
        raise WasRemoved
    # Copied first, so that the database is not locked while gigabytes move.
    with scratch_folder() as scratch:
        copy = shutil.copyfile(path, scratch / f"copy{path.suffix.lower()}")
        flush(copy)
        add = partial(_add_recording, arrival, copy, side)
        return _admit(arrival, content, known, stray, lacks, add)


def _was_removed(arrival: Arrival, content: str) -> bool:
    """Whether this file was removed, or a source has only now left it beside a removed call's."""
    beside = [arrival.location_key] if arrival.batch.source and arrival.has_unique_name else []
    buried = buried_among([content, *beside])
    # A call that has only outlived its audio has tombstones too.
    return content in buried or bool(buried and not Call.objects.known_by(buried).exists())


def _place_copy(arrival: Arrival, known: Call, content: str, *, is_recording: bool) -> Call | None:
    """Learn from a file that the call has already, or give the other call that it should join."""
    if not known.keys.filter(digest=content).exists():
        return None  # It only repeats the call's id.
    if true_call := copies.true_call(arrival, known, is_recording=is_recording):
        return true_call
    copies.describe(arrival, known)
    return None


def _admit(
    arrival: Arrival,
    content: str,
    known: Call | None,
    stray: Call | None,
    lacks: Callable[[Call], bool],
    add: Callable[[Call], None],
    transcript: Dialogue | None = None,
) -> Admitted:
    fingerprint = arrival.senders_id_key or content
    storage_key, tidying = known.storage_key if known else uuid.uuid4(), None
    if transcript is None:
        # Runs only if the transaction does not commit, as when this process is killed in it.
        tidying = enqueue("intake.drop_stray_recording", key=storage_key.hex, delay=LEASE)
    # In this order, because a commit that raises may have gone through all the same.
    with transaction.atomic(), ExitStack() as on_failure:
        if tidying:
            Job.objects.filter(pk=tidying.pk).delete()
        if call := known or pairing.partner(arrival, lacks, transcript):
            is_first = False
        else:
            start = {"storage_key": storage_key, "file_name": arrival.masked_name}
            # Someone else may just have made it of the same file, or of the other under one id.
            call, is_first = Call.objects.get_or_create(fingerprint=fingerprint, defaults=start)
        if not is_first:
            call.lock()
            if not lacks(call):
                return Admitted(call, is_new=False)
        if not call.language:
            call.language = arrival.language
            call.save(update_fields=["language"])
        Key.objects.bulk_create([Key(call=call, digest=content)], ignore_conflicts=True)
        if stray:
            copies.absorb(stray, call)
        update_facts(call, arrival.statements(), arrival.details.agent)
        if not call.has_recording:
            on_failure.push(partial(_drop_recording, call))
        add(call)
        follow_source_channel(call, arrival.direction)
    catch_up(call)
    return Admitted(call, is_new=True)


def _drop_recording(call: Call, error_type: type[BaseException] | None, *_: object) -> None:
    """Delete the call's original files if the block raised an error.

    A rolled-back call must not leave its unredacted file behind.
    """
    if error_type:
        delete_originals(call)


@transaction.atomic
def drop_stray_recording(storage_key: uuid.UUID) -> None:
    call = Call.objects.select_for_update().filter(storage_key=storage_key).first()
    if call is None or not call.has_recording:
        delete_originals(Call(storage_key=storage_key))


@transaction.atomic
def join_calls(record: str, keys: Collection[str]) -> None:
    """Make one call of a transcript and a recording that only their call record ties together."""
    if found := copies.joined_by_record(record, keys):
        stray, call = found
        copies.absorb(stray, call)
        dialogue = dialogue_of(stray, list(stray.utterances.all()))
        _give_transcript(call, dialogue, stray.secret_stretches, priority=0)


def _add_transcript(arrival: Arrival, redacted: Redacted, call: Call) -> None:
    if not call.has_recording:
        call.agent_channel = arrival.agent_channel or ""
        call.save(update_fields=["agent_channel"])
    _give_transcript(call, redacted.dialogue, redacted.muted, arrival.priority)


def _give_transcript(
    call: Call, dialogue: Dialogue, secrets: Sequence[Sequence[float]], priority: int
) -> None:
    if dialogue.is_timed:
        call.secret_stretches = [list(stretch) for stretch in secrets]
        call.save(update_fields=["secret_stretches"])
        mute_later(call, call.secret_stretches)
    if call.was_transcribed:
        heard = dialogue_of(call, list(call.utterances.all()))
        if not call.has_one_side:
            dialogue = with_starts(dialogue, heard)
        dialogue = with_keypad_lines(dialogue, keyings_shown(heard))
    replace_transcript(call, dialogue)
    priority = _in_turn(call, priority)
    if call.awaits_speech and not call.awaits_other_half:
        lifecycle.queue_recording(call, priority)
    lifecycle.request_assessment(call, priority, None if priority > 0 else UNHURRIED)


def _in_turn(call: Call, priority: int) -> int:
    """A backlog of history goes behind the last day's calls, whose alerts can still be acted on."""
    return priority or (0 if call.date > timezone.now() - timedelta(days=1) else -1)


def _add_recording(arrival: Arrival, copy: Path, side: str, call: Call) -> None:
    source, is_second_half = arrival.batch.source, call.has_recording
    if call.has_transcript and not is_second_half:
        delete_originals(call)  # One that a crash left would pass for the other party's.
    if is_second_half and not originals_of(call):
        # The first half was given up waiting for this one, and only its redacted copy is left.
        with playback_of(call).local_file() as playback:
            first = shutil.copyfile(playback, copy.with_name("first.mp3"))
        add_original(call, first, call.sound)
    call.keeps_original = bool(source and source.keeps_originals)
    if not call.has_sent_transcript:
        call.agent_channel = arrival.agent_channel or ""
    call.save(update_fields=["keeps_original", "agent_channel"])
    sound, wait = Call.Sound.PAIR if is_second_half else side or Call.Sound.WHOLE, None
    if side and not is_second_half:
        wait = OTHER_HALF_WAIT + timedelta(minutes=2 * source.minutes_between if source else 0)
    lifecycle.recording_received(call, sound, _in_turn(call, arrival.priority), wait)
    try:
        add_original(call, copy, side)
    except Exception as error:
        raise StorageFailed from error


def replace_transcript(call: Call, dialogue: Dialogue, transcriber: str = "") -> None:
    if call.has_transcript:
        for made_from_it in (QueueEntry.objects, Encoding.objects):
            made_from_it.filter(call=call).delete()
        call.prefills.all().delete()
        call.utterances.all().delete()
    if call.has_audio:
        dialogue = replace(dialogue, duration=call.duration)
    store_dialogue(call, dialogue, transcriber)
