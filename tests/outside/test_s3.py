import json
import os

import boto3
import pytest
from django.core.management import CommandError

from callqa.calls.files import folder_of, playback_of
from callqa.intake.details import Details
from callqa.intake.files import take_in
from callqa.intake.models import Import
from callqa.operations import sharing
from callqa.storage.stored import Stored
from tests.factories import SHORT_RECORDING, work
from tests.servers import free_port


@pytest.fixture
def s3(start, monkeypatch, tmp_path):
    """In place of the mock: a SeaweedFS that checks signatures."""
    for name in [name for name in os.environ if name.startswith("AWS_")]:
        monkeypatch.delenv(name)
    keys = {"accessKey": "callqa", "secretKey": "secret"}
    user = {"name": "callqa", "credentials": [keys], "actions": ["Admin"]}
    (tmp_path / "s3.json").write_text(json.dumps({"identities": [user]}))
    parts = ("master", "volume", "filer", "s3")
    ports = {f"{part}.{kind}": free_port() for part in parts for kind in ("port", "port.grpc")}
    start(
        *("weed", "server", "-ip=127.0.0.1", "-dir=.", "-master.telemetry=false"),
        *("-master.volumeSizeLimitMB=64", "-volume.max=50", "-volume.minFreeSpace=0"),
        *("-s3", "-s3.config=s3.json", "-s3.port.iceberg=0"),
        *("-filer.localSocket=filer.sock", "-s3.localSocket=s3.sock"),
        *(f"-{name}={port}" for name, port in ports.items()),
        port=ports["s3.port"],
    )
    monkeypatch.setenv("AWS_ENDPOINT_URL", f"http://127.0.0.1:{ports['s3.port']}")
    monkeypatch.setenv("AWS_ACCESS_KEY_ID", "callqa")
    monkeypatch.setenv("AWS_SECRET_ACCESS_KEY", "secret")
    monkeypatch.setenv("AWS_DEFAULT_REGION", "us-east-1")
    monkeypatch.setenv("AWS_EC2_METADATA_DISABLED", "true")
    return boto3.Session().client("s3")


def test_a_recording_is_redacted_and_played_and_its_original_goes(
    bucket, listener, agent, supervisor, client_of
):
    call = take_in(Import.objects.create(title="Test"), SHORT_RECORDING, Details(agent)).call
    assert [file.name[-5:] for file in folder_of(call).files()] == [".opus"]
    work()
    assert sorted(file.name for file in folder_of(call).files()) == ["peaks.json", "playback.mp3"]
    address, part = f"/api/v1/calls/{call.pk}/audio/", {"Range": "bytes=100-199"}
    reply = client_of(supervisor).get(address, headers=part)
    assert reply.getvalue() == playback_of(call).read_bytes()[100:200]


def test_a_file_that_is_sent_in_parts_comes_back_whole(bucket):
    Stored("large").write_bytes(data := os.urandom(20 * 2**20))
    assert Stored("large").read_bytes() == data


def test_the_check_at_the_start_passes_until_versioning_is_on(db, s3, bucket):
    sharing._check(bucket)
    assert list(Stored("").files()) == [sharing.KEY_CHECK]
    s3.put_bucket_versioning(Bucket=bucket, VersioningConfiguration={"Status": "Enabled"})
    with pytest.raises(CommandError, match="has versioning on"):
        sharing._check(bucket)
