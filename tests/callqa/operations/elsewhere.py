"""Other installations within a test's own process, and all that they hold."""

import hashlib
import shutil
import uuid
from contextlib import contextmanager
from pathlib import Path

from django.apps import apps
from django.conf import settings
from django.contrib.contenttypes.models import ContentType
from django.db import connection, connections
from django.db.utils import load_backend
from django.test import override_settings

from callqa.calls import keys
from callqa.storage.stored import Stored

RELEASED = Path(__file__).parent / "released"
RELEASED_KEY = "for-tests-only"
DISK = {"default": {"BACKEND": "callqa.storage.disk.Disk"}}


@contextmanager
def installation_in(home, database=None, **changes):
    """On SQLite and a disk unless told otherwise, whatever the tests themselves run on."""
    home.mkdir(exist_ok=True)
    sqlite = {
        "ENGINE": "django.db.backends.sqlite3",
        "NAME": home / "callqa.sqlite3",
        "OPTIONS": {"init_command": "PRAGMA journal_mode=WAL; PRAGMA synchronous=OFF"},
    }
    config = connections.configure_settings({"default": database or sqlite})["default"]
    own = {"HOME": home, "MEDIA_ROOT": home / "files", "STORAGES": settings.STORAGES | DISK}
    usual = connections["default"]
    connections["default"] = load_backend(config["ENGINE"]).DatabaseWrapper(config)
    try:
        with override_settings(**own | changes):
            _forget()
            yield
    finally:
        connection.close()
        connections["default"] = usual
        _forget()


def _forget():
    keys._secret.cache_clear()
    ContentType.objects.clear_cache()


def released_installation(home):
    shutil.unpack_archive(RELEASED / "format-1.tar.xz", home, filter="data")
    return installation_in(home, SECRET_KEY=RELEASED_KEY)


@contextmanager
def new_postgresql_database():
    name = f"restored_{uuid.uuid4().hex}"
    server = connections["default"]
    with server._nodb_cursor() as cursor:
        cursor.execute(f"CREATE DATABASE {name}")
    try:
        yield server.settings_dict | {"NAME": name, "OPTIONS": {}}
    finally:
        with server._nodb_cursor() as cursor:
            cursor.execute(f"DROP DATABASE {name} WITH (FORCE)")


def everything():
    """Read through the models, and so by other code than a backup's."""
    models = apps.get_models(include_auto_created=True)
    tables = {
        model._meta.db_table: {row[0]: row for row in model._base_manager.values_list("pk", *names)}
        for model in models
        for names in [[field.attname for field in model._meta.concrete_fields]]
    }
    files = {file.key: hashlib.sha256(file.read_bytes()).digest() for file in Stored("").files()}
    return tables | {"files": files}
