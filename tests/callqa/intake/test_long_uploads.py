"""An upload that would keep its request waiting is read by a job."""

from datetime import UTC, datetime, timedelta

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse
from django.utils import timezone
from knox.models import AuthToken

from benchmarks.support.oversized import shared_string
from callqa.calls.models import Call, Utterance
from callqa.erasure.erasing import Subject, erase
from callqa.intake import files, long_files, uploads
from callqa.intake.models import ImportedFile
from callqa.intake.sources.collecting import Collection
from callqa.jobs import leases
from callqa.jobs.models import Job, Lane, LeaseLost
from callqa.jobs.worker import run_pending
from callqa.operations.backup.owners import Owners, notebook
from callqa.refusal import Refusal
from callqa.storage.stored import Stored

CHATS = "Chat id,Speaker,Text\n" + "".join(
    f"C{n},Customer,My card is 4111 1111 1111 1111.\n" for n in range(3)
)
SHORT = "Chat id,Speaker,Text\nS,Agent,Good morning."


@pytest.fixture(autouse=True)
def small_allowance(monkeypatch):
    monkeypatch.setattr(uploads, "RECORDS_AT_ONCE", 2)
    monkeypatch.setattr(uploads, "FILES_AT_ONCE", 2)
    uploads.UPLOADS.delete_folder()


@pytest.fixture
def send(client, admin):
    token = {"Authorization": f"Token {AuthToken.objects.create(admin)[1]}"}

    client.raise_request_exception = False

    def send_file(content, **fields):
        file = SimpleUploadedFile("chats.csv", content.encode())
        return client.post("/api/v1/submissions/", {"file": file, **fields}, headers=token)

    return send_file


def read():
    run_pending([Lane.IMPORTING])


def left_in_storage():
    return list(uploads.UPLOADS.files())


def states():
    return list(ImportedFile.objects.values_list("outcome", flat=True))


def test_a_long_table_is_read_after_the_reply_and_then_deleted(upload, agent, either_storage):
    assert "It is waiting to be read." in upload({"chats.csv": CHATS}, site="Leeds").text
    assert not Call.objects.exists()
    with notebook() as notes:
        assert set(left_in_storage()).isdisjoint(Owners(notes).settled_files())
    assert len(left_in_storage()) == 2
    read()
    assert ImportedFile.objects.get().reason == "3 calls."
    assert list(Call.objects.values_list("agent", "site")) == [(agent.pk, "Leeds")] * 3
    assert {line.text for line in Utterance.objects.all()} == {"My card is [card number]."}
    assert not left_in_storage()


def test_files_past_the_allowance_wait_and_so_do_all_after_them(upload):
    upload({f"{n}.txt": f"Agent: Hello, this is desk {n}." for n in "abc"})
    upload({"a.csv": CHATS, "d.txt": "Agent: Hello again."})
    assert states() == ["imported", "imported", "waiting", "waiting", "waiting"]
    read()
    assert states() == ["imported"] * 5


def test_a_small_workbook_waits_if_its_text_is_long(upload):
    upload({"a.xlsx": shared_string(rows=2, characters=70)})
    upload({"b.xlsx": shared_string(rows=10, characters=30_000)})
    assert states() == ["imported", "waiting"]


def test_a_job_reads_times_in_the_zone_of_the_senders_browser(client_of, admin, monkeypatch):
    monkeypatch.setattr(long_files, "BYTES_AT_ONCE", 10)
    browser = client_of(admin)
    browser.cookies["time_zone"] = "Asia/Tokyo"
    table = b"Chat id,Speaker,Text,Sent at\nC1,Agent,Hello there.,2026-03-25 14:30:10"
    browser.post("/imports/", {"files": SimpleUploadedFile("a.csv", table)})
    assert states() == ["waiting"]
    with timezone.override("UTC"):
        read()
    assert Call.objects.get().started_at == datetime(2026, 3, 25, 5, 30, 10, tzinfo=UTC)


def test_the_page_shows_progress_and_a_second_run_adds_only_the_rest(
    upload, client_of, supervisor, monkeypatch
):
    address = upload({"chats.csv": CHATS}).request["PATH_INFO"]
    (job,) = leases.claim(Lane.IMPORTING)
    monkeypatch.setattr("callqa.jobs.models.REPORT_SECONDS", 0)
    admit, pages = files._admit_conversation, []

    def admit_and_lose_the_job(*arguments):
        pages.append(client_of(supervisor).get(address).text)
        leases.release(job.still_held())
        return admit(*arguments)

    monkeypatch.setattr(files, "_admit_conversation", admit_and_lose_the_job)
    with pytest.raises(LeaseLost):
        uploads.read_waiting(job.arguments["file"], job)
    monkeypatch.setattr(files, "_admit_conversation", admit)
    assert "Importing 0 of 3" in pages[0]
    read()
    uploads.read_waiting(job.arguments["file"], job)
    assert ImportedFile.objects.get().reason == "3 calls, 1 known already."
    assert Call.objects.count() == 3


