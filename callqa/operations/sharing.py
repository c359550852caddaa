"""Checking, before it does any work, that this machine shares what the others have."""

from botocore.exceptions import BotoCoreError, ClientError
from django.conf import settings
from django.core.management import CommandError
from django.db import connection

from callqa.calls.keys import keyed
from callqa.locks import exclusive
from callqa.storage.stored import Stored, storage
from callqa.trained.models import ModelVersion

KEY_CHECK = Stored("secret-key-check")
DELETION_CHECK = Stored("deletion-check")


def check_sharing() -> None:
    if connection.vendor == "sqlite":
        return
    location = settings.STORAGE_URL or settings.MEDIA_ROOT
    try:
        with exclusive("sharing", wait=True):
            _check(str(location))
    except (BotoCoreError, ClientError, OSError) as error:
        raise CommandError(f"CallQA cannot keep its files in {location}: {error}") from None


def is_another_key() -> bool:
    return KEY_CHECK.exists() and KEY_CHECK.read_bytes() != _digest()


def _digest() -> bytes:
    return keyed("secret key check").encode()


def _check(location: str) -> None:
    # Every installation has models from its first minutes on.
    in_use = ModelVersion.objects.filter(is_current=True)
    if in_use and not any(any(version.stored.files()) for version in in_use):
        raise CommandError(
            f"{location} lacks the files that the database lists. Every machine needs the same"
            " CALLQA_STORAGE_URL, or the same shared disk as its data folder."
        )
    if is_another_key():
        raise CommandError(
            "This machine's secret key is not the installation's, so it would not recognise calls"
            " or sessions. Give every machine the same CALLQA_SECRET_KEY. If the key was changed"
            f" on purpose, delete {location}/{KEY_CHECK.key}."
        )
    KEY_CHECK.write_bytes(_digest())
    if storage.keeps_deleted_files(KEY_CHECK.key):
        raise CommandError(
            f"{location} has versioning on, so it would keep unredacted recordings after CallQA"
            " deletes them. Use a bucket without versioning."
        )
    _try_a_deletion(location)


def _try_a_deletion(location: str) -> None:
    """Delete a folder in the way that a call's unredacted recordings are deleted."""
    (DELETION_CHECK / "file").write_bytes(b"CallQA deletes this as it starts.")
    try:
        DELETION_CHECK.delete_folder()
    except (ClientError, OSError) as error:
        cause = str(error)
    else:
        if not (DELETION_CHECK / "file").exists():
            return
        cause = "A file was still there after its deletion"
    raise CommandError(
        f"CallQA cannot delete files in {location}, so unredacted recordings would stay there."
        f" Allow it to list and delete them. {cause.rstrip('.')}."
    )
