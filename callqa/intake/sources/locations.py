"""Listing and reading a source's files, in a folder or under an S3 prefix. Nothing is written."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from django.conf import settings

from callqa.intake.formats import UNKNOWN_KIND, is_clutter, is_recording, is_transcript, suffix_of
from callqa.intake.masking import masked_file_name
from callqa.notices.webhooks import PrivateAddress, allowed_address
from callqa.storage.scratch import scratch_folder
from ml.errors import UnreadableFile, why_unreachable
from ml.speech.audio import MAX_GIGABYTES
from ml.tables.text import MAX_MEGABYTES

S3_SCHEME = "s3://"
# Forbidden or archived, and gone. Any other error of a download may pass.
_LASTING_STATUSES = (403, 404)
_NOT_NOW = "It could not be downloaded ({}), and will be tried again."


class Unreachable(Exception):
    """Why a source cannot be read, as a whole sentence that an admin can act on."""


class Unavailable(Exception):
    """Why one file cannot be fetched just now, as a whole sentence. It will be tried again."""


@dataclass(frozen=True, slots=True)
class Entry:
    # The path inside the source, with forward slashes.
    name: str
    size: int
    # Changes whenever the file does.
    stamp: str
    # When it was last written to. None where a file appears only once it is whole.
    modified: float | None


def open_location(location: str) -> "Folder | Bucket":
    return Bucket(location) if location.startswith(S3_SCHEME) else Folder(location)


def where_sources_may_lie() -> str:
    return (
        f"A folder must lie inside {' or '.join(_allowed_roots())}. Whoever runs the server can"
        " allow others with CALLQA_SOURCE_ROOTS."
    )


def _allowed_roots() -> list[str]:
    named = os.environ.get("CALLQA_SOURCE_ROOTS", "").split(os.pathsep)
    return [str(settings.SOURCES_FOLDER), *filter(os.path.isabs, named)]


class Folder:
    def __init__(self, location: str) -> None:
        if not Path(location).is_absolute():
            raise Unreachable("Give the folder's whole path, such as /srv/calls, or an s3:// one.")
        self.root = Path(os.path.realpath(location))
        # Folders inside that could not be listed.
        self.problems: list[str] = []
        home = settings.HOME
        # The sources folder is not resolved here: a link from it to the stored files is refused.
        is_ours = self.root.is_relative_to(home) or home.is_relative_to(self.root)
        if is_ours and not self.root.is_relative_to(settings.SOURCES_FOLDER):
            raise Unreachable(f"That is CallQA's own data folder. {where_sources_may_lie()}")
        if not any(self.root.is_relative_to(os.path.realpath(root)) for root in _allowed_roots()):
            raise Unreachable(where_sources_may_lie())

    def entries(self) -> Iterator[Entry]:
        folders = [""]
        while folders:
            inside = folders.pop()
            try:
                yield from self._list(inside, folders)
            except OSError as error:
                named = masked_file_name(inside) or self.root
                problem = f"The folder {named} cannot be read ({error.strerror})."
                if not inside:
                    raise Unreachable(problem) from None
                self.problems.append(problem)

    def _list(self, inside: str, folders: list[str]) -> Iterator[Entry]:
        with os.scandir(self.root / inside) as listing:
            for item in listing:
                if is_clutter(item.name):
                    continue
                if item.is_dir(follow_symlinks=False):
                    folders.append(f"{inside}{item.name}/")
                    continue
                try:
                    status = item.stat(follow_symlinks=False)
                except FileNotFoundError:
                    continue
                stamp = f"{status.st_size} {status.st_mtime_ns}"
                yield Entry(inside + item.name, status.st_size, stamp, status.st_mtime)

    @contextmanager
    def fetch(self, entry: Entry) -> Iterator[Path]:
        path = self.root / entry.name
        if not Path(os.path.realpath(path)).is_relative_to(self.root):
            raise UnreadableFile("is a link that leads out of the source's folder")
        yield path


class Bucket:
    """A source's files under a prefix in an S3 bucket.

    Credentials, region and endpoint are found as by any AWS program, and are never stored.
    """

    def __init__(self, location: str) -> None:
        self.bucket, _, self.prefix = location.removeprefix(S3_SCHEME).partition("/")
        self.folder = self.prefix[: self.prefix.rfind("/") + 1]
        self.problems: list[str] = []
        own, asked = f"{settings.STORAGE_URL}/", f"{S3_SCHEME}{self.bucket}/{self.prefix}"
        if own.startswith(asked) or asked.startswith(own):
            raise Unreachable("A source cannot hold CallQA's own storage, or lie inside it.")
        # Imported here because it takes longer to load than all of the pages do.
        import boto3
        from botocore.config import Config

        patience = Config(connect_timeout=5, read_timeout=30, retries={"total_max_attempts": 2})
        with self._explained():
            self._client: Any = boto3.Session().client("s3", config=patience)
        _check_endpoint(self._client.meta.endpoint_url)

    def entries(self) -> Iterator[Entry]:
        with self._explained():
            lister = self._client.get_paginator("list_objects_v2")
            for page in lister.paginate(Bucket=self.bucket, Prefix=self.prefix):
                for item in page.get("Contents", ()):
                    name = item["Key"].removeprefix(self.folder)
                    if not (item["Key"].endswith("/") or any(map(is_clutter, name.split("/")))):
                        yield Entry(name, item["Size"], item["ETag"][:100], None)

    @contextmanager
    def fetch(self, entry: Entry) -> Iterator[Path]:
        from boto3.exceptions import RetriesExceededError
        from botocore.exceptions import ClientError

        _check_before_download(entry)
        with scratch_folder() as scratch:
            copy = scratch / f"copy{suffix_of(entry.name)}"
            with self._explained():
                try:
                    self._client.download_file(self.bucket, self.folder + entry.name, str(copy))
                except ClientError as error:
                    code = error.response["Error"]["Code"]
                    if error.response["ResponseMetadata"]["HTTPStatusCode"] in _LASTING_STATUSES:
                        raise UnreadableFile(f"cannot be downloaded ({code})") from None
                    raise Unavailable(_NOT_NOW.format(code)) from None
                except RetriesExceededError:
                    raise Unavailable(_NOT_NOW.format("the connection broke")) from None
            yield copy

    @contextmanager
    def _explained(self) -> Iterator[None]:
        """Turn boto's errors into `Unreachable`, with messages of our own.

        boto's own messages can quote an object's name, and with it a phone number.
        """
        from botocore import exceptions

        what = f"The bucket {self.bucket}"
        try:
            yield
        except exceptions.NoCredentialsError:
            raise Unreachable(
                f"{what} needs credentials. Set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY"
                " where CallQA runs, or give the machine a role."
            ) from None
        except exceptions.ClientError as error:
            raise Unreachable(
                f"{what} cannot be read ({error.response['Error']['Code']}). Check its name, and"
                " that CallQA may list it and get its objects."
            ) from None
        except exceptions.ParamValidationError:
            raise Unreachable("Write an S3 prefix like s3://bucket/calls/.") from None
        except exceptions.BotoCoreError as error:
            raise Unreachable(f"{what} cannot be reached: {why_unreachable(error)}.") from None


def _check_endpoint(url: str) -> None:
    """Raise `Unreachable` if the S3 endpoint cannot be found or its address is not allowed.

    Another provider's endpoint follows the rule for webhooks. Amazon's are not checked, since they
    may well be private.
    """
    host = urlsplit(url).hostname or ""
    if host.endswith((".amazonaws.com", ".amazonaws.com.cn")):
        return
    try:
        allowed_address(host, 443)
    except PrivateAddress:
        raise Unreachable(
            f"The S3 endpoint {host} has a private address. Whoever runs the server can allow"
            " that with CALLQA_PRIVATE_WEBHOOKS=1."
        ) from None
    except OSError:
        raise Unreachable(f"The S3 endpoint {host} cannot be found.") from None


def _check_before_download(entry: Entry) -> None:
    if is_recording(entry.name):
        if entry.size > MAX_GIGABYTES * 2**30:
            raise UnreadableFile(f"is larger than the limit of {MAX_GIGABYTES} GB")
    elif not is_transcript(entry.name):
        raise UnreadableFile(UNKNOWN_KIND)
    elif entry.size > MAX_MEGABYTES * 2**20:
        raise UnreadableFile(f"is larger than the limit of {MAX_MEGABYTES} MB")