def test_a_stopped_job_fails_its_file_and_deletes_it(upload):
    upload({"chats.csv": CHATS})
    (job,) = leases.claim(Lane.IMPORTING)
    leases.ask_to_stop(job)
    leases.retry_or_fail(job, leases.WORKER_DIED)
    run_pending([Job.objects.get(name="erasure.delete_files").lane])
    assert states() == ["failed"]
    assert "An admin stopped it. Send it again" in ImportedFile.objects.get().reason
    assert not left_in_storage()


def test_a_file_that_was_only_half_stored_fails_and_is_deleted(send, monkeypatch):
    def refuse(*arguments):
        raise OSError

    monkeypatch.setattr(Stored, "write_bytes", refuse)
    assert send(CHATS).status_code == 503
    run_pending([Lane.IMPORTING, Lane.QUICK])
    assert states() == ["failed"]
    assert not left_in_storage()


def test_an_upload_outlasts_an_outage_of_the_storage_for_a_day(send, monkeypatch):
    def read_after_each_pause():
        for _ in range(5):
            Job.objects.update(run_at=timezone.now())
            read()

    def refuse(*arguments):
        raise ConnectionError

    send(CHATS)
    Job.objects.update(created_at=timezone.now() - timedelta(hours=25))
    send(CHATS)
    with monkeypatch.context() as outage:
        outage.setattr(Stored, "local_file", refuse)
        read_after_each_pause()
    assert states() == ["failed", "waiting"]
    read_after_each_pause()
    assert states() == ["failed", "imported"]


def test_a_workbook_from_an_unknown_zip_program_is_refused(upload):
    damaged = bytearray(shared_string(rows=2, characters=70))
    damaged[damaged.index(b"PK\x01\x02") + 6] = 255
    assert "is not a workbook" in upload({"a.xlsx": bytes(damaged)}).text


def test_an_erasure_is_refused_until_the_uploads_that_wait_are_in(send, client_of, admin):
    browser, page, customer = client_of(admin), reverse("erasure:erase"), {"phone": "202 555 0142"}
    token = {"Authorization": f"Token {AuthToken.objects.create(admin)[1]}"}
    send(SHORT, **customer)
    send(CHATS, **customer)
    replies = [
        browser.post(page, customer),
        browser.post(page, customer | {"calls": 1}),
        browser.post("/api/v1/erasures/preview/", customer, headers=token),
        browser.post("/api/v1/erasures/", customer | {"calls": 1}, headers=token),
    ]
    assert [reply.status_code for reply in replies] == [200, 200, 409, 409]
    for reply in replies:
        assert reply.text.count("1 file is still being imported") == 1
        assert "Erase for good" not in reply.text
    assert Call.objects.count() == 1
    read()
    browser.post(page, customer | {"calls": 4})
    assert not Call.objects.exists()


def test_a_bots_log_that_waits_holds_back_an_erasure_too(client_of, admin):
    client_of(admin).post("/escalation/logs/", {"file": SimpleUploadedFile("bot.csv", b"id")})
    with pytest.raises(Refusal, match="still being imported"):
        erase(Subject(external_id="C1"), 0, admin)


def test_the_api_tells_a_new_long_file_from_a_known_one(send):
    first, again = send(CHATS, phone="+1 202 555 0142"), send(CHATS, phone="+1 202 555 0142")
    assert (first.status_code, again.status_code) == (201, 200)
    assert (first.json()["state"], first.json()["call"]) == ("waiting", None)
    assert "0142" not in str(list(Job.objects.values("arguments")))
    read()
    assert states() == ["imported", "duplicate"]
    assert Call.objects.with_phone("+1 202 555 0142").count() == 3


def test_a_source_leaves_alone_an_upload_that_waits_with_its_settings(upload, admin, source):
    upload({"chats.csv": CHATS}, by=admin, source=source.pk)
    Collection(source).find()
    read()
    assert source.calls.count() == 3


def test_a_file_that_waits_keeps_the_priority_of_its_upload(send, upload):
    send(CHATS.replace("\nC", "\nD"))
    upload({"chats.csv": CHATS})
    read()
    calls = Call.objects.order_by("pk")
    assert [call.external_id for call in calls] == ["C0", "C1", "C2", "D0", "D1", "D2"]
    assessing = Job.objects.filter(arguments__call=calls[0].pk, lane=Lane.QUICK)
    assert {job.priority for job in assessing} == {1}
