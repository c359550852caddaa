import os
from datetime import timedelta

import pytest
from botocore.exceptions import ClientError
from django.conf import settings
from django.core.management import call_command
from django.db import OperationalError
from django.utils import timezone

from callqa.calls.models import Call, Source
from callqa.intake import admission
from callqa.intake.details import Details
from callqa.intake.files import take_in
from callqa.intake.models import Import, ImportedFile
from callqa.intake.sources.collecting import Collection
from callqa.intake.sources.locations import Unreachable
from callqa.jobs import leases
from callqa.jobs.models import Job
from tests.factories import GOOD_CALL, SHORT_RECORDING


def test_a_database_error_leaves_no_unredacted_recording_behind(db, monkeypatch):
    def fail(*args):
        raise OperationalError

    before = set(settings.HOME.rglob("*.opus"))
    monkeypatch.setattr(admission, "follow_source_channel", fail)
    with pytest.raises(OperationalError):
        take_in(Import.objects.create(title="Upload"), SHORT_RECORDING, Details())
    assert set(settings.HOME.rglob("*.opus")) == before


def test_admins_hear_once_of_a_failing_source(admin, supervisor, tmp_path):
    source = Source.objects.create(name="Head office", location=str(tmp_path / "gone"))
    for _ in range(2):
        with pytest.raises(Unreachable):
            Collection(source).find()
    assert [notice.path for notice in admin.notices.all()] == [source.get_absolute_url()]
    assert not supervisor.notices.exists()


@pytest.mark.parametrize(("status", "first", "then"), [(503, "waiting", 1), (403, "failed", 0)])
def test_a_passing_s3_error_is_tried_again_by_itself(
    status, first, then, s3, collect, source, settings, monkeypatch
):
    def refuse(*_, **__):
        reply = {"Error": {"Code": str(status)}, "ResponseMetadata": {"HTTPStatusCode": status}}
        raise ClientError(reply, "HeadObject")

    settings.PRIVATE_WEBHOOKS, source.location = True, "s3://calls/"
    s3.create_bucket(Bucket="calls")
    s3.put_object(Bucket="calls", Key="a.txt", Body=GOOD_CALL.encode())
    with monkeypatch.context() as patch:
        patch.setattr("boto3.s3.transfer.S3Transfer.download_file", refuse)
        collect()
    assert (ImportedFile.objects.get().outcome, source.problem) == (first, "")
    collect()
    assert Import.objects.get().tally()["imported"] == then


@pytest.mark.parametrize("of_source", [False, True], ids=["paths", "source"])
def test_wait_finishes_the_call_that_a_killed_run_left(of_source, source, folder, monkeypatch):
    monkeypatch.setattr(leases, "BACK_OFF", [timedelta()])
    (folder / "a.txt").write_text(GOOD_CALL)
    os.utime(folder / "a.txt", (1e9, 1e9))
    what = f"--source={source}" if of_source else folder
    call_command("ingest", what)
    Job.objects.update(state="running", attempts=1, worker="gone:1", leased_until=timezone.now())
    call_command("ingest", what, "--wait")
    assert Call.objects.get().state == "ready"


def test_wait_fails_if_a_call_is_left_unfinished(db, folder, capsys):
    (folder / "a.txt").write_text(GOOD_CALL)
    call_command("ingest", folder)
    Job.objects.all().delete()
    with pytest.raises(SystemExit, match="1"):
        call_command("ingest", folder, "--wait")
    assert "a.txt is not finished" in capsys.readouterr().err
