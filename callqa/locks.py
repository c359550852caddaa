"""Locks that hold across all the processes of an installation, and end with their holder."""

import hashlib
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, suppress
from typing import Any

from django.conf import settings
from django.db import OperationalError, connection
from filelock import FileLock, Timeout

# Raises `LockLost` unless the lock is still held.
Check = Callable[[], None]
# By default either end takes two hours to notice that the other's machine is gone.
_KEEPALIVES = {"keepalives_idle": 30, "keepalives_interval": 10, "keepalives_count": 3}
_HARMLESS = ("SELECT", "ROLLBACK", "RELEASE", "SAVEPOINT")


class Locked(Exception):
    """Someone else holds the lock."""


class LockLost(OperationalError):
    """PostgreSQL has dropped the lock, as a restart does, and someone else may hold it by now."""


def exclusive(name: str, *, wait: bool) -> AbstractContextManager[Check]:
    """Hold the lock for the block. Once it is lost, each write to the database raises `LockLost`.

    Before a change outside the database, call the check that this gives.
    """
    # SQLite has no named locks, but all who share its file share the data folder.
    return (_in_a_file if connection.vendor == "sqlite" else _in_postgresql)(name, wait)


@contextmanager
def _in_a_file(name: str, wait: bool) -> Iterator[Check]:
    with ExitStack() as held:
        try:
            held.enter_context(FileLock(settings.HOME / "locks" / f"{name}.lock", blocking=wait))
        except Timeout:
            raise Locked(name) from None
        yield lambda: None


@contextmanager
def _in_postgresql(name: str, wait: bool) -> Iterator[Check]:
    import psycopg

    key = int.from_bytes(hashlib.blake2b(name.encode(), digest_size=8).digest(), signed=True)
    # A session of its own, since one from the pool would take the lock back there with it.
    parameters: dict[str, Any] = _KEEPALIVES | connection.get_connection_params()
    with psycopg.connect(**parameters, autocommit=True) as session:

        def check() -> None:
            # A session that has ended never comes back, so one that answers still has its lock.
            try:
                session.execute("SELECT 1")
            except psycopg.OperationalError as error:
                raise LockLost(f'The database has dropped the lock "{name}".') from error

        def guard(execute: Callable[..., Any], sql: object, *rest: object) -> Any:
            if not str(sql).startswith(_HARMLESS):
                check()
            return execute(sql, *rest)

        session.execute(
            "SET tcp_keepalives_idle = 30; SET tcp_keepalives_interval = 10;"
            " SET tcp_keepalives_count = 3"
        )
        if wait:
            session.execute("SELECT pg_advisory_lock(%s)", [key])
        elif session.execute("SELECT pg_try_advisory_lock(%s)", [key]).fetchone() != (True,):
            raise Locked(name)
        try:
            with connection.execute_wrapper(guard):
                yield check
        finally:
            # Closing would free it too, but a moment after the block has ended.
            with suppress(psycopg.OperationalError):
                session.execute("SELECT pg_advisory_unlock(%s)", [key])
