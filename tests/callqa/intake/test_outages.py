"""Trouble that is not a file's fault loses no file."""

import errno
from contextlib import suppress
from datetime import timedelta

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import CommandError, call_command
from django.db import IntegrityError, OperationalError, connection
from django.urls import reverse
from django.utils import timezone

from callqa.calls.files import originals_folder, originals_of
from callqa.calls.models import Call
from callqa.intake import admission, pairing
from callqa.intake.arrival import Arrival
from callqa.intake.details import Details
from callqa.intake.models import Import, ImportedFile
from callqa.intake.retrying import delete_leftovers
from callqa.intake.sources import collecting
from callqa.intake.sources.collecting import retry_failed
from callqa.jobs import leases
from callqa.jobs.models import Job, State
from callqa.scoring import transcription
from callqa.storage.stored import Stored
from ml.errors import UnreadableFile
from tests.callqa.intake.samples import wav
from tests.factories import GOOD_CALL, POOR_CALL, dialogue, work


class Crash(BaseException):
    """Like `kill -9`, it passes every handler of errors."""


def raising(error):
    def fail(*arguments):
        raise error

    return fail


def work_through_every_retry():
    lanes = ["speech", "quick", "importing"]
    while Job.objects.filter(state=State.WAITING, lane__in=lanes).update(run_at=timezone.now()):
        work()


@pytest.mark.parametrize("error", [OSError(errno.ENOSPC, ""), ConnectionError()])
def test_a_sender_is_told_to_send_again_when_storage_fails(
    client_of, admin, monkeypatch, listener, error
):
    client = client_of(admin)
    client.raise_request_exception = False

    def send():
        file = SimpleUploadedFile("a.wav", wav(10))
        return client.post(reverse("api:submission-list"), {"file": file}).status_code

    with monkeypatch.context() as broken:
        broken.setattr(Stored, "take", raising(error))
        assert send() == 503
    assert send() == 201
    work_through_every_retry()
    assert Call.objects.get().has_audio


def test_ingest_stops_at_a_full_disk_and_says_so(db, tmp_path, monkeypatch):
    (tmp_path / "a.wav").write_bytes(wav(10))
    monkeypatch.setattr(Stored, "take", raising(OSError(errno.ENOSPC, "")))
    with pytest.raises(CommandError, match="disk is full"):
        call_command("ingest", tmp_path / "a.wav")


@pytest.mark.parametrize("did_commit", [True, False])
def test_a_commit_without_an_answer_neither_loses_a_recording_nor_leaves_one(
    transactional_db, take, monkeypatch, listener, did_commit
):
    commit, add_original, calls = connection.commit, admission.add_original, []

    def unanswered():
        if did_commit:
            commit()
        raise OperationalError

    def add_and_lose_the_database(call, *file):
        add_original(call, *file)
        calls.append(call)
        broken.setattr(connection, "commit", unanswered)

    with monkeypatch.context() as broken:
        broken.setattr(admission, "add_original", add_and_lose_the_database)
        with pytest.raises(OperationalError):
            take("a.wav", wav(10))
    work_through_every_retry()
    assert [call.has_audio for call in Call.objects.all()] == [True] * did_commit
    assert originals_of(calls[0]) == ()


def test_a_recording_that_a_worker_cannot_reach_can_be_retried(take, listener):
    call = take("a.wav", wav(10)).call
    (original,) = originals_of(call)
    originals_folder(call).delete_folder()
    work_through_every_retry()
    original.write_bytes(wav(10))
    call.refresh_from_db()
    assert admission.retry(call)
    work()
    assert Call.objects.get().has_audio


def test_an_error_of_the_disk_does_not_delete_the_recording(take, listener, monkeypatch):
    call = take("a.wav", wav(10)).call
    unreadable = UnreadableFile("cannot be read (Input/output error)")
    unreadable.__cause__ = OSError(errno.EIO, "")
    monkeypatch.setattr(listener, "transcribe", lambda *_: [(0, unreadable)])
    work_through_every_retry()
    assert (Call.objects.get().state, len(originals_of(call))) == ("failed", 1)


@pytest.fixture
def unheard(take, listener, monkeypatch):
    """The file of a recording that failed, though its call has a transcript."""
    take("a.txt", GOOD_CALL, external_id="A-17")
    file = take("a.wav", wav(10), external_id="A-17")
    with monkeypatch.context() as broken:
        broken.setattr(transcription, "transcriber", raising(MemoryError()))
        work_through_every_retry()
    assert (Call.objects.get().state, file.batch.tally()["failed"]) == ("ready", 1)
    return file


def test_a_failed_recording_beside_a_transcript_can_be_retried(unheard):
    assert retry_failed(unheard.batch, unheard.batch.files.all()) == 0
    work()
    assert (Call.objects.get().has_audio, unheard.batch.tally()["imported"]) == (True, 1)


def test_a_failed_recording_beside_a_transcript_is_kept_for_a_week(unheard, monkeypatch):
    delete_leftovers()
    assert originals_of(unheard.call)
    next_week = timezone.now() + timedelta(days=8)
    monkeypatch.setattr(timezone, "now", lambda: next_week)
    delete_leftovers()
    assert (originals_of(unheard.call), Call.objects.get().state) == ((), "ready")


def test_a_file_that_crashes_the_reader_is_set_aside_and_its_source_goes_on(collect, monkeypatch):
    read, crashes = collecting.account_for, []

    def crash_on_b(arrival, path, progress):
        if path.name == "b.txt":
            raise Crash
        return read(arrival, path, progress)

    monkeypatch.setattr(collecting, "account_for", crash_on_b)
    files = {"a.txt": GOOD_CALL, "b.txt": "Agent: Boom.", "c.txt": POOR_CALL}
    with pytest.raises(Crash):
        collect(files)
    while running := Job.objects.filter(state=State.RUNNING):
        crashes.append(leases.recover(running))
        with suppress(Crash):
            work_through_every_retry()
    outcomes = dict(ImportedFile.objects.values_list("name", "outcome"))
    assert outcomes == {"a.txt": "imported", "b.txt": "failed", "c.txt": "imported"}
    assert len(crashes) == 2


def test_a_broken_constraint_is_not_taken_for_a_duplicate(take, monkeypatch):
    def broken(*_):
        raise IntegrityError

    monkeypatch.setattr(admission, "follow_source_channel", broken)
    arrival = Arrival.of(Import.objects.create(), "a.txt", Details(), 0)
    with pytest.raises(IntegrityError):
        admission.admit_transcript(arrival, dialogue(GOOD_CALL))
    assert not Call.objects.exists()


def test_the_same_file_at_the_same_moment_is_a_duplicate(take, monkeypatch):
    first = take("a.txt", GOOD_CALL)
    monkeypatch.setattr(pairing, "same_call", lambda *_: None)
    second = take("b.txt", GOOD_CALL)
    assert (second.outcome, second.call) == ("duplicate", first.call)


def test_a_recording_that_races_its_transcript_joins_it(take, monkeypatch):
    first = take("a.txt", GOOD_CALL, external_id="R-1")
    for name in ("same_call", "partner"):
        monkeypatch.setattr(pairing, name, lambda *_: None)
    second = take("b.wav", wav(10), external_id="R-1")
    assert (second.outcome, second.call) == ("imported", first.call)
    assert Call.objects.get().recording_state == "queued"
