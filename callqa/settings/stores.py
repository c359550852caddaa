"""The database, the cache and the files."""

import os
from typing import Any
from urllib.parse import quote

import dj_database_url
from django.core.exceptions import ImproperlyConfigured

from callqa.settings.folders import HOME

_sqlite = f"sqlite:///{quote(str(HOME / 'callqa.sqlite3'))}"
_database: dict[str, Any] = dict(dj_database_url.parse(os.environ.get("DATABASE_URL") or _sqlite))
_is_sqlite = _database["ENGINE"].endswith("sqlite3")
if _is_sqlite:
    _database["CONN_MAX_AGE"] = 600
    _database["OPTIONS"] = {
        # A writer queues for the lock at BEGIN instead of failing halfway through.
        "transaction_mode": "IMMEDIATE",
        "timeout": 30,
        # secure_delete overwrites what a reviewer masks, instead of leaving it in a free page.
        "init_command": "PRAGMA journal_mode=WAL; PRAGMA secure_delete=ON",
    }
elif _database["ENGINE"].endswith("postgresql"):
    _database["ENGINE"] = "callqa.postgresql"
    _database["OPTIONS"] = {
        "connect_timeout": 5,
        # Each process has a pool, which grows as needed: to eight for the web server's threads,
        # to two for a worker and its heartbeat. No process forks, so none is ever inherited.
        # Reconnecting pauses twice as long each time, so it starts afresh before that adds up.
        "pool": {"min_size": 1, "max_size": 10, "timeout": 10, "reconnect_timeout": 4},
    } | _database.get("OPTIONS", {})
else:
    raise ImproperlyConfigured("Write DATABASE_URL like postgres://user:password@host/name.")
DATABASES = {"default": _database}
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

# It holds the counts behind rate limits, which every web process must share. SQLite means one
# machine, and there a write to the database would make each API request wait for its lock.
_backend, _location = (
    ("filebased.FileBasedCache", HOME / "cache") if _is_sqlite else ("db.DatabaseCache", "cache")
)
CACHES: dict[str, dict[str, Any]] = {
    "default": {
        "BACKEND": f"django.core.cache.backends.{_backend}",
        "LOCATION": _location,
        # Past this Django drops entries, counts of failed sign-ins among them.
        "OPTIONS": {"MAX_ENTRIES": 10_000},
    }
}

MEDIA_ROOT = HOME / "files"
STORAGES: dict[str, dict[str, Any]] = {
    "default": {"BACKEND": "callqa.storage.disk.Disk"},
    "staticfiles": {"BACKEND": "django.contrib.staticfiles.storage.StaticFilesStorage"},
}
if STORAGE_URL := os.environ.get("CALLQA_STORAGE_URL", "").removesuffix("/"):
    _bucket, _, _prefix = STORAGE_URL.removeprefix("s3://").partition("/")
    if not (STORAGE_URL.startswith("s3://") and _bucket):
        raise ImproperlyConfigured("Write CALLQA_STORAGE_URL like s3://bucket/prefix.")
    if _is_sqlite:
        # Its one write lock would be held while a recording is uploaded.
        raise ImproperlyConfigured("CALLQA_STORAGE_URL needs PostgreSQL. Set DATABASE_URL too.")
    if not os.environ.get("CALLQA_SECRET_KEY"):
        raise ImproperlyConfigured(
            "With CALLQA_STORAGE_URL, set CALLQA_SECRET_KEY, to the same value on every machine."
            " An installation that has run before has its key in the data folder's secret-key."
        )
    STORAGES["default"] = {
        "BACKEND": "callqa.storage.bucket.Bucket",
        "OPTIONS": {"bucket_name": _bucket, "location": _prefix},
    }
# Uploads are not yet redacted, so they never pass through the machine's shared temporary folder.
FILE_UPLOAD_TEMP_DIR = HOME / "scratch"
FILE_UPLOAD_TEMP_DIR.mkdir(exist_ok=True)
FILE_UPLOAD_HANDLERS = ["django.core.files.uploadhandler.TemporaryFileUploadHandler"]
DATA_UPLOAD_MAX_NUMBER_FILES = 500
