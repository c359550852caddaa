import os
from datetime import timedelta
from io import StringIO

import pytest
from django.core.management import CommandError, call_command
from django.urls import reverse
from django.utils import timezone

from callqa.calls.files import originals_of, playback_of
from callqa.calls.models import Call
from callqa.intake.models import Import
from callqa.intake.retrying import delete_leftovers
from callqa.jobs.models import Job, Lane
from callqa.jobs.queue import enqueue
from callqa.scoring import transcription
from callqa.scoring.tasks import _give_up
from ml.speech.recognition.model_files import ModelUnavailable
from tests.callqa.intake.samples import CARD_CALL, EMPTY_WAV, everything_stored, wav
from tests.factories import GOOD_CALL, POOR_CALL, SHORT_RECORDING, work


def test_a_recording_becomes_a_scored_call_and_its_original_goes(upload, agent):
    details = {"site": "Leeds", "external_id": "A-17", "started_at": "2027-01-02T09:14"}
    upload({"short.opus": SHORT_RECORDING.read_bytes()}, **details)
    work()
    call = Call.objects.get()
    assert (call.state, call.agent, call.site, call.external_id) == (
        "ready",
        agent,
        "Leeds",
        "A-17",
    )
    assert call.queue_entry.date.isoformat() == "2027-01-02T09:14:00+00:00"
    assert call.prefills.get().values["agent_name"] == "yes"
    first = call.utterances.first()
    assert (first.speaker, first.words[0][0]) == ("agent", "Thank")
    assert playback_of(call).exists()
    assert originals_of(call) == ()

    # What a worker does that died between storing the transcript and finishing its job.
    count = call.utterances.count()
    enqueue("scoring.transcribe", call=call.pk)
    work()
    assert (call.utterances.count(), call.prefills.count()) == (count, 1)


def test_every_file_ends_in_a_visible_state(upload):
    files = {
        "empty.wav": EMPTY_WAV,
        "nothing.txt": b"",
        "notes.pdf": b"%PDF",
        "good.txt": GOOD_CALL.encode(),
        "again.txt": GOOD_CALL.encode(),
    }
    page = upload(files).text
    assert "empty.wav holds no audio (44 bytes)" in page
    assert "nothing.txt is empty" in page
    assert "notes.pdf is not a kind of recording, transcript or table" in page
    assert Import.objects.get().tally() == {
        "imported": 0,
        "duplicate": 1,
        "waiting": 1,
        "failed": 3,
    }
    work()
    assert Import.objects.get().tally() == {
        "imported": 1,
        "duplicate": 1,
        "waiting": 0,
        "failed": 3,
    }
    assert Call.objects.get().queue_entry.date_is_known is False


def test_a_call_whose_job_gave_up_says_so_and_can_be_retried(upload, client):
    upload({"good.txt": GOOD_CALL.encode()})
    _give_up(Job.objects.get(), "Its worker died.")
    Job.objects.all().delete()
    batch = Import.objects.get()
    assert (
        "good.txt could not be processed. Its worker" in client.get(batch.get_absolute_url()).text
    )
    client.post(reverse("intake:retry", args=[batch.pk]))
    work()
    assert batch.tally()["imported"] == 1


def test_a_supervisor_uploads_only_for_their_own_agents(upload, outsider, agent):
    agent.team = outsider.supervised_teams.get()
    agent.save()
    assert "Select a valid choice" in upload({"good.txt": GOOD_CALL.encode()}).text
    assert not Call.objects.exists()


def test_ingest_takes_a_folder_and_a_second_run_adds_nothing(agent, tmp_path):
    (tmp_path / "day").mkdir()
    (tmp_path / "day" / "a.txt").write_text(GOOD_CALL)
    (tmp_path / "b.txt").write_text(POOR_CALL)
    printed = StringIO()
    for _ in range(2):
        call_command("ingest", tmp_path, "--agent=201", "--site=Leeds", stdout=printed)
    assert printed.getvalue().splitlines()[-1] == "0 imported, 2 duplicate, 0 waiting, 0 failed"
    assert set(Call.objects.values_list("external_id", "agent", "site")) == {
        ("a", agent.pk, "Leeds"),
        ("b", agent.pk, "Leeds"),
    }


def test_ingest_refuses_an_agent_that_it_does_not_know(db, tmp_path):
    with pytest.raises(CommandError, match='No agent is known as "Zed"'):
        call_command("ingest", tmp_path, "--agent=Zed")


def test_ingest_says_that_no_worker_runs_and_wait_does_the_work(db, tmp_path):
    (tmp_path / "a.txt").write_text(GOOD_CALL)
    (tmp_path / "b.txt").write_text(POOR_CALL)
    printed, warned = StringIO(), StringIO()
    call_command("ingest", tmp_path / "a.txt", stdout=printed, stderr=warned)
    assert "No worker is running" in warned.getvalue()
    call_command("ingest", tmp_path / "b.txt", "--wait", stdout=printed)
    assert printed.getvalue().splitlines() == [
        "0 imported, 0 duplicate, 1 waiting, 0 failed",
        "1 imported, 0 duplicate, 0 waiting, 0 failed",
    ]


