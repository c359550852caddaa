"""Making a backup while CallQA runs: the database at one moment, and then that moment's files."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path

from django.conf import settings
from django.utils import timezone

from callqa.calls.files import originals_folder, originals_of, playback_of
from callqa.calls.keys import keyed
from callqa.calls.models import Call
from callqa.operations.backup import schema, tables
from callqa.operations.backup.files import INDEX, Files, files_of, new_files
from callqa.operations.backup.manifest import (
    MANIFEST,
    NAME_FORMAT,
    SECRET_KEY,
    Manifest,
    Table,
    checksum,
    newest_in,
)
from callqa.operations.backup.owners import Owners, notebook
from callqa.operations.sharing import is_another_key
from callqa.refusal import Refusal
from callqa.storage.discarding import holding_back_deletions
from callqa.storage.disk import flush


@dataclass(frozen=True)
class Saved:
    path: Path
    rows: int
    copied: int
    # With the backup before it.
    shared: int
    # Recordings that were still waiting to be transcribed.
    unredacted: int


def back_up(folder: Path) -> Saved:
    """Add a backup to the folder."""
    if folder.resolve().is_relative_to(settings.MEDIA_ROOT.resolve()):
        raise Refusal(f"{folder} is among the files to back up. Choose another folder.")
    if not (migrations := schema.applied_migrations()):
        raise Refusal("There is nothing to back up here. Check CALLQA_HOME and DATABASE_URL.")
    schema.check_known(migrations, "The database")
    if is_another_key():
        raise Refusal("This is not the installation's secret key. Check CALLQA_SECRET_KEY.")
    with (
        holding_back_deletions() as check_lock,
        _owner_only(),
        _draft_in(folder) as draft,
        notebook() as notes,
    ):
        made_at = timezone.now()
        with tables.snapshot():
            migrations = schema.applied_migrations()
            exported, owners = _export(migrations, draft), Owners(notes)
        with new_files(draft) as files, _files_before(folder) as earlier:
            unredacted = sum(_add_recording(call, files) for call in owners.untranscribed())
            for file in owners.settled_files():
                files.add(file, earlier)
        check_lock()  # Without it, files may have been deleted before they were copied.
        if owners.have_files and not (files.copied or files.shared):
            raise Refusal(
                f"{settings.STORAGE_URL or settings.MEDIA_ROOT} lacks the files that the database"
                " lists, so no backup was made. Check CALLQA_HOME and CALLQA_STORAGE_URL."
            )
        (draft / SECRET_KEY).write_text(settings.SECRET_KEY)
        parts = [SECRET_KEY, INDEX, *map(tables.path_of, exported)]
        manifest = Manifest(
            version=version("callqa"),
            made_at=made_at,
            migrations=migrations,
            tables=exported,
            checksums={part: checksum(draft / part) for part in parts},
        )
        (draft / MANIFEST).write_text(manifest.model_dump_json(indent=1))
        _flush_all(draft, [*parts, MANIFEST])
        path = draft.rename(folder / made_at.strftime(NAME_FORMAT))
        flush(folder)
    rows = sum(table.rows for table in exported.values())
    return Saved(path, rows, files.copied, files.shared, unredacted)


def _export(migrations: schema.Migrations, draft: Path) -> dict[str, Table]:
    (draft / "tables").mkdir()
    return {
        name: tables.export(model, draft / tables.path_of(name))
        for name, model in schema.models_after(migrations).items()
    }


def _add_recording(call: Call, files: Files) -> bool:
    """Back up the recording of a call that is not yet transcribed in the snapshot.

    Returns True if it was copied unredacted.
    """
    originals = originals_of(call)
    if call.sound == Call.Sound.PAIR and len(originals) < 2:
        originals = ()
    added = [file for file in originals if files.add(file, None)]
    if originals and len(added) == len(originals):
        return True
    # It has been transcribed since, and the redacted copy can take the original's place.
    files.remove(added)
    name = call.sound if call.has_one_side else Call.Sound.WHOLE
    files.add(playback_of(call), None, key=(originals_folder(call) / f"{name}.mp3").key)
    return False


@contextmanager
def _files_before(folder: Path) -> Iterator[Files | None]:
    last = newest_in(folder)
    is_sound = last and (last / INDEX).is_file() and checksum(last / INDEX) in _text_of(last)
    with files_of(last) if last and is_sound else nullcontext() as files:
        yield files


def _text_of(backup: Path) -> str:
    """A backup's manifest as text, unparsed since a damaged backup must not stop the next one."""
    return (backup / MANIFEST).read_text(errors="replace")


@contextmanager
def _draft_in(folder: Path) -> Iterator[Path]:
    # Named for the installation, which makes one at a time, so it clears only its own crashes.
    draft = folder / f".unfinished-{keyed('backup')[:8]}"
    shutil.rmtree(draft, ignore_errors=True)
    draft.mkdir(parents=True)
    try:
        yield draft
    finally:
        shutil.rmtree(draft, ignore_errors=True)


@contextmanager
def _owner_only() -> Iterator[None]:
    before = os.umask(0o077)
    try:
        yield
    finally:
        os.umask(before)


def _flush_all(draft: Path, parts: list[str]) -> None:
    for part in parts:
        flush(draft / part)
    for folder, _, _ in os.walk(draft):
        flush(Path(folder))
