"""Files that come in a web request. Short work is done at once, and long work is left to a job.

A file that waits is not yet redacted. It lies in a folder of its own, with what its sender said
about it. Backups leave that folder out, and the job deletes it however it ends.
"""

import hashlib
import json
from contextlib import ExitStack, suppress
from datetime import datetime, timedelta
from pathlib import Path
from typing import Any

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from callqa.accounts.models import User
from callqa.calls.keys import keyed
from callqa.intake.arrival import Arrival
from callqa.intake.details import Details
from callqa.intake.files import account_for, time_to_read
from callqa.intake.formats import is_recording, is_transcript, suffix_of
from callqa.intake.long_files import GUESTS, must_wait, share_of_text
from callqa.intake.models import Import, ImportedFile, Outcome
from callqa.intake.results import Interrupted
from callqa.jobs.deadlines import time_limit
from callqa.jobs.errors import StorageFailed, TooLongForGuest
from callqa.jobs.giving_way import Host, is_guest
from callqa.jobs.models import Job
from callqa.jobs.queue import enqueue
from callqa.storage.discarding import discard
from callqa.storage.stored import Stored
from ml.tables.breaks import breaks_for

JOB = "intake.read_upload"
# What one request may take in itself. With its text, they come to a few seconds at most.
FILES_AT_ONCE = 20
RECORDS_AT_ONCE = 100
# If the request dies while it stores a file, the job still runs after this long, and tidies up.
STORED_WITHIN = timedelta(hours=1)
IN_LINE = "It is waiting to be read."
UPLOADS = Stored("uploads")
SENDER = "sender.json"


class _TooLongForRequest(Interrupted):
    pass


class Upload:
    """The files of one request. Once one has to wait, so do those after it, to keep their order."""

    def __init__(self, batch: Import, details: Details, priority: int = 0) -> None:
        self.batch, self.details, self.priority = batch, details, priority
        self._has_put_off = False
        self._files = self._records = self._records_in_file = 0
        self._text = 0.0

    def take(self, path: Path, name: str) -> ImportedFile:
        """Give the file's saved row, which is `waiting` if a job is to read it."""
        self._files += 1
        self._text += share_of_text(path)
        if not self._has_put_off and self._files <= FILES_AT_ONCE and self._text <= 1:
            arrival = Arrival.of(self.batch, name, self.details, self.priority)
            self._records += self._records_in_file
            self._records_in_file = 0
            with suppress(_TooLongForRequest):
                file = account_for(arrival, path, self._check_length)
                file.save()
                return file
        self._has_put_off = True
        return self._put_off(path, name)

    def _check_length(self, done: int, total: int) -> None:
        if self._records + total > RECORDS_AT_ONCE:
            raise _TooLongForRequest
        self._records_in_file = total

    def _put_off(self, path: Path, name: str) -> ImportedFile:
        stamp = "" if is_recording(name) else self._stamp(path, name)
        with transaction.atomic():
            file = self.batch.files.create(
                name=Arrival.of(self.batch, name, self.details).masked_name,
                outcome=Outcome.WAITING,
                reason=IN_LINE,
                stamp=stamp,
            )
            enqueue(JOB, file=file.pk, delay=STORED_WITHIN)
        try:
            (folder_of(file.pk) / _stored_name(name)).take(path)
            # Last, so that it also shows that the file is whole.
            (folder_of(file.pk) / SENDER).write_bytes(_as_json(name, self.details, self.priority))
        except Exception as error:
            raise StorageFailed from error
        finally:
            enqueue(JOB, file=file.pk, priority=self.priority)
        return file

    def _stamp(self, path: Path, name: str) -> str:
        with path.open("rb") as file:
            digest = hashlib.file_digest(file, "sha256").hexdigest()
        return keyed("upload", digest, name, self.details)


def was_sent_before(file: ImportedFile) -> bool:
    """Whether its sender has sent this waiting file before, and it did not fail."""
    theirs = ImportedFile.objects.filter(batch__started_by=file.batch.started_by, pk__lt=file.pk)
    return bool(file.stamp) and (
        theirs.filter(stamp=file.stamp).exclude(outcome=Outcome.FAILED).exists()
    )


def folder_of(file: int) -> Stored:
    return UPLOADS / str(file)


def read_waiting(pk: int, job: Job) -> None:
    """Take in a file that was put off. A second run skips the calls that the first one stored."""
    if waiting := _waiting(pk).select_related("batch").first():
        if is_guest() and waiting.batch.files.filter(outcome=Outcome.WAITING, pk__lt=pk).exists():
            raise TooLongForGuest  # The files of one upload keep their order.
        with ExitStack() as held:
            try:
                name, said, zone = json.loads((folder_of(pk) / SENDER).read_bytes())
                path = held.enter_context((folder_of(pk) / _stored_name(name)).local_file())
            except FileNotFoundError:
                give_up(pk, "The upload was interrupted, or CallQA was restored from a backup.")
                return
            except Exception as error:
                raise StorageFailed from error
            if must_wait(path):
                raise TooLongForGuest
            host, priority = Host(job, GUESTS), said.pop("priority", 0)

            def report(done: int, total: int) -> None:
                job.report(done / total, f"{done:,} of {total:,}")
                host.give_way()

            with timezone.override(zone), time_limit(time_to_read(path)), breaks_for(host.give_way):
                arrival = Arrival.of(waiting.batch, name, _details(said), priority)
                file = account_for(arrival, path, report)
        file.pk, file.stamp = pk, waiting.stamp
        file.save()
    folder_of(pk).delete_folder()


@transaction.atomic
def give_up(pk: int, cause: str) -> None:
    reason = f"It was not read to its end. {cause} Send it again: nothing will come in twice."
    _waiting(pk).update(outcome=Outcome.FAILED, reason=reason)
    discard([folder_of(pk)])


def _waiting(pk: int) -> QuerySet[ImportedFile]:
    return ImportedFile.objects.filter(pk=pk, outcome=Outcome.WAITING)


def _stored_name(name: str) -> str:
    """Only a known suffix is kept, since the rest may hold a customer's name or number."""
    return "file" + (suffix_of(name) if is_recording(name) or is_transcript(name) else "")


def _as_json(name: str, details: Details, priority: int) -> bytes:
    said = vars(details) | {
        "agent": details.agent and details.agent.pk,
        "started_at": details.started_at and details.started_at.isoformat(),
        "priority": priority,
    }
    # Times without a zone are read in that of the sender's browser.
    return json.dumps([name, said, timezone.get_current_timezone_name()]).encode()


def _details(said: dict[str, Any]) -> Details:
    said["agent"] = User.objects.filter(pk=said["agent"] or 0).first()
    said["started_at"] = said["started_at"] and datetime.fromisoformat(said["started_at"])
    return Details(**said)
