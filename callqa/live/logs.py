"""Bots' logs come in, are redacted, and are kept to learn from."""

from collections.abc import Sequence
from pathlib import Path

from django.core.files.base import File
from django.db import transaction
from django.template.defaultfilters import pluralize

from callqa.accounts.models import Centre
from callqa.calls.keys import keyed
from callqa.intake.masking import masked_file_name, masked_id, storable
from callqa.jobs.queue import enqueue
from callqa.learning.gate import Progress
from callqa.live.models import Log, LogImport
from callqa.storage.stored import Stored
from ml.errors import UnreadableFile
from ml.escalation import turns
from ml.escalation.log_files import SUFFIXES, read_logs
from ml.escalation.privacy import redact_turns

MOST_PROBLEMS_LISTED = 100
AT_A_TIME = 200


def log_key(stored_id: str) -> str:
    return keyed("log", stored_id)


def new_import(name: str) -> LogImport:
    return LogImport.objects.create(name=masked_file_name(name))


@transaction.atomic
def import_later(upload: "File[bytes]") -> None:
    """Store an uploaded log file and queue its import.

    The worker deletes the file whatever happens.
    """
    batch = new_import(upload.name or "")
    suffix = Path(upload.name or "").suffix.lower()
    stored = Stored(f"logs/{batch.pk}{suffix if suffix in SUFFIXES else ''}")
    stored.write(upload)
    enqueue("live.import_logs", batch=batch.pk, stored=stored.key, priority=1)


def import_file(batch: LogImport, path: Path, progress: Progress) -> bool:
    """Import a file of bot logs, and say whether it gave any dialogues.

    What is wrong with the file is recorded in `batch`.
    """
    try:
        if path.suffix.lower() not in SUFFIXES:
            raise UnreadableFile(f"is not a log. Give one of: {', '.join(sorted(SUFFIXES))}")
        read = read_logs(path)
    except UnreadableFile as error:
        batch.summary, batch.problems = "Not imported", [storable(error.naming(batch.name))]
        batch.save()
        return False
    store_logs(batch, read.records, progress)
    listed = read.problems[:MOST_PROBLEMS_LISTED]
    batch.problems = [storable(problem.naming(batch.name)) for problem in listed]
    batch.summary += f", {len(read.problems):,} left out" if read.problems else ""
    batch.summary += f" (the first {len(listed)} are named)" * (len(listed) < len(read.problems))
    batch.save()
    return True


def store_logs(batch: LogImport, logs: Sequence[turns.Log], progress: Progress) -> None:
    """Redact and store bots' dialogues. Each replaces an earlier one with the same id."""
    centre = Centre.current()
    for start in range(0, len(logs), AT_A_TIME):
        progress(start / len(logs), "Redacting dialogues")
        rows = {}
        for log in logs[start : start + AT_A_TIME]:
            key = log_key(masked_id(log.id))
            redacted = redact_turns(log.turns, centre.language or "en", names=centre.masks_names)
            said = [turn.as_dict() for turn in redacted]
            rows[key] = Log(key=key, outcome=log.outcome, turns=said, batch=batch)
        Log.objects.bulk_create(
            rows.values(),
            update_conflicts=True,
            unique_fields=["key"],
            update_fields=["outcome", "turns", "batch", "stored_at"],
        )
    batch.summary = f"{len(logs):,} dialogue{pluralize(len(logs))}"
    batch.save()
