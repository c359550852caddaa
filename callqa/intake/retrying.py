"""Trying again what went wrong in an import, and giving up on it."""

from datetime import timedelta

from django.db import transaction
from django.utils import timezone

from callqa.calls import lifecycle
from callqa.calls.files import delete_originals
from callqa.calls.models import Call
from callqa.intake.models import CallRecord, ImportedFile, ImportedFileQuerySet, Outcome
from callqa.storage.scratch import delete_abandoned_scratch

RETRY_FOR = timedelta(days=7)
RECORDS_WAIT_FOR = timedelta(days=90)


def retry(call: Call) -> bool:
    """Take up again a failed call or its stuck recording. False if there is nothing to retry."""
    if call.state != Call.State.FAILED and call.recording_state != Call.RecordingState.STUCK:
        return False
    with transaction.atomic():
        call.lock()
        if call.state == Call.State.FAILED:
            return lifecycle.retry(call)
        if not stuck_recordings().filter(call=call).update(outcome=Outcome.IMPORTED, reason=""):
            return False
        lifecycle.queue_recording(call)
    return True


def stuck_recordings() -> ImportedFileQuerySet:
    """Files that failed and are kept for a retry, while their call goes on with its transcript."""
    failed = ImportedFile.objects.filter(is_recording=True, outcome=Outcome.FAILED)
    return failed.filter(call__recording_state=Call.RecordingState.STUCK)


@transaction.atomic
def fail_recording(call: Call, reason: str, *, can_retry: bool) -> None:
    """Record that a recording failed. Its unredacted file is kept only if it can be retried."""
    call.lock()
    if call.has_audio:
        return
    if call.has_transcript:
        # The call carries on without audio, so it is the file that failed.
        files = ImportedFile.objects.filter(call=call, is_recording=True)
        files = files.exclude(outcome=Outcome.DUPLICATE)
        # Without such a row, as for audio inside a vCon, nothing would retry or delete it.
        can_retry &= bool(files.update(outcome=Outcome.FAILED, reason=reason))
    if not can_retry:
        delete_originals(call)
    lifecycle.recording_failed(call, reason, is_kept=can_retry)


@transaction.atomic
def stop_waiting(file: ImportedFile) -> None:
    """Go on with one party's recording, whose other half is not going to come."""
    call = Call.objects.select_for_update().filter(pk=file.call_id or 0).first()
    if call and call.awaits_other_half:
        lifecycle.queue_recording(call)


def delete_old_records() -> None:
    """Delete the call records that are older than `RECORDS_WAIT_FOR`.

    By then a record has long been copied to its call, or is of a call that was never recorded.
    """
    CallRecord.objects.filter(received_at__lt=timezone.now() - RECORDS_WAIT_FOR).delete()


def delete_leftovers() -> None:
    """Delete the unredacted files of calls that nobody retried, and those that a crash left."""
    failed = Call.objects.retryable().filter(transcript_state=Call.TranscriptState.MISSING)
    since = timezone.now() - RETRY_FOR
    reasons = {call: call.error for call in failed.filter(received_at__lt=since)}
    for file in stuck_recordings().filter(batch__started_at__lt=since).select_related("call"):
        if file.call:
            reasons[file.call] = file.reason
    for call, reason in reasons.items():
        deleted = f"{reason} After {RETRY_FOR.days} days CallQA deleted its copy."
        fail_recording(call, deleted, can_retry=False)
    delete_abandoned_scratch()
