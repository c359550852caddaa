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
