import uuid
from collections.abc import Sequence
from datetime import datetime, timedelta

from django.utils import timezone

from callqa.calls.models import Source
from callqa.intake import uploads
from callqa.intake.admission import drop_stray_recording, join_calls
from callqa.intake.facts.earlier_callers import find_earlier_callers
from callqa.intake.facts.rematching import rematch_label, rematch_waiting
from callqa.intake.models import Outcome
from callqa.intake.retrying import delete_leftovers, delete_old_records
from callqa.intake.sources.collecting import ask_for_due_sources, being_read, collect_for_a_turn
from callqa.jobs.errors import Postponed, StorageFailed, log_failure
from callqa.jobs.leases import STOPPED
from callqa.jobs.models import Job
from callqa.jobs.queue import enqueue
from callqa.jobs.registry import Lane, job

PAUSE, LONGEST_OUTAGE = timedelta(minutes=1), timedelta(days=1)


@job("intake.match_agents", every=timedelta(minutes=5))
def match_agents(this: Job, label: str = "", since: str = "", former: Sequence[int] = ()) -> None:
    start = datetime.fromisoformat(since) if since else None
    for done, _ in enumerate(
        rematch_label(label, start, former) if label else rematch_waiting(), 1
    ):
        this.report(0, f"{done:,} calls")


@job("intake.join_calls")
def join(_: Job, record: str, keys: list[str]) -> None:
    join_calls(record, keys)


@job("intake.find_earlier_callers")
def earlier_callers(this: Job, below: int | None = None) -> None:
    if last := find_earlier_callers(below):
        enqueue(this.name, below=last, priority=-1)


def _give_up_upload(failed: Job, error: str) -> None:
    uploads.give_up(failed.arguments["file"], error)


@job(uploads.JOB, Lane.IMPORTING, on_failure=_give_up_upload)
def read_upload(this: Job, file: int) -> None:
    try:
        uploads.read_waiting(file, this)
    except StorageFailed as error:
        # An outage outlasts a job's attempts, and the sender was told that the file had arrived.
        if timezone.now() - this.created_at > LONGEST_OUTAGE:
            raise
        log_failure(str(this), error)
        raise Postponed("The file storage is not answering. Uploads wait.", PAUSE) from error


def _note_failure(collection: Job, error: str) -> None:
    problem = f"The last collection did not finish. {error}"
    source = collection.arguments["source"]
    Source.objects.filter(pk=source).update(problem=problem)
    if error == STOPPED:  # Or the next scan would begin the same long file again.
        reason = f"It was not read to its end. {error}"
        being_read([source]).update(outcome=Outcome.FAILED, reason=reason)


@job("intake.collect", Lane.IMPORTING, on_failure=_note_failure)
def collect(this: Job, source: int) -> None:
    if found := Source.objects.filter(pk=source).first():
        collect_for_a_turn(found, this)


@job("intake.collect_due", every=timedelta(minutes=1))
def collect_due(_: Job) -> None:
    ask_for_due_sources()


@job("intake.drop_stray_recording")
def drop_stray(_: Job, key: str) -> None:
    drop_stray_recording(uuid.UUID(key))


@job("intake.delete_leftovers", every=timedelta(hours=1))
def tidy(_: Job) -> None:
    delete_leftovers()
    delete_old_records()
