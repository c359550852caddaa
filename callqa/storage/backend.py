"""What CallQA needs of a storage beyond Django's interface."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import AbstractContextManager
from dataclasses import dataclass
from io import BufferedReader
from pathlib import Path

from django.core.files.storage import Storage


@dataclass(frozen=True)
class Opened:
    """A file that can seek, and that never gives parts of two versions."""

    file: BufferedReader
    size: int
    version: str


class Backend(Storage, ABC):
    """The interface of a storage backend.

    `Stored` says what each method does. `save` replaces a file whole or not at all.
    """

    @abstractmethod
    def open_version(self, name: str) -> Opened: ...

    @abstractmethod
    def names_under(self, folder: str) -> Iterator[str]: ...

    @abstractmethod
    def delete_under(self, folder: str) -> None: ...

    @abstractmethod
    def local_file(self, name: str) -> AbstractContextManager[Path]: ...

    @abstractmethod
    def local_folder(self, folder: str) -> Path: ...

    @abstractmethod
    def workspace(self, folder: str) -> AbstractContextManager[Path]: ...

    @abstractmethod
    def keeps_deleted_files(self, probe: str) -> bool:
        """Whether the storage keeps deleted files, as a bucket with versioning does.

        `probe` names a file that was just written.
        """
