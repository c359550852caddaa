"""The stored files in a backup. Their index is a SQLite file, so memory does not grow with it."""

import hashlib
import os
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from callqa.storage.backend import Opened
from callqa.storage.stored import Stored

INDEX = "files.sqlite3"
BLOCK_BYTES = 2**20


@dataclass(frozen=True)
class Entry:
    key: str
    version: str
    size: int
    checksum: str


class Files:
    def __init__(self, backup: Path, index: sqlite3.Connection) -> None:
        self._backup, self._index = backup, index
        self.copied = self.shared = 0

    def __iter__(self) -> Iterator[Entry]:
        return (Entry(*row) for row in self._index.execute("SELECT * FROM files"))

    def get(self, key: str) -> Entry | None:
        row = self._index.execute("SELECT * FROM files WHERE key = ?", [key]).fetchone()
        return Entry(*row) if row else None

    def path_of(self, key: str) -> Path:
        # Not the key itself: folders cannot be shared, and one for each call would take gigabytes.
        name = hashlib.sha256(key.encode()).hexdigest()
        return self._backup / "files" / name[:2] / name

    def add(self, stored: Stored, earlier: "Files | None", key: str = "") -> bool:
        """Add a file to the backup. Returns False if it has been deleted since it was listed."""
        try:
            opened = stored.open()
        except FileNotFoundError:
            return False
        key = key or stored.key
        with opened.file:
            self.path_of(key).parent.mkdir(parents=True, exist_ok=True)
            digest = (earlier and self._share(key, opened, earlier)) or self._copy(key, opened)
        row = [key, opened.version, opened.size, digest]
        self._index.execute("INSERT INTO files VALUES (?, ?, ?, ?)", row)
        return True

    def remove(self, files: Iterable[Stored]) -> None:
        for file in files:
            self.path_of(file.key).unlink()
            self._index.execute("DELETE FROM files WHERE key = ?", [file.key])

    def _share(self, key: str, opened: Opened, earlier: "Files") -> str:
        """A hard link to an unchanged file's earlier copy, if that is sound and the disk allows."""
        known, path = earlier.get(key), earlier.path_of(key)
        with suppress(OSError):
            if known and known.version == opened.version and path.stat().st_size == opened.size:
                os.link(path, self.path_of(key))
                self.shared += 1
                return known.checksum
        return ""

    def _copy(self, key: str, opened: Opened) -> str:
        digest = hashlib.sha256()
        with self.path_of(key).open("xb") as copy:
            while block := opened.file.read(BLOCK_BYTES):
                digest.update(block)
                copy.write(block)
            copy.flush()
            os.fsync(copy.fileno())
        self.copied += 1
        return digest.hexdigest()


@contextmanager
def new_files(backup: Path) -> Iterator[Files]:
    with closing(sqlite3.connect(backup / INDEX)) as index, index:
        index.execute("CREATE TABLE files (key TEXT PRIMARY KEY, version, size, checksum)")
        yield Files(backup, index)


@contextmanager
def files_of(backup: Path) -> Iterator[Files]:
    address = f"{(backup / INDEX).resolve().as_uri()}?immutable=1"
    with closing(sqlite3.connect(address, uri=True)) as index:
        yield Files(backup, index)
