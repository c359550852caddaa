"""A long file lets the short files of other uploads and sources come in before it ends."""

import os
from datetime import timedelta

import pytest
from django.utils import timezone

from callqa.calls.models import Call, Source
from callqa.erasure.erasing import Subject, erase
from callqa.intake import files, long_files, uploads
from callqa.intake.models import ImportedFile
from callqa.intake.sources.collecting import ask_to_collect, retry_failed
from callqa.jobs import deadlines, giving_way, leases
from callqa.jobs.models import Job, Lane, LeaseLost, State
from callqa.jobs.worker import run_pending
from callqa.refusal import Refusal

SHORT = "Chat id,Speaker,Text\nS,Agent,Good morning."


def chats(letter):
    rows = (f"{letter}{n},Customer,My parcel has not come.\n" for n in range(3))
    return "Chat id,Speaker,Text\n" + "".join(rows)


def leave(folder, name, text):
    (folder / name).write_text(text)
    os.utime(folder / name, (1e9, 1e9))


def arrivals():
    return " ".join(Call.objects.order_by("pk").values_list("external_id", flat=True))


@pytest.fixture(autouse=True)
def short_turns(monkeypatch):
    monkeypatch.setattr(giving_way, "TURN_SECONDS", 0)
    monkeypatch.setattr(long_files, "BYTES_AT_ONCE", len(SHORT))
    monkeypatch.setattr(uploads, "FILES_AT_ONCE", 0)


@pytest.fixture
def read(monkeypatch):
    """Runs the lane, and does things just before the calls with the given ids are stored."""
    admit = files._admit_conversation

    def run(**before):
        def admit_after(arrival, transcript):
            before.pop(transcript.id, lambda: None)()
            return admit(arrival, transcript)

        monkeypatch.setattr(files, "_admit_conversation", admit_after)
        run_pending([Lane.IMPORTING])

    return run


def test_a_sources_new_call_comes_in_before_a_long_upload_ends(upload, source, folder, read):
    upload({"a.csv": chats("A")})
    leave(folder, "new.csv", SHORT)
    read(A0=lambda: ask_to_collect(source))
    assert arrivals() == "A0 S A1 A2"
    assert ImportedFile.objects.get(name="a.csv").reason == "3 calls."
    jobs = Job.objects.filter(lane=Lane.IMPORTING)
    assert set(jobs.values_list("state", "attempts")) == {(State.DONE, 1)}


def test_a_sources_long_file_lets_short_uploads_pass_in_their_order(upload, source, folder, read):
    def send():
        upload({"b.csv": chats("B"), "c.csv": SHORT.replace("\nS", "\nT")})
        upload({"d.csv": SHORT})

    leave(folder, "a.csv", chats("A"))
    ask_to_collect(source)
    read(A0=send)
    assert arrivals() == "A0 S A1 A2 B0 B1 B2 T"
    assert set(Job.objects.filter(lane=Lane.IMPORTING).values_list("attempts", flat=True)) == {1}


def test_another_sources_long_file_waits_but_its_short_ones_do_not(source, folder, tmp_path, read):
    (tmp_path / "branch").mkdir()
    branch = Source.objects.create(name="Branch", location=str(tmp_path / "branch"))
    leave(folder, "a.csv", chats("A"))
    leave(tmp_path / "branch", "b.csv", chats("B"))
    leave(tmp_path / "branch", "c.csv", SHORT)
    ask_to_collect(source)
    read(A0=lambda: ask_to_collect(branch))
    assert "waits for another long file" in ImportedFile.objects.get(name="b.csv").reason
    Job.objects.update(run_at=timezone.now())
    read()
    assert arrivals() == "A0 S A1 A2 B0 B1 B2"


def test_a_sources_own_short_files_do_not_wait_for_its_long_one(source, folder, read):
    def add_one():
        leave(folder, "new.csv", SHORT.replace("\nS", "\nT"))
        ask_to_collect(source)

    for name, text in {"a.csv": chats("A"), "b.csv": chats("B"), "c.csv": SHORT}.items():
        leave(folder, name, text)
    ask_to_collect(source)
    read(A1=add_one)
    assert arrivals() == "S A0 A1 T A2 B0 B1 B2"
    assert sorted(ImportedFile.objects.values_list("name", "outcome")) == [
        (f"{name}.csv", "imported") for name in ("a", "b", "c", "new")
    ]


def test_a_short_file_need_not_wait_until_the_long_one_is_parsed(upload, read, monkeypatch):
    def parse_and_count(*arguments, **options):
        parsed = parse(*arguments, **options)
        stored.append(arrivals())
        return parsed

    parse, stored = files.read_transcripts, []
    upload({"a.csv": chats("A")})
    upload({"d.csv": SHORT})
    monkeypatch.setattr(files, "read_transcripts", parse_and_count)
    read()
    assert stored == ["", "S"]


def test_a_sources_long_file_holds_back_erasures_and_stays_stopped(source, folder, admin, read):
    def stop():
        with pytest.raises(Refusal, match="1 file is still being imported"):
            erase(Subject(external_id="A2"), 0, admin)
        leases.ask_to_stop(Job.objects.get(state=State.RUNNING))
        raise LeaseLost

    leave(folder, "a.csv", chats("A"))
    ask_to_collect(source)
    read(A1=stop)
    ask_to_collect(source)
    read()
    assert arrivals() == "A0"
    erase(Subject(external_id="A0"), 1, admin)
    file = ImportedFile.objects.get()
    assert file.reason == "It was not read to its end. An admin stopped it."
    retry_failed(file.batch, file.batch.files.all())
    read()
    assert arrivals() == "A1 A2"


def test_the_host_and_its_guest_each_have_their_own_time_limit_and_zone(upload, read):
    def look():
        seen.append((deadlines._run, timezone.get_current_timezone_name()))

    def send():
        upload({"d.csv": SHORT})
        timezone.activate("Asia/Tokyo")
        look()

    seen = []
    upload({"a.csv": chats("A")})
    read(A0=send, S=look, A1=look)
    before, guest, after = seen
    assert before == after
    assert guest[0] is not before[0]
    assert guest[1] != "Asia/Tokyo"


@pytest.mark.parametrize(
    ("stopped", "ends"),
    [(0, [("failed", 1), ("waiting", 1)]), (1, [("waiting", 0), ("failed", 1)])],
)
def test_stopping_one_of_the_two_does_not_fail_the_other(upload, stopped, ends):
    upload({"a.csv": chats("A"), "b.csv": SHORT})
    jobs = leases.claim(Lane.IMPORTING)
    Job.objects.filter(pk=jobs[0].pk).update(started_at=timezone.now() - timedelta(minutes=1))
    jobs += leases.claim(Lane.IMPORTING)
    leases.ask_to_stop(Job.objects.get(pk=jobs[stopped].pk))
    leases.recover(leases.held_by(os.getpid()), leases.OVERRAN)
    rows = Job.objects.filter(lane=Lane.IMPORTING).order_by("pk")
    assert list(rows.values_list("state", "attempts")) == ends
