from collections.abc import Iterator
from contextlib import AbstractContextManager
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import cast

from django.core.files.base import ContentFile, File
from django.core.files.storage import default_storage

from callqa.storage.backend import Backend, Opened

storage = cast(Backend, default_storage)


@dataclass(frozen=True, order=True)
class Stored:
    """A file or a folder in the installation's storage. `Stored("")` is all of it.

    Writing makes the folders that it needs. A reader finds the old file or the new, never a part.
    """

    key: str

    def __truediv__(self, name: str) -> "Stored":
        return Stored(str(PurePosixPath(self.key, name)))

    @property
    def name(self) -> str:
        return PurePosixPath(self.key).name

    # As a file.

    def exists(self) -> bool:
        return storage.exists(self.key)

    def open(self) -> Opened:
        """Open the file for reading, or raise FileNotFoundError. The caller closes its `file`."""
        return storage.open_version(self.key)

    def read_bytes(self) -> bytes:
        with self.open().file as file:
            return file.read()

    def local_file(self) -> AbstractContextManager[Path]:
        """A path of the same name to read it from. If that is a copy, it goes with the block."""
        return storage.local_file(self.key)

    def write(self, content: "File[bytes]") -> None:
        storage.save(self.key, content)

    def write_bytes(self, data: bytes) -> None:
        self.write(ContentFile(data))

    def take(self, path: Path) -> None:
        """Move a file of this machine here."""
        with path.open("rb") as file:
            self.write(_Movable(file, str(path)))
        path.unlink(missing_ok=True)

    def delete(self) -> None:
        storage.delete(self.key)

    # As a folder.

    def files(self) -> Iterator["Stored"]:
        """The files in this folder at any depth, in no set order."""
        return map(Stored, storage.names_under(self.key))

    def local_folder(self) -> Path:
        """A path to read a folder that never changes. A copy is kept while the folder is."""
        return storage.local_folder(self.key)

    def workspace(self) -> AbstractContextManager[Path]:
        """A path to work in. What is written there is found by the next block, on any machine."""
        return storage.workspace(self.key)

    def take_folder(self, folder: Path) -> None:
        for path in [path for path in folder.rglob("*") if path.is_file()]:
            (self / str(path.relative_to(folder))).take(path)

    def delete_folder(self) -> None:
        storage.delete_under(self.key)


class _Movable(File):  # type: ignore[type-arg]
    def temporary_file_path(self) -> str | None:
        """The file's path. Django renames a file that has this method, instead of copying it."""
        return self.name
