"""Restoring into an empty installation. It never replaces or deletes any data."""

import hashlib
import os
from pathlib import Path

from django.conf import settings
from django.core.files.base import File
from django.core.management import call_command
from django.db import DataError, connection

from callqa.locks import exclusive
from callqa.operations.backup import schema, tables
from callqa.operations.backup.files import Files, files_of
from callqa.operations.backup.manifest import MANIFEST, SECRET_KEY, Manifest, newest_in, verify
from callqa.operations.backup.owners import is_passing
from callqa.refusal import Refusal
from callqa.storage.disk import flush
from callqa.storage.stored import Stored


def find_backup(path: Path) -> Path:
    """The path itself, or the newest backup in it."""
    if found := path if (path / MANIFEST).is_file() else newest_in(path):
        return found
    raise Refusal(f"{path} holds no backup.")


def check(backup: Path) -> Manifest:
    """Read every byte of a backup, and refuse if any is not as it was written."""
    manifest = Manifest.of(backup)
    for part, expected in manifest.checksums.items():
        verify(backup / part, expected)
    with files_of(backup) as files:
        for entry in files:
            verify(files.path_of(entry.key), entry.checksum)
    return manifest


def restore(backup: Path) -> None:
    # So that a `callqa serve` that starts meanwhile waits.
    with exclusive("migrating", wait=True):
        if connection.introspection.table_names():
            raise Refusal(
                "The database is not empty, so nothing was restored. Name a new data folder with"
                " CALLQA_HOME, or a new database with DATABASE_URL, and restore before serving."
            )
        schema.check_known(Manifest.of(backup).migrations, "The backup")
        manifest, key = check(backup), (backup / SECRET_KEY).read_text()
        if os.environ.get("CALLQA_SECRET_KEY") and key != settings.SECRET_KEY:
            raise Refusal(
                "CALLQA_SECRET_KEY is not the backup's key, without which phone numbers and"
                f" two-step sign-in would not work. Set it to what is in {backup / SECRET_KEY}."
            )
        with files_of(backup) as files:
            _check_storage(files)
            _restore_files(files)
        _adopt(key)
        # Last, and in one transaction: until it commits, the restore can be run again.
        _restore_tables(backup, manifest)
        call_command("migrate", interactive=False, verbosity=0, skip_checks=True)


def _check_storage(files: Files) -> None:
    """Refuse to restore if the storage holds files that are not the backup's.

    It may hold the backup's own files: from an earlier try, or the move to PostgreSQL.
    """
    for stored in Stored("").files():
        entry = files.get(stored.key)
        if not (is_passing(stored) or (entry and entry.checksum == _checksum_of(stored))):
            store = settings.STORAGE_URL or settings.MEDIA_ROOT
            raise Refusal(
                f"{store} holds files that are not the backup's, such as {stored.key}, so nothing"
                " was restored. Name a new data folder, or a new prefix in the bucket."
            )


def _checksum_of(stored: Stored) -> str:
    with stored.open().file as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _restore_files(files: Files) -> None:
    for entry in files:
        if not (stored := Stored(entry.key)).exists():
            with files.path_of(entry.key).open("rb") as file:
                stored.write(File(file))


def _adopt(key: str) -> None:
    if key != settings.SECRET_KEY:
        # It was made a moment ago, with the right permissions.
        (path := settings.HOME / "secret-key").write_text(key)
        flush(path)
        settings.SECRET_KEY = key


def _restore_tables(backup: Path, manifest: Manifest) -> None:
    with tables.all_or_nothing():
        schema.create_tables(manifest.migrations)
        with tables.references_checked_last():
            for name, model in schema.models_after(manifest.migrations).items():
                try:
                    tables.load(model, manifest.tables[name], backup / tables.path_of(name))
                except DataError as error:
                    raise Refusal(f"This database cannot hold a row of {name}: {error}") from None
