import os
from datetime import timedelta
from io import StringIO

import pytest
from django.core.management import CommandError, call_command
from django.urls import reverse
from django.utils import timezone

from callqa.accounts.models import Centre
from callqa.calls.files import originals_of
from callqa.calls.models import Call, Source
from callqa.intake.models import Import
from callqa.intake.sources import collecting
from callqa.jobs.models import Job
from tests.callqa.intake.samples import CARD_CALL, everything_stored, wav
from tests.factories import GOOD_CALL, POOR_CALL, work

OUTBOUND = "2027/01/02/out-2025550143-201-20270102-091400-1798899240.17.wav"


def test_a_source_reads_names_as_it_is_set_up_and_leaves_its_files(
    collect, source, folder, agent, listener
):
    Centre.objects.create(language="en", vocabulary="Acme")
    source.pattern, source.time_zone, source.site = "freepbx", "America/New_York", "Leeds"
    source.inbound_channel, source.outbound_channel, source.language = "left", "right", "es"
    collect({OUTBOUND: wav(10)})
    call, (heard,) = Call.objects.get(), listener.heard
    assert (call.agent, call.team, call.site) == (agent, agent.team, "Leeds")
    assert call.started_at.isoformat() == "2027-01-02T14:14:00+00:00"
    assert (heard.agent_channel, heard.language, heard.vocabulary) == ("right", "es", ("Acme",))
    assert ((folder / OUTBOUND).read_bytes(), originals_of(call)) == (wav(10), ())
    assert "5550143" not in everything_stored()
    assert Call.objects.with_phone("+1 202 555 0143").get() == call


def test_a_second_scan_opens_nothing_and_leaves_no_import(collect, monkeypatch):
    collect({"a.txt": GOOD_CALL, "b.pdf": "%PDF", ".hidden.txt": POOR_CALL, "c.wav.part": "x"})
    assert Import.objects.get().tally() == {
        "imported": 1,
        "duplicate": 0,
        "waiting": 0,
        "failed": 1,
    }
    Call.objects.all().delete()
    monkeypatch.setattr(collecting, "account_for", lambda *_: pytest.fail("A file was opened."))
    collect()
    assert (Import.objects.count(), Call.objects.count()) == (1, 0)


def test_a_file_that_is_being_written_waits_in_its_import(collect, folder):
    (folder / "a.txt").write_text(GOOD_CALL[:60])
    (folder / "renamed.txt").write_text(POOR_CALL)
    collect()
    collect()
    assert (Import.objects.get().tally()["waiting"], Call.objects.count()) == (2, 0)
    (folder / "renamed.txt").unlink()
    collect({"a.txt": GOOD_CALL})
    assert list(Import.objects.get().tally().values()) == [1, 0, 0, 0]
    assert Call.objects.get().utterances.count() > 10


def test_odd_names_and_odd_files_stop_nothing(collect, source, folder):
    source.pattern = "{call_id}_{date}"
    os.mkfifo(folder / "pipe.wav")
    os.utime(folder / "pipe.wav", (1e9, 1e9))
    collect({"caf\udce9\n.txt": GOOD_CALL, "2025550143_20270102.txt": POOR_CALL, "x" * 250: ""})
    assert list(Import.objects.get().tally().values()) == [2, 0, 0, 2]
    assert "5550143" not in everything_stored()


def test_a_backlog_taken_in_turns_is_one_import(collect, monkeypatch):
    clock = iter(range(0, 10**6, 100))
    monkeypatch.setattr(collecting, "monotonic", lambda: next(clock))
    collect({f"{n}.txt": f"{GOOD_CALL} {'Bye. ' * n}" for n in range(9)})
    assert Job.objects.filter(name="intake.collect").count() > 1
    batch = Import.objects.get()
    assert (batch.tally()["imported"], batch.is_unfinished) == (9, False)


def test_links_do_not_lead_out_of_the_folder(collect, folder, tmp_path):
    (tmp_path / "elsewhere").mkdir()
    (tmp_path / "elsewhere" / "a.txt").write_text(GOOD_CALL)
    (folder / "linked").symlink_to(tmp_path / "elsewhere")
    (folder / "a.txt").symlink_to(tmp_path / "elsewhere" / "a.txt")
    for link in folder.iterdir():
        os.utime(link, (1e9, 1e9), follow_symlinks=False)
    collect()
    assert [file.reason for file in Import.objects.get().files.all()] == [
        f"{name} is a link that leads out of the source's folder" for name in ("a.txt", "linked")
    ]


@pytest.fixture
def form(folder):
    return {"name": "Branch", "location": folder, "minutes_between": 5, "time_zone": "UTC"}


