"""Files in S3, which are copied to this machine for code that needs a path."""

import io
import shutil
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path, PurePosixPath
from typing import Any
from urllib.parse import quote, unquote

from botocore.config import Config
from botocore.exceptions import BotoCoreError, ClientError
from django.conf import settings
from django.core.files.base import ContentFile, File
from storages.backends.s3 import S3Storage

from callqa.storage.backend import Backend, Opened
from callqa.storage.scratch import scratch_folder

READ_BYTES = 2**20
SECONDS_BETWEEN_SWEEPS = 600


class Bucket(S3Storage, Backend):
    def __init__(self, bucket_name: str, location: str) -> None:
        config = Config(
            # The defaults would hold a web thread for five minutes while S3 is unreachable.
            connect_timeout=5,
            read_timeout=30,
            retries={"mode": "standard"},
            # By default an upload ends in a checksum trailer, which older stores do not know.
            request_checksum_calculation="when_required",
        )
        super().__init__(bucket_name=bucket_name, location=location, client_config=config)
        self._next_sweep = 0.0

    def open_version(self, name: str) -> Opened:
        with _missing_as_on_a_disk(name):
            head = self._client.head_object(**self._address(name))
        size, version = head["ContentLength"], head["ETag"]
        ranges = _Ranges(self._client, self._address(name) | {"IfMatch": version}, size)
        return Opened(io.BufferedReader(ranges, READ_BYTES), size, version.strip('"'))

    def names_under(self, folder: str) -> Iterator[str]:
        return (name for name, _ in self._listing(folder))

    def delete_under(self, folder: str) -> None:
        # One by one: older stores refuse a batch without Content-MD5, which boto3 does not send.
        for name in self.names_under(folder):
            self._client.delete_object(**self._address(name))
        shutil.rmtree(_copy_of(folder), ignore_errors=True)

    @contextmanager
    def local_file(self, name: str) -> Iterator[Path]:
        with scratch_folder() as scratch:
            self._download(name, copy := scratch / PurePosixPath(name).name)
            yield copy

    def local_folder(self, folder: str) -> Path:
        if time.monotonic() >= self._next_sweep:
            self._next_sweep = time.monotonic() + SECONDS_BETWEEN_SWEEPS
            # The copies must stay usable while S3 is down.
            with suppress(BotoCoreError, ClientError):
                self._drop_copies_of_deleted_folders()
        if not (copy := _copy_of(folder)).exists():
            with scratch_folder() as scratch:
                self._update(scratch, folder)
                if not any(scratch.iterdir()):
                    raise FileNotFoundError(folder)
                copy.parent.mkdir(exist_ok=True)
                try:
                    scratch.rename(copy)
                except OSError:
                    if not copy.exists():  # Else another process was quicker.
                        raise
        return copy

    @contextmanager
    def workspace(self, folder: str) -> Iterator[Path]:
        # An empty folder does not exist in S3, and its copy would be dropped while in use.
        self.save(f"{folder}/begun", ContentFile(b""))
        self._update(copy := _copy_of(folder), folder)
        before = _times_of_files(copy)
        try:
            yield copy
        finally:
            for path, _ in _times_of_files(copy) - before:
                with path.open("rb") as file:
                    self.save(f"{folder}/{path.relative_to(copy)}", File(file))
                path.touch()

    def keeps_deleted_files(self, probe: str) -> bool:
        head = self._client.head_object(**self._address(probe))
        return bool(head.get("VersionId", "null") != "null")

    def _update(self, copy: Path, folder: str) -> None:
        for name, modified in self._listing(folder):
            path = copy / PurePosixPath(name).relative_to(folder)
            if not path.exists() or path.stat().st_mtime < modified:
                path.parent.mkdir(parents=True, exist_ok=True)
                self._download(name, path)

    def _drop_copies_of_deleted_folders(self) -> None:
        for copy in (settings.HOME / "copies").glob("*"):
            if not any(self.names_under(unquote(copy.name))):
                shutil.rmtree(copy, ignore_errors=True)

    def _listing(self, folder: str) -> Iterator[tuple[str, float]]:
        root, prefix = self._normalize_name(""), self._normalize_name(f"{folder}/".lstrip("/"))
        pages = self._client.get_paginator("list_objects_v2")
        for page in pages.paginate(Bucket=self.bucket_name, Prefix=prefix):
            for item in page.get("Contents", ()):
                if not item["Key"].endswith("/"):  # A console's stand-in for a folder.
                    yield item["Key"].removeprefix(root), item["LastModified"].timestamp()

    def _download(self, name: str, target: Path) -> None:
        with _missing_as_on_a_disk(name):
            self._client.download_file(**self._address(name), Filename=str(target))

    def _address(self, name: str) -> dict[str, str]:
        return {"Bucket": self.bucket_name, "Key": self._normalize_name(name)}

    @property
    def _client(self) -> Any:
        return self.connection.meta.client


class _Ranges(io.RawIOBase):
    """Fetches what is read. django-storages' own file first downloads the whole into memory."""

    def __init__(self, client: Any, address: dict[str, str], size: int) -> None:
        self._client, self._address, self._size, self._position = client, address, size, 0

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        self._position = offset + (0, self._position, self._size)[whence]
        return self._position

    def readinto(self, buffer: Any) -> int:
        data = self._fetch(len(buffer))
        buffer[: len(data)] = data
        return len(data)

    def readall(self) -> bytes:
        return self._fetch(self._size)

    def _fetch(self, count: int) -> bytes:
        first, last = self._position, min(self._position + count, self._size) - 1
        if first > last:
            return b""
        reply = self._client.get_object(**self._address, Range=f"bytes={first}-{last}")
        with closing(reply["Body"]) as body:
            data: bytes = body.read()
        self._position += len(data)
        return data


def _copy_of(folder: str) -> Path:
    return Path(settings.HOME, "copies", quote(folder, safe=""))


def _times_of_files(folder: Path) -> set[tuple[Path, int]]:
    return {(path, path.stat().st_mtime_ns) for path in folder.rglob("*") if path.is_file()}


@contextmanager
def _missing_as_on_a_disk(name: str) -> Iterator[None]:
    try:
        yield
    except ClientError as error:
        if error.response["ResponseMetadata"]["HTTPStatusCode"] == 404:
            raise FileNotFoundError(name) from None
        raise
