import os
import uuid
from contextlib import closing

import pytest

from callqa.accounts.models import Team
from callqa.judge.backends import Local
from callqa.scoring import transcription
from tests.factories import person, scored_call
from tests.installation import Installation
from tests.listener import Listener
from tests.reader import ScriptedReader


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Marks the tests that `make test-services` runs again."""
    for item in items:
        uses_database = {"db", "transactional_db"} & set(item.fixturenames)
        is_marked = item.get_closest_marker("django_db")
        if (uses_database or is_marked) and "live_server" not in item.fixturenames:
            item.add_marker("database")


@pytest.fixture(autouse=True)
def scripted_reader(monkeypatch):
    """Tests of the real local reader override this fixture."""
    monkeypatch.setattr(Local, "load", lambda *_: ScriptedReader())
    monkeypatch.setattr(Local, "basis", "scripted")


@pytest.fixture
def listener(monkeypatch):
    listener = Listener()
    monkeypatch.setattr(transcription, "transcriber", lambda: listener)
    return listener


@pytest.fixture
def team(db):
    return Team.objects.create(name="Billing")


@pytest.fixture
def agent(team):
    return person("Dana Reyes", "agent", team=team, phone_id="201")


@pytest.fixture
def teammate(team):
    return person("Marcus Bell", "agent", team=team, phone_id="202")


@pytest.fixture
def supervisor(team):
    return person("Sam Okafor", "supervisor", supervises=[team])


@pytest.fixture
def colleague(team):
    """A second supervisor of the same team."""
    return person("Lena Fischer", "supervisor", supervises=[team])


@pytest.fixture
def outsider(db):
    """A supervisor of another team."""
    return person("Otto Berg", "supervisor", supervises=[Team.objects.create(name="Sales")])


@pytest.fixture
def admin(db):
    return person("Ada Quinn", "admin")


@pytest.fixture
def annotator(db):
    return person("Nico Laurent", "annotator")


@pytest.fixture
def call(agent):
    return scored_call(agent)


@pytest.fixture
def client_of(client):
    def signed_in(user):
        client.force_login(user)
        return client

    return signed_in


@pytest.fixture
def installation(tmp_path):
    with closing(Installation(tmp_path)) as fresh:
        yield fresh


@pytest.fixture
def s3(monkeypatch):
    """A client of an empty S3 server on this machine, which the environment names too."""
    import boto3
    from moto.s3.models import s3_backends
    from moto.server import ThreadedMotoServer

    server = ThreadedMotoServer("127.0.0.1", port=0, verbose=False)
    server.start()
    for name in [name for name in os.environ if name.startswith("AWS_")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("AWS_ENDPOINT_URL", f"http://127.0.0.1:{server.get_host_and_port()[1]}")
    monkeypatch.setenv("AWS_ACCESS_KEY_ID", "dummy")
    monkeypatch.setenv("AWS_SECRET_ACCESS_KEY", "dummy")
    monkeypatch.setenv("AWS_DEFAULT_REGION", "us-east-1")
    monkeypatch.setenv("AWS_EC2_METADATA_DISABLED", "true")
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    yield boto3.Session().client("s3")
    server.stop()
    s3_backends.reset()


@pytest.fixture
def bucket(s3, settings):
    """Keeps the installation's files in S3, under the prefix `qa`. Gives the bucket's name."""
    s3.create_bucket(Bucket=(name := uuid.uuid4().hex))
    options = {"bucket_name": name, "location": "qa"}
    backend = {"BACKEND": "callqa.storage.bucket.Bucket", "OPTIONS": options}
    settings.STORAGES = settings.STORAGES | {"default": backend}
    settings.STORAGE_URL = f"s3://{name}/qa"
    return name


@pytest.fixture(params=["disk", "s3"])
def either_storage(request, settings, tmp_path):
    settings.MEDIA_ROOT = tmp_path / "files"
    if request.param == "s3":
        request.getfixturevalue("bucket")


@pytest.fixture
def offline(monkeypatch, settings):
    """For tests that make up addresses: Python can neither look one up nor connect to it."""

    def refuse(*_, **__):
        raise OSError("This test has no network.")

    monkeypatch.setattr("socket.getaddrinfo", refuse)
    monkeypatch.setattr("socket.socket.connect", refuse)
    settings.CACHES = {"default": {"BACKEND": "django.core.cache.backends.dummy.DummyCache"}}
