"""Machines that share only PostgreSQL, Redis and S3."""

import json
import os
import uuid
from contextlib import ExitStack, closing
from urllib.parse import urlsplit

import pytest
from botocore.awsrequest import AWSResponse
from django.core.management import CommandError
from django.db import connection
from django.test.client import BOUNDARY, MULTIPART_CONTENT, encode_multipart
from knox.models import AuthToken

from callqa.calls.files import folder_of
from callqa.calls.models import Call
from callqa.operations.sharing import KEY_CHECK, check_sharing
from callqa.storage.stored import Stored, storage
from callqa.trained.models import ModelKind, ModelVersion, current
from tests.factories import SHORT_RECORDING, person
from tests.installation import Installation


@pytest.fixture
def machine(transactional_db, bucket, settings, tmp_path):
    database = urlsplit(os.environ["DATABASE_URL"])._replace(path=connection.settings_dict["NAME"])
    shared = {
        "DATABASE_URL": database.geturl(),
        # Apart from the messages that other tests leave.
        "CALLQA_BROKER_URL": urlsplit(os.environ["CALLQA_BROKER_URL"])._replace(path="1").geturl(),
        "CALLQA_STORAGE_URL": settings.STORAGE_URL,
        "CALLQA_SECRET_KEY": settings.SECRET_KEY,
    }
    with ExitStack() as running:

        def another(**environment):
            (home := tmp_path / uuid.uuid4().hex).mkdir()
            installation = Installation(home, environment=shared | environment)
            return running.enter_context(closing(installation))

        yield another


@pytest.mark.services
def test_a_recording_goes_from_a_web_node_through_two_workers_and_back(machine):
    _, token = AuthToken.objects.create(person("Sam Okafor", "supervisor", supervises_all=True))
    headers = {"Authorization": f"Token {token}"}
    web, speech, others = machine().serve("--no-workers"), machine(), machine()
    speech.run("worker", "--lane", "speech")
    others.run("worker", "--lane", "quick", "slow")
    with SHORT_RECORDING.open("rb") as file:
        body = encode_multipart(BOUNDARY, {"file": file})
    sending = headers | {"Content-Type": MULTIPART_CONTENT}
    with web.fetch("/api/v1/submissions/", body, **sending) as reply:
        call = Call.objects.get(pk=json.load(reply)["call"])

    others.wait_for(lambda: Call.objects.filter(state__in=["ready", "failed"]).exists())
    assert (Call.objects.get().state, call.utterances.exists()) == ("ready", True)
    speech.wait_for(lambda: len(list(folder_of(call).files())) == 2)
    assert sorted(file.name for file in folder_of(call).files()) == ["peaks.json", "playback.mp3"]
    with web.fetch(f"/api/v1/calls/{call.pk}/audio/", Range="bytes=100-199", **headers) as reply:
        assert reply.read() == (folder_of(call) / "playback.mp3").read_bytes()[100:200]

    assert any(others.wait_for(lambda: current(ModelKind.SENTENCES)).stored.files())
    others.wait_for(lambda: list(others.home.glob("copies/models*")))
    speech.wait_for(lambda: not list(speech.home.rglob("*.opus")))
    assert not [each for each in (web, speech, others) if (each.home / "files").exists()]


@pytest.mark.services
def test_a_machine_with_another_secret_key_does_not_start(machine):
    check_sharing()
    stranger = machine(CALLQA_SECRET_KEY="another")
    assert stranger.run("serve", "--port", "0").wait() == 1
    assert "Give every machine the same CALLQA_SECRET_KEY" in stranger.output


@pytest.mark.services
def test_a_machine_with_other_files_does_not_start(db, either_storage):
    ModelVersion.objects.create(kind=ModelKind.SENTENCES, number=1, is_current=True)
    with pytest.raises(CommandError, match="lacks the files that the database lists"):
        check_sharing()
    assert not KEY_CHECK.exists()


@pytest.mark.services
def test_a_bucket_must_exist_and_must_forget_what_is_deleted(db, s3, bucket):
    s3.delete_bucket(Bucket=bucket)
    with pytest.raises(CommandError, match=f"cannot keep its files in s3://{bucket}/qa"):
        check_sharing()
    s3.create_bucket(Bucket=bucket)
    s3.put_bucket_versioning(Bucket=bucket, VersioningConfiguration={"Status": "Enabled"})
    with pytest.raises(CommandError, match="has versioning on"):
        check_sharing()


@pytest.mark.services
@pytest.mark.parametrize(
    ("operation", "status", "cause"),
    [("DeleteObjects", 400, ""), ("DeleteObject", 403, "Refused"), ("DeleteObject", 204, "still")],
    ids=["no batches", "no permission", "no effect"],
)
def test_a_bucket_must_delete_but_need_not_take_batches(db, bucket, operation, status, cause):
    def answer(**_):
        return AWSResponse("", status, {}, None), {"Error": {"Code": "Refused"}}

    storage.connection.meta.client.meta.events.register(f"before-call.s3.{operation}", answer)
    if cause:
        with pytest.raises(CommandError, match=f"cannot delete files in s3://{bucket}/qa.*{cause}"):
            check_sharing()
    else:
        check_sharing()
        assert list(Stored("").files()) == [KEY_CHECK]


@pytest.mark.parametrize(
    ("url", "database", "advice"),
    [
        ("bucket/qa", "", "like s3://bucket/prefix"),
        ("s3://bucket/qa", "", "Set DATABASE_URL too"),
        ("s3://bucket/qa", "postgres:///unused", "set CALLQA_SECRET_KEY"),
    ],
)
def test_a_setting_that_cannot_work_is_explained(tmp_path, url, database, advice):
    environment = {"CALLQA_STORAGE_URL": url, "DATABASE_URL": database, "CALLQA_SECRET_KEY": ""}
    installation = Installation(tmp_path, environment=environment)
    assert installation.run("version").wait() == 1
    [said] = installation.output.splitlines()
    assert advice in said