def test_a_fault_in_one_file_stops_no_other_and_quotes_nothing(upload, monkeypatch, caplog):
    secret = "4111 1111 1111 1111"

    def break_down(path):
        raise RuntimeError(secret)

    monkeypatch.setattr("callqa.intake.admission.probe", break_down)
    page = upload({"a.wav": wav(1), "b.wav": wav(2), "c.txt": GOOD_CALL.encode()}).text
    assert "b.wav could not be read. It stopped with an error." in page
    assert "RuntimeError" not in page
    assert Call.objects.get().external_id == "c"
    assert "4111 1111" not in page + caplog.text


def test_repeating_an_id_adds_nothing_but_a_repeated_file_name_is_another_call(take):
    first = take("a.txt", GOOD_CALL, external_id="A-17")
    again = take("b.txt", POOR_CALL, external_id="A-17")
    assert (again.outcome, again.call) == ("duplicate", first.call)
    assert take("a.txt", CARD_CALL).call != first.call


def test_an_id_does_not_lead_to_another_teams_call(take, agent, outsider):
    theirs = take("a.txt", GOOD_CALL, external_id="A-17", agent=agent).call
    assert take("a.wav", wav(1), external_id="A-17", by=outsider).call != theirs


def test_no_phone_number_or_card_is_stored_and_the_customer_can_still_be_found(
    take, agent, supervisor, outsider, client_of
):
    named = take("in_2025550143.txt", CARD_CALL, agent=agent).call
    take("bad_2025550143.wav", EMPTY_WAV)
    stated = take(
        "b.txt",
        GOOD_CALL,
        agent=agent,
        external_id="+12025550143",
        fields={"callback": "202-555-0143", "queue": "Billing"},
    ).call
    take("c.txt", POOR_CALL, agent=agent, external_id="20270017", phone="202 555 0188")
    work()
    stored = everything_stored()
    assert [s for s in ("5550143", "555-0143", "555 0188", "4111 1111") if s in stored] == []
    assert stated.fields == {"callback": "[phone number]", "queue": "Billing"}
    assert Call.objects.with_id("+12025550143").get() == stated
    assert Call.objects.filter(external_id="20270017").exists()

    def found(user):
        reply = client_of(user).post(reverse("calls:find_customer"), {"number": "(202) 555-0143"})
        assert "555-0143" not in reply.text
        return set(reply.context["calls"])

    assert (found(supervisor), found(outsider)) == ({named, stated}, set())


@pytest.fixture
def no_model(monkeypatch):
    def unavailable():
        raise ModelUnavailable("The speech model x cannot be loaded: offline")

    monkeypatch.setattr(transcription, "transcriber", unavailable)


def test_a_missing_model_says_what_to_do_and_the_call_can_be_retried(no_model, upload, client):
    upload({"a.wav": wav(1)})
    work()
    batch = Import.objects.get()
    page = client.get(batch.get_absolute_url()).text
    assert "cannot be loaded: offline. CallQA needs to reach huggingface.co" in page
    client.post(reverse("intake:retry_file", args=[batch.pk, batch.files.get().pk]))
    assert batch.tally()["waiting"] == 1


def test_unredacted_leftovers_are_deleted_and_the_file_can_be_sent_again(no_model, take, settings):
    call = take("a.wav", wav(1)).call
    work()
    stale, fresh = (settings.FILE_UPLOAD_TEMP_DIR / name for name in ("stale.wav", "fresh.wav"))
    stale.touch()
    fresh.touch()
    os.utime(stale, (0, 0))
    Call.objects.update(received_at=timezone.now() - timedelta(days=8))
    delete_leftovers()
    assert (originals_of(call), stale.exists(), fresh.exists()) == ((), False, True)
    fresh.unlink()
    assert take("a.wav", wav(1)).call.state == "transcribing"
    assert len(originals_of(Call.objects.get())) == 1


def test_todays_calls_go_before_a_backlog_of_history(take):
    last_week = timezone.now() - timedelta(days=7)
    old = [
        take(n, c, started_at=last_week).call for n, c in [("a.wav", wav(1)), ("b.txt", GOOD_CALL)]
    ]
    new = [take(n, c).call for n, c in [("c.wav", wav(2)), ("d.txt", POOR_CALL)]]
    for at, lane in enumerate([Lane.SPEECH, Lane.QUICK]):
        stages = Job.objects.claimable(lane).filter(name__startswith="scoring")
        assert [job.arguments["call"] for job in stages] == [new[at].pk, old[at].pk]
