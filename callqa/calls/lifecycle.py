"""The only writer of a call's states and revision.

A call has three states: its own, its transcript's and its recording's, because the two files can
come in either order. Each function here is one event. It runs in the caller's transaction, on a
call that the caller has locked, and asks for the work that the event makes necessary.
"""

from collections.abc import Sequence
from datetime import timedelta

from django.dispatch import Signal

from callqa.calls.models import Call
from callqa.jobs.queue import enqueue

State, Transcript, Recording = Call.State, Call.TranscriptState, Call.RecordingState

# For each field, the states to which each state may move.
MOVES: dict[str, dict[str, set[str]]] = {
    "state": {
        State.TRANSCRIBING: {State.ASSESSING, State.FAILED},
        State.ASSESSING: {State.READY, State.FAILED},
        State.READY: {State.ASSESSING, State.FAILED},
        State.FAILED: {State.TRANSCRIBING, State.ASSESSING, State.READY},
    },
    "transcript_state": {
        Transcript.MISSING: {Transcript.SENT, Transcript.TRANSCRIBED},
        Transcript.TRANSCRIBED: {Transcript.SENT},
        Transcript.SENT: set(),
    },
    "recording_state": {
        Recording.NONE: {Recording.HALF, Recording.QUEUED},
        Recording.HALF: {Recording.QUEUED, Recording.STUCK, Recording.STORED, Recording.NONE},
        Recording.QUEUED: {Recording.STUCK, Recording.STORED, Recording.NONE},
        Recording.STUCK: {Recording.QUEUED, Recording.STORED, Recording.NONE},
        # The other party's file can come after the first was stored alone.
        Recording.STORED: {Recording.QUEUED, Recording.NONE},
    },
}

# Sent with the `call` whenever its utterances change. `is_first` says that it had none before,
# and `removes_words` that some were masked or replaced for good, as a correction's are not.
# After an edit, `masked` holds the stored words that it hid.
transcript_changed = Signal()


class IllegalMove(Exception):
    """The code asked for a change of state that `MOVES` does not allow."""


def transcript_stored(call: Call, transcriber: str = "") -> None:
    """The call has new utterances: from the transcriber that is named, or else from a file."""
    is_first = not call.has_transcript
    origin = Transcript.TRANSCRIBED if transcriber else Transcript.SENT
    _revise(call, transcript_state=origin, transcriber=transcriber)
    transcript_changed.send(Call, call=call, is_first=is_first, removes_words=not is_first)


def transcript_edited(call: Call, *, removes_words: bool = False, masked: str = "") -> None:
    _revise(call)
    transcript_changed.send(
        Call, call=call, is_first=False, removes_words=removes_words, masked=masked
    )
    request_assessment(call, priority=2)


def _revise(call: Call, **changes: object) -> None:
    _move(call, state=State.ASSESSING, error="", revision=call.revision + 1, **changes)


def request_assessment(call: Call, priority: int = 0, delay: timedelta | None = None) -> None:
    if call.has_transcript:
        enqueue("scoring.assess", call=call.pk, priority=priority, delay=delay)


def assessed(calls: Sequence[Call]) -> None:
    for call in calls:
        _check(call, "state", State.READY)
        call.state, call.error = State.READY, ""
    Call.objects.filter(pk__in=[call.pk for call in calls]).update(state=State.READY, error="")


def assessment_failed(call: Call, reason: str) -> None:
    _move(call, state=State.FAILED, error=reason)


def recording_received(call: Call, sound: str, priority: int, wait: timedelta | None) -> None:
    """Record that a call's recording has come in, and queue it for transcription.

    With `wait`, it is one party's file, and the other's is expected within that time.
    """
    _move(
        call,
        state=call.state if call.has_transcript else State.TRANSCRIBING,
        recording_state=Recording.HALF if wait else Recording.QUEUED,
        sound=sound,
        error="",
    )
    enqueue("scoring.transcribe", call=call.pk, priority=priority, delay=wait)


def queue_recording(call: Call, priority: int = 1) -> None:
    """Process now a recording that was stuck, or that waited for its other half."""
    if not call.has_transcript:
        _move(call, state=State.TRANSCRIBING, error="")
    _move(call, recording_state=Recording.QUEUED)
    enqueue("scoring.transcribe", call=call.pk, priority=priority)


def recording_stored(call: Call, duration: float) -> None:
    _move(call, recording_state=Recording.STORED, duration=duration)


def recording_failed(call: Call, reason: str, *, is_kept: bool) -> None:
    """Record that a call's recording could not be processed.

    A call that has a transcript carries on without its audio. Any other fails.
    """
    if not call.has_transcript:
        _move(call, state=State.FAILED, error=reason)
    if is_kept and call.has_recording:
        _move(call, recording_state=Recording.STUCK)
    else:
        recording_removed(call)


def recording_removed(call: Call) -> None:
    _move(call, recording_state=Recording.NONE, sound="")


def retry(call: Call) -> bool:
    """Start a failed call again where it stopped. False if it has nothing to start from."""
    if call.state != State.FAILED or not (call.has_transcript or call.has_recording):
        return False
    if call.has_transcript:
        _move(call, state=State.ASSESSING, error="")
        request_assessment(call, priority=1)
    else:
        queue_recording(call)
    return True


def _move(call: Call, **changes: object) -> None:
    for field in MOVES.keys() & changes.keys():
        _check(call, field, changes[field])
    if "recording_state" in changes:
        changes["has_audio"] = changes["recording_state"] == Recording.STORED
    for field, value in changes.items():
        setattr(call, field, value)
    call.save(update_fields=changes)


def _check(call: Call, field: str, new: object) -> None:
    old = getattr(call, field)
    if new != old and new not in MOVES[field][old]:
        raise IllegalMove(f"The {field} of call {call.pk} cannot go from {old} to {new}.")
