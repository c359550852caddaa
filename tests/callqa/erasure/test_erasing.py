from pathlib import Path

import pytest
from django.db import connection
from django.urls import reverse
from django.utils import timezone

from callqa.accounts.models import AuditEntry
from callqa.calibration.models import Round, Scorecard
from callqa.calibration.rounds import start_round
from callqa.calls.files import originals_folder, playback_of
from callqa.calls.keys import phone_key
from callqa.calls.models import Call, Encoding, PastScore
from callqa.editor.models import Trial
from callqa.erasure import erasing
from callqa.erasure.erasing import Subject, erase
from callqa.intake.models import CallRecord, Import
from callqa.jobs.leases import BACK_OFF
from callqa.jobs.models import Job
from callqa.jobs.queue import enqueue
from callqa.jobs.worker import run_pending
from callqa.judge.models import Opinion
from callqa.live.logs import log_key
from callqa.live.models import LiveDialogue, Log
from callqa.notices.models import Delivery, Notice, Webhook
from callqa.reports.models import Fact
from callqa.reviews.reviewing import add_comment, weigh_evidence
from callqa.rubrics.versions import current_version
from callqa.storage.stored import Stored
from callqa.tags.labelling import label_utterance
from callqa.trained.models import ModelKind
from callqa.trained.versions import keep
from tests.callqa.erasure.steps import disputed, finish_removing, with_audio
from tests.factories import GOOD_CALL, POOR_CALL, reviewed, scored_call, work

PHONE = "+1 202 555 0143"
WORD = "zqxjvk"


def places_holding(word):
    """Every table, whoever made it, and every stored file."""
    found = {file.key for file in Stored("").files() if word.encode() in file.read_bytes()}
    with connection.cursor() as cursor:
        for table in connection.introspection.table_names():
            cursor.execute(f'SELECT * FROM "{table}"')
            if word in repr(cursor.fetchall()).lower():
                found.add(table)
    return found


def of_the_customer(agent, **fields):
    call = scored_call(agent, **fields)
    call.keys.create(digest=phone_key(PHONE))
    return call


@pytest.fixture
def planted(either_storage, take, agent, supervisor):
    """A customer's call that has been everywhere, with the word in all that came of it."""
    Webhook.objects.create(url="https://crm.example/hook")
    said = f"{POOR_CALL}\nCustomer: My dog is called {WORD}.\nAgent: This fucking system is slow."
    call = take(f"{WORD}.txt", said, agent=agent, external_id=WORD).call
    take("records.csv", f"call id,phone,note\n{WORD},{PHONE},{WORD}\nunrecorded,{PHONE},{WORD}\n")
    work()
    with_audio(call, WORD.encode())
    (originals_folder(call) / "whole.wav").write_bytes(WORD.encode())
    line = call.utterances.get(text__contains=WORD)
    add_comment(call, supervisor, f"About {WORD}")
    weigh_evidence(line, supervisor, "greets", is_added=True)
    reviewed(call, supervisor, greets="no")
    disputed(call, f"It was {WORD}")
    label_utterance(line, supervisor, {}, [WORD], "review")
    call.history.create(actor=supervisor, action="noted", reason=WORD)
    version = current_version()
    Encoding.objects.create(call=call, encoder="any", vectors=WORD.encode())
    PastScore.objects.create(call=call, fingerprint="past", score=50, reviewer=WORD)
    Opinion.objects.create(call=call, revision=1, findings=[], synthesis=WORD)
    Log.objects.create(key="live", call=call, turns=[WORD])
    Log.objects.create(key=log_key(WORD), turns=[WORD])
    LiveDialogue.objects.create(sender=supervisor, call=call, external_id=WORD, is_open=False)
    Trial.objects.create(series=version.series, result=[WORD])
    round_ = Round.objects.create(title="May", owner=supervisor, reference=supervisor)
    round_.items.create(call=call, version=version, machine_answers={"greets": WORD})
    for kind in ModelKind:
        keep(kind, lambda folder: (folder / "terms.json").write_text(WORD))
    return call


@pytest.mark.django_db(transaction=True)
def test_nothing_of_an_erased_customer_is_left_anywhere(planted, agent, admin, client_of):
    other = with_audio(scored_call(agent))
    assert places_holding(WORD) >= {
        *("calls_utterance", "reports_document", "reviews_queueentry", "reviews_comment"),
        *("notices_notice", "notices_delivery", "pipeline_importedfile", "pipeline_callrecord"),
    }
    client_of(admin).post(reverse("erasure:erase"), {"phone": "(202) 555-0143", "calls": 1})
    finish_removing()

    assert places_holding(WORD) == places_holding(phone_key(PHONE)) == set()
    assert places_holding("0143'") == set()
    if connection.vendor == "sqlite":
        database = Path(connection.settings_dict["NAME"])
        for path in database.parent.glob(f"{database.name}*"):
            assert WORD.encode() not in path.read_bytes()
    assert list(Fact.objects.values_list("pk", flat=True)) == [other.pk]
    assert Delivery.objects.get().body["data"]["call"] == other.pk
    assert playback_of(other).exists()
    assert AuditEntry.objects.get(action="erased", call=planted.pk).actor == admin


