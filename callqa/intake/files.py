"""A file becomes calls or facts about them, or a visible reason why not."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import timedelta
from pathlib import Path
from typing import TypeVar

from callqa.calls.removed import NAME_OF_REMOVED_FILE, WasRemoved
from callqa.intake.admission import Admitted, admit_recording, admit_transcript
from callqa.intake.arrival import Arrival
from callqa.intake.details import Details
from callqa.intake.formats import (
    UNKNOWN_KIND,
    check_is_file,
    is_recording,
    is_table,
    is_transcript,
)
from callqa.intake.masking import storable
from callqa.intake.models import Import, ImportedFile, Outcome, TableKind
from callqa.intake.results import (
    MOST_LISTED,
    ImportResult,
    Interrupted,
    Progress,
    unwatched,
    with_progress,
)
from callqa.intake.tables.kinds import import_table, kind_of
from callqa.jobs.errors import explain, is_disk_full, log_failure, outage_of
from callqa.jobs.models import LeaseLost
from callqa.pacing import with_pauses
from callqa.storage.scratch import scratch_folder
from ml.errors import UnreadableFile
from ml.filenames import mask_name
from ml.tables.rows import opening_once
from ml.transcripts.read import Transcript, holds_table, read_inline_audio, read_transcripts
from ml.transcripts.vcon import InlineAudio

Part = TypeVar("Part", Transcript, InlineAudio)
# With more calls than this, a file is a backlog, and new calls are scored ahead of its own.
BACKLOG = 200
TO_READ, TO_READ_A_MEGABYTE = timedelta(minutes=15), timedelta(minutes=1)


def take_in(
    batch: Import, path: Path, details: Details, *, name: str = "", progress: Progress = unwatched
) -> ImportedFile:
    """Import a file, and return the saved row that says what became of it.

    `name` is what the user calls the file, if not the path's own name. The file is only read.

    Whatever is wrong with the file is in the result, and is never raised. An outage is raised,
    since to call the file unusable would stop its sender from sending it again.
    """
    file = account_for(Arrival.of(batch, name or path.name, details), path, progress)
    file.save()
    return file


def account_for(arrival: Arrival, path: Path, progress: Progress = unwatched) -> ImportedFile:
    """Take a file in, and give the unsaved row that says what became of it."""
    name = arrival.masked_name
    file = ImportedFile(batch=arrival.batch, name=name, outcome=Outcome.FAILED)
    try:
        gave = _read(arrival, path, progress)
    except (Interrupted, LeaseLost):
        raise
    except WasRemoved as error:
        file.name, file.outcome = NAME_OF_REMOVED_FILE, Outcome.DUPLICATE
        file.reason = error.naming("It")
    except UnreadableFile as error:
        if is_disk_full(error):
            raise
        file.reason = _message(error, name)
    except Exception as error:
        if outage_of(error):
            raise
        log_failure(f"Reading a file of import {arrival.batch.pk}", error)
        file.reason = f"{name} could not be read. {explain(error)}"
    else:
        file.call, file.is_recording = gave.call, is_recording(path.name)
        file.problems = [_message(error, name) for error in gave.problems[:MOST_LISTED]]
        file.doubts = [storable(doubt) for doubt in gave.doubts]
        if gave.count:
            file.outcome = Outcome.IMPORTED if gave.new else Outcome.DUPLICATE
        if gave.problems or gave.count != 1 or not gave.call:
            file.reason = gave.summary()
    return file


def time_to_read(path: Path) -> timedelta:
    """How long a job may spend on the file without a sign of progress."""
    with suppress(OSError):  # Reading it will say what is wrong.
        return TO_READ + TO_READ_A_MEGABYTE * path.stat().st_size / 2**20
    return TO_READ


def _message(error: UnreadableFile, name: str) -> str:
    error.location = mask_name(error.location)
    return storable(error.naming(name))


def _read(arrival: Arrival, path: Path, progress: Progress) -> ImportResult:
    check_is_file(path)
    if is_recording(path.name):
        return _calls([admit_recording(arrival, path)])
    if not is_transcript(path.name):
        raise UnreadableFile(UNKNOWN_KIND)
    arrival = arrival.with_facts(half=None)
    return (_read_table if holds_table(path) else _read_conversations)(arrival, path, progress)


@opening_once()
def _read_table(arrival: Arrival, path: Path, progress: Progress) -> ImportResult:
    try:
        if (kind := kind_of(arrival.batch, path)) == TableKind.UTTERANCES:
            return _read_conversations(arrival, path, progress)
        return import_table(arrival.batch, kind, path, progress)
    except UnreadableFile as error:
        if is_table(path.name) or isinstance(error, WasRemoved):
            raise
        # Its sender may think of it as a transcript, and would not know why columns are wanted.
        cause = f"In {mask_name(error.location)}: {error}" if error.location else f"It {error}"
        raise UnreadableFile(f"looks like a table, not a conversation. {cause}") from error


def _read_conversations(arrival: Arrival, path: Path, progress: Progress) -> ImportResult:
    batch = arrival.batch
    recordings = read_inline_audio(path, zone=batch.zone)
    if len(recordings) > 1:
        # Nothing ties each to a transcript for certain, and a wrong one would mute the wrong words.
        return _several(arrival, recordings, _admit_inline, progress)
    try:
        read = read_transcripts(
            path,
            language=arrival.language or "en",
            agent_channel=arrival.agent_channel,
            zone=batch.zone,
            date_order=batch.order_of_dates,
            columns={"id": batch.id_column},
        )
    except UnreadableFile:
        if not recordings:
            raise
        return _calls([_admit_inline(arrival, recordings[0])])
    problems = list(read.problems)
    if len(read.records) + len(problems) > 1:
        gave = _several(arrival, read.records, _admit_conversation, progress)
        return replace(gave, problems=problems, doubts=read.doubts)
    only = _admit_conversation(arrival, read.records[0])
    try:
        if recordings and _admit_inline(arrival, recordings[0], only).is_new:
            only = replace(only, is_new=True)
    except WasRemoved:
        pass  # The call has outlived its audio.
    except UnreadableFile as error:
        problems.append(UnreadableFile(f"It {error}.", location="its recording"))
    return replace(_calls([only]), problems=problems, doubts=read.doubts)


def _one_of(arrival: Arrival, own_id: str, number: int) -> Arrival:
    call_id = own_id or f"{arrival.call_id or arrival.path.name}-{number}"
    details = replace(arrival.details, external_id="")
    several = replace(arrival, details=details, shares_file=True, own_id=call_id)
    return several.with_facts(call_id="", started_at=None, phone="")


def _admit_conversation(arrival: Arrival, transcript: Transcript) -> Admitted:
    own_id = transcript.id or arrival.own_id
    arrival = replace(arrival, own_id=own_id, own_start=transcript.started_at)
    return admit_transcript(arrival, transcript.dialogue, transcript.id)


def _admit_inline(arrival: Arrival, audio: InlineAudio, onto: Admitted | None = None) -> Admitted:
    if onto is None:
        arrival = replace(arrival, own_start=audio.started_at)
    with scratch_folder() as scratch:
        path = scratch / f"inline{audio.suffix}"
        path.write_bytes(audio.data)
        return admit_recording(arrival, path, onto.call if onto else None)


def _several(
    arrival: Arrival,
    parts: Sequence[Part],
    admit: Callable[[Arrival, Part], Admitted],
    progress: Progress,
) -> ImportResult:
    """Admit each of the calls in one file, and sum up the result.

    Calls that were removed are skipped, since their file may also hold new ones.
    """
    if len(parts) > BACKLOG:
        arrival = replace(arrival, priority=-1)
    admitted = []
    for number, part in enumerate(with_pauses(with_progress(parts, progress)), 1):
        own_id = part.id if isinstance(part, Transcript) else ""
        with suppress(WasRemoved):
            admitted.append(admit(_one_of(arrival, own_id, number), part))
    if not admitted:
        raise WasRemoved
    return _calls(admitted)


def _calls(admitted: list[Admitted]) -> ImportResult:
    new = [each for each in admitted if each.is_new]
    return ImportResult("call", len(admitted), len(new), call=(new or admitted)[-1].call)