def test_a_source_is_kept_from_the_data_folder_and_inside_the_allowed_roots(
    admin, client_of, form, settings, monkeypatch, tmp_path, collect, source
):
    def answer(location):
        reply = client_of(admin).post(reverse("intake:new_source"), form | {"location": location})
        return reply.context["form"].errors["location"][0]

    assert "own data folder" in answer(settings.HOME / "files")
    assert "own data folder" in answer(settings.HOME.parent)
    monkeypatch.setenv("CALLQA_SOURCE_ROOTS", str(tmp_path / "allowed"))
    assert "must lie inside" in answer(tmp_path / "allowed" / ".." / "monitor")
    collect({"a.txt": GOOD_CALL})
    assert ("must lie inside" in source.problem, Call.objects.count()) == (True, 0)


def test_a_source_that_cannot_be_read_says_so_until_it_can(
    collect, source, folder, admin, client_of
):
    folder.rmdir()
    collect()
    assert "(No such file or directory)" in client_of(admin).get(source.get_absolute_url()).text
    with pytest.raises(CommandError, match="cannot be read"):
        call_command("ingest", "--source=head office")
    collect({"a.txt": GOOD_CALL})
    assert source.problem == ""


def test_a_preset_brings_its_channels_and_the_preview_masks_numbers(admin, client_of, form, folder):
    (folder / "20270102-091400_2025550143_sales_201.wav").touch()
    form |= {"preset": "vicidial", "inbound_channel": "preset", "column_agent": "Handled"}
    shown = client_of(admin).post(reverse("intake:source_preview"), form).text
    assert "20270102-091400_[phone number]_sales_201.wav" in shown
    assert ("2 Jan 2027, 09:14" in shown, "5550143" in shown) == (True, False)
    own = form | {"preset": "own", "own_pattern": "{agnet}"}
    assert "not a placeholder" in client_of(admin).post(reverse("intake:source_preview"), own).text
    client_of(admin).post(reverse("intake:new_source"), form)
    saved = Source.objects.get()
    assert (saved.inbound_channel, saved.columns) == ("left", {"agent": "Handled"})


def test_only_sources_that_are_due_are_collected(db):
    for minutes in (0, 5, 60):
        last = timezone.now() - timedelta(minutes=10)
        Source.objects.create(name=minutes, minutes_between=minutes, collected_at=last)
    collecting.ask_for_due_sources()
    assert Source.objects.get(pk=Job.objects.get().arguments["source"]).minutes_between == 5


def test_a_retry_reads_a_table_again_with_the_corrected_settings(collect, source, admin, client_of):
    collect({"a.txt": GOOD_CALL, "cdr.csv": "Call id,Start\na,03/04/2026 10:00\n"})
    batch = Import.objects.get()
    assert "could be 3 April or 4 March" in batch.files.get(name="cdr.csv").problems[0]
    Source.objects.update(date_order="dmy")
    client_of(admin).post(reverse("intake:retry", args=[batch.pk]))
    work()
    assert (batch.tally()["imported"], Call.objects.get().started_at.month) == (2, 4)


def test_a_kept_original_is_handed_to_an_admin_and_that_is_recorded(
    collect, source, listener, admin, client_of
):
    source.keeps_originals = True
    collect({"a.wav": wav(10)})
    call = Call.objects.get()
    reply = client_of(admin).post(reverse("calls:original", args=[call.pk, 1]))
    assert reply.getvalue() == wav(10)
    assert [(event.actor, event.action) for event in call.history.all()] == [
        (admin, "downloaded the unredacted recording")
    ]


@pytest.mark.parametrize("location", ["s3://calls", "s3://calls/q", "s3://calls/qa/calls/"])
def test_a_source_cannot_read_the_installations_own_bucket(s3, collect, source, settings, location):
    settings.STORAGE_URL, source.location = "s3://calls/qa", location
    collect()
    assert "own storage" in source.problem


def test_an_s3_prefix_is_collected_once_and_no_copy_is_left(s3, collect, source, settings):
    source.location = "s3://calls/leeds/"
    collect()
    assert "The S3 endpoint 127.0.0.1 has a private address" in source.problem
    settings.PRIVATE_WEBHOOKS = True
    collect()
    assert "The bucket calls cannot be read (NoSuchBucket)" in source.problem
    s3.create_bucket(Bucket="calls")
    objects = {"leeds/": "", "leeds/day/a.txt": CARD_CALL, "york/b.txt": POOR_CALL}
    for key, body in objects.items():
        s3.put_object(Bucket="calls", Key=key, Body=body.encode())
    printed = StringIO()
    for _ in range(2):
        call_command("ingest", "--source=Head office", "--wait", stdout=printed)
    assert printed.getvalue().splitlines()[::2] == ["1 new, 0 seen before", "0 new, 1 seen before"]
    assert (Call.objects.get().file_name, Call.objects.get().state) == ("day/a.txt", "ready")
    assert list(settings.FILE_UPLOAD_TEMP_DIR.glob("intake-*")) == []
