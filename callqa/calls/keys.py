"""Keyed hashes, by which ids, file names and phone numbers are matched without being stored."""

import hashlib
from functools import cache

from django.conf import settings

from ml.tables.phones import normalise_phone


def keyed(purpose: str, *parts: object) -> str:
    # Keyed, because there are few enough phone numbers to try them all against a plain hash.
    message = "\0".join([purpose, *map(str, parts)]).encode(errors="backslashreplace")
    return hashlib.blake2b(message, key=_secret(), digest_size=16).hexdigest()


def name_key(name: str) -> str:
    """The keyed hash of a call id, or of a file's name without its suffix.

    The two share one kind of key, because a table may give either in place of the other.
    """
    return keyed("name", name.strip().casefold()) if name.strip() else ""


def phone_key(number: str) -> str:
    digits = normalise_phone(number)
    return keyed("phone", digits) if digits else ""


@cache
def _secret() -> bytes:
    return hashlib.sha256(f"callqa.calls.keys{settings.SECRET_KEY}".encode()).digest()
