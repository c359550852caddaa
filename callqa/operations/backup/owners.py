"""Which stored files belong to the database's snapshot. Any that nobody has thought of does."""

import re
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from uuid import UUID

from callqa.calls.models import Call
from callqa.intake.uploads import UPLOADS
from callqa.storage.stored import Stored
from callqa.trained.models import ModelVersion

_OWNED = re.compile(r"(?:calls|models)/[^/]+/(?P<owner>[0-9a-f]{32})/(?P<is_original>originals/)?")
# Each is made again when it is needed.
_PASSING = re.compile(r"ready$|secret-key-check$")


def is_passing(file: Stored) -> bool:
    return bool(_PASSING.match(file.key))


class Owners:
    """The snapshot's calls and models. Files of later ones could never be erased once restored."""

    def __init__(self, notes: sqlite3.Connection) -> None:
        self._notes = notes
        notes.execute("CREATE TABLE owners (key TEXT PRIMARY KEY, keeps_original, awaited)")
        # Only columns that every release has, since a backup may come before the migrations.
        calls = Call.objects.values_list("storage_key", "keeps_original", "has_audio", "sound")
        versions = ModelVersion.ever.values_list("storage_key", flat=True)
        self.have_files = (
            calls.filter(has_audio=True).exists() or versions.filter(is_current=True).exists()
        )
        insert = "INSERT INTO owners VALUES (?, ?, ?)"
        notes.executemany(
            insert,
            (
                (key.hex, keeps_original, "" if has_audio else sound)
                for key, keeps_original, has_audio, sound in calls.iterator()
            ),
        )
        notes.executemany(insert, ((key.hex, False, "") for key in versions))

    def untranscribed(self) -> Iterator[Call]:
        """Yield the calls that await transcription, with just enough of each to find its files."""
        for key, sound in self._notes.execute("SELECT key, awaited FROM owners WHERE awaited > ''"):
            yield Call(storage_key=UUID(key), sound=sound)

    def settled_files(self) -> Iterator[Stored]:
        return filter(self._is_settled, Stored("").files())

    def _is_settled(self, file: Stored) -> bool:
        if not (owned := _OWNED.match(file.key)):
            # An upload that waits to be read is not yet redacted, and its sender still has it.
            return not (is_passing(file) or file.key.startswith(f"{UPLOADS.key}/"))
        query = "SELECT keeps_original, awaited FROM owners WHERE key = ?"
        if not (owner := self._notes.execute(query, [owned["owner"]]).fetchone()):
            return False
        keeps_original, awaited = owner
        return not awaited and bool(keeps_original or not owned["is_original"])


@contextmanager
def notebook() -> Iterator[sqlite3.Connection]:
    """A nameless database, which SQLite spills to disk and deletes."""
    with closing(sqlite3.connect("")) as notes:
        yield notes