@pytest.mark.parametrize("either_storage", ["disk"], indirect=True)
def test_pages_that_showed_an_erased_call_still_open(planted, agent, supervisor, admin, client_of):
    items = Round.objects.get().items
    other = items.create(call=scored_call(agent), version=current_version(), machine_answers={})
    other.scorecards.create(scorer=supervisor)
    erase(Subject(call=planted.pk), 1, admin)
    assert "(removed)" in client_of(admin).get(Import.objects.last().get_absolute_url()).text
    for closed_at in (None, timezone.now()):
        Round.objects.update(closed_at=closed_at)
        assert "May" in client_of(supervisor).get(Round.objects.get().get_absolute_url()).text


def test_the_page_says_what_would_go_and_erases_only_that(agent, supervisor, admin, client_of):
    call = with_audio(of_the_customer(agent, transcript=POOR_CALL))
    disputed(call)

    def post(**sent):
        return client_of(admin).post(reverse("erasure:erase"), sent, follow=True).text

    assert "Give one of the three" in post(phone=PHONE, call=call.pk)
    assert "too short" in post(phone="0143")
    assert "No call matches" in post(external_id="unknown")
    page = post(phone=PHONE)
    assert "<strong>1</strong>recording" in page
    assert "1 open dispute goes too" in page
    of_the_customer(agent)
    assert "would erase 2 calls, not 1. Nothing was erased." in post(phone=PHONE, calls=1)
    assert Call.objects.count() == 2
    assert "Erased 1 call." in post(call=call.pk, calls=1)
    assert Call.objects.count() == 1
    assert not Notice.objects.exists()


@pytest.mark.django_db(transaction=True)
def test_the_api_erases_many_calls_a_few_at_a_time(agent, admin, api_of, monkeypatch):
    monkeypatch.setattr(erasing, "AT_ONCE", 2)
    for _ in range(3):
        of_the_customer(agent)
    other = scored_call(agent)

    def post(name, **sent):
        return api_of(admin).post(reverse(f"api:erasure-{name}"), sent, "application/json")

    assert post("preview", phone=PHONE).json()["calls"] == 3
    assert post("list", phone=PHONE).status_code == 400
    assert post("list", calls=4).status_code == 409
    assert post("list", phone=PHONE, calls=2).status_code == 409
    assert post("list", phone=PHONE, calls=3).json()["calls"] == 3
    finish_removing()
    assert list(Call.objects.all()) == [other]


def test_a_record_of_another_call_with_the_same_file_name_stays(take, admin):
    call = take("call.txt", GOOD_CALL, external_id="first").call
    take("records.csv", "call id,file name,site\nfirst,call.txt,Leeds\nsecond,call.txt,York\n")
    erase(Subject(external_id="first"), 1, admin)
    assert not Call.objects.filter(pk=call.pk).exists()
    assert CallRecord.objects.get().site == "York"


def test_audio_that_a_running_job_writes_after_the_erasure_goes_too(call, admin):
    muting = Job.objects.filter(pk=enqueue("calls.mute", call=call.pk).pk)
    muting.update(state="running", leased_until=timezone.now())
    erase(Subject(call=call.pk), 1, admin)
    finish_removing()
    playback_of(call).write_bytes(b"late")
    muting.update(state="done")
    finish_removing()
    assert not playback_of(call).exists()


def test_audio_goes_even_if_the_storage_is_down_through_all_attempts(call, admin, monkeypatch):
    def unreachable(folder):
        raise OSError("No route to host")

    erase(Subject(call=with_audio(call).pk), 1, admin)
    Job.objects.exclude(name="erasure.delete_files").delete()
    Job.objects.update(attempts=len(BACK_OFF))
    with monkeypatch.context() as patch:
        patch.setattr(Stored, "delete_folder", unreachable)
        run_pending()
    Job.objects.get(state="failed").delete()
    assert playback_of(call).exists()
    finish_removing()
    assert not playback_of(call).exists()


def test_a_round_ends_when_its_last_unscored_call_is_erased(agent, supervisor, colleague, admin):
    scored, unscored = scored_call(agent), scored_call(agent)
    start_round(supervisor, "Has a result", [colleague], supervisor, [scored, unscored])
    Scorecard.objects.filter(item__call=scored).update(is_submitted=True)
    start_round(supervisor, "Has no call left", [colleague], supervisor, [unscored])
    start_round(supervisor, "Goes on", [colleague], supervisor, [scored, unscored])
    erase(Subject(call=unscored.pk), 1, admin)
    is_open = {each.title: each.closed_at is None for each in Round.objects.all()}
    assert is_open == {"Has a result": False, "Goes on": True}


def test_a_source_does_not_bring_an_erased_call_back(collect, admin):
    collect({"first.txt": GOOD_CALL})
    erase(Subject(external_id="first"), 1, admin)
    collect()
    assert not Call.objects.exists()
