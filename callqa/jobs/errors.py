"""Describing an exception without its message, which may quote what a customer said."""

import errno
import logging
import os
import traceback
from datetime import timedelta
from smtplib import SMTPException

from django.db import InterfaceError, OperationalError

DATABASE_OUTAGE = (OperationalError, InterfaceError)
# As psycopg and sqlite3 name it.
_DATABASE_FULL = {"53100", "SQLITE_FULL"}

logger = logging.getLogger(__name__)


class StorageFailed(Exception):
    """The installation's storage would not take a file, which is no fault of the file's."""


class Postponed(Exception):
    """A service that a kind of job needs has asked for a pause. People see the message."""

    def __init__(self, message: str, wait: timedelta) -> None:
        super().__init__(message)
        self.wait = wait


class TooLongForGuest(Exception):
    """The job is not to run in the middle of another. It keeps its place and loses no attempt."""


_PLAIN_CAUSES: list[tuple[type | tuple[type, ...], str]] = [
    (DATABASE_OUTAGE, "the database did not answer"),
    (StorageFailed, "files could not be stored"),
    (MemoryError, "the machine ran out of memory"),
    (TimeoutError, "a server did not answer in time"),
    (ConnectionError, "a server could not be reached"),
    (SMTPException, "the mail server did not take the message"),
    (ImportError, "a part of CallQA is not installed properly"),
]


def outage_of(error: BaseException) -> str:
    """What to tell someone who need only try again later. Empty for any other error."""
    if is_disk_full(error):
        return "The server's disk is full. Try again when there is room."
    if isinstance(error, DATABASE_OUTAGE):
        return "The database is not answering. Try again in a moment."
    return "Files cannot be stored. Try again later." if isinstance(error, StorageFailed) else ""


def describe(error: BaseException) -> str:
    """Name an error and its causes: "RuntimeError, from OSError: No space left on device"."""
    return ", from ".join(_kind(each) for each in _causes(error))


def explain(error: BaseException) -> str:
    """Say what went wrong to someone who is no programmer. `describe` is for the log."""
    cause = next(filter(None, map(_plain_cause, _causes(error))), "")
    if is_disk_full(error):
        cause = "the disk is full"
    return f"It stopped with an error{f': {cause}' if cause else ''}. The log has the details."


def _plain_cause(error: BaseException) -> str:
    number = _errno(error)
    known = next((cause for kind, cause in _PLAIN_CAUSES if isinstance(error, kind)), "")
    return known or (os.strerror(number).lower() if number > 0 else "")


def frames_of(error: BaseException) -> str:
    """Where it and its causes were raised: lines of code, and none of their values."""
    return "\n".join(
        "".join(traceback.format_tb(each.__traceback__)) + _kind(each)
        for each in reversed(_causes(error))
    )


def is_disk_full(error: BaseException) -> bool:
    return any(
        _errno(each) in (errno.ENOSPC, errno.EDQUOT) or _database_code(each) in _DATABASE_FULL
        for each in _causes(error)
    )


def log_failure(subject: str, error: BaseException) -> None:
    logger.error("%s raised %s", subject, describe(error), extra={"traceback": frames_of(error)})


def _causes(error: BaseException | None) -> list[BaseException]:
    chain: list[BaseException] = []
    while error is not None and error not in chain:
        chain.append(error)
        error = error.__cause__
    return chain


def _kind(error: BaseException) -> str:
    if isinstance(error, ImportError):
        return f"{type(error).__name__}: {error}"  # It names code, and nothing else.
    number = _errno(error)
    detail = os.strerror(number) if number > 0 else _database_code(error)
    return f"{type(error).__name__}: {detail}" if detail else type(error).__name__


def _errno(error: BaseException) -> int:
    return error.errno if isinstance(error, OSError) and isinstance(error.errno, int) else 0


def _database_code(error: BaseException) -> str:
    return getattr(error, "sqlstate", None) or getattr(error, "sqlite_errorname", "")
