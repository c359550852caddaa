"""Whether this process can reach all that it needs."""

import logging
import threading
import time
from functools import cache

from django.db import connection
from django.db.migrations.loader import MigrationLoader
from django.db.migrations.recorder import MigrationRecorder

from callqa.jobs.broker import check_broker
from callqa.jobs.errors import describe
from callqa.storage.stored import Stored

FRESH_SECONDS = 2.0

logger = logging.getLogger(__name__)


class NotMigrated(Exception):
    pass


def _check_database() -> None:
    with connection.cursor() as cursor:
        cursor.execute("SELECT 1")


def is_migrated() -> bool:
    return _last_migrations() <= MigrationRecorder(connection).applied_migrations().keys()


@cache
def _last_migrations() -> set[tuple[str, str]]:
    return set(MigrationLoader(None).graph.leaf_nodes())


def _check_migrations() -> None:
    if not is_migrated():
        raise NotMigrated


def _check_storage() -> None:
    probe = Stored("ready")
    probe.write_bytes(b"ready")
    probe.delete()


CHECKS = {
    "database": _check_database,
    "migrations": _check_migrations,
    "broker": check_broker,
    "storage": _check_storage,
}


def check_all() -> dict[str, bool]:
    passed = dict.fromkeys(CHECKS, False)
    for name, check in CHECKS.items():
        if name == "migrations" and not passed["database"]:
            continue
        try:
            check()
            passed[name] = True
        except Exception as error:
            logger.warning("The %s check failed: %s", name, describe(error))
    return passed


class Readiness:
    """Runs the readiness checks, and keeps their result for a short time.

    Anyone may ask, so one thread at a time checks, and the others get its last result.
    """

    def __init__(self) -> None:
        self._checking = threading.Lock()
        self._passed: dict[str, bool] = {}
        self._stale_at = 0.0

    def __call__(self) -> dict[str, bool]:
        if self._checking.acquire(blocking=not self._passed):
            try:
                if time.monotonic() >= self._stale_at:
                    self._passed = check_all()
                    self._stale_at = time.monotonic() + FRESH_SECONDS
            finally:
                self._checking.release()
        return self._passed


readiness = Readiness()
