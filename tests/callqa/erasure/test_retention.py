from datetime import timedelta

from django.urls import reverse
from django.utils import timezone

from callqa.accounts.models import AuditEntry
from callqa.calls.files import playback_of
from callqa.calls.models import Call
from callqa.erasure import retention
from callqa.erasure.models import Retention
from callqa.erasure.retention import set_retention
from callqa.intake.models import Import, ImportedFile
from callqa.jobs.queue import enqueue
from callqa.live.models import Log, LogImport
from callqa.notices.models import Notice
from callqa.reviews.models import Dispute
from callqa.trained.models import ModelKind, ModelVersion
from callqa.trained.versions import keep
from tests.callqa.erasure.steps import disputed, finish_removing, with_audio
from tests.factories import GOOD_CALL, POOR_CALL, reviewed, scored_call


def ago(days):
    return timezone.now() - timedelta(days=days)


def aged(agent, days):
    return with_audio(scored_call(agent, POOR_CALL, started_at=ago(days)))


def apply():
    enqueue("erasure.apply_retention")
    finish_removing()


def test_nothing_goes_until_an_admin_has_seen_what_would_and_saves(
    agent, supervisor, admin, client_of
):
    fresh, middling, old, contested = (aged(agent, days) for days in (29, 31, 366, 400))
    reviewed(middling, supervisor)
    reviewed(old, supervisor)
    disputed(contested)
    address, periods = reverse("erasure:retention"), {"audio_days": 30, "call_days": 365}
    page = client_of(admin).post(address, periods).text
    assert "<strong>1</strong>call<" in page
    assert "<strong>1</strong>review<" in page
    assert "<strong>1</strong> call loses its audio" in page
    assert "<strong>1</strong> call is spared" in page
    apply()
    assert Call.objects.filter(has_audio=True).count() == 4

    client_of(admin).post(address, periods | {"confirmed": ""})
    finish_removing()
    left = dict(Call.objects.values_list("pk", "has_audio"))
    assert left == {fresh.pk: True, middling.pk: False, contested.pk: True}
    heard = [playback_of(call).exists() for call in (fresh, middling, old, contested)]
    assert heard == [True, False, False, True]
    assert "That is not my problem" in client_of(supervisor).get(middling.get_absolute_url()).text
    assert list(AuditEntry.objects.filter(action="settings").values_list("actor", "subject")) == [
        (admin.pk, "Retention: recordings are kept 30 days, and calls 365 days")
    ]

    Dispute.objects.update(decided_at=timezone.now())
    apply()
    assert not Call.objects.filter(pk=contested.pk).exists()


def test_periods_that_make_no_sense_are_refused(admin, client_of):
    for periods in ({"call_days": 0}, {"audio_days": 31, "call_days": 30}, {"call_days": 10**9}):
        reply = client_of(admin).post(reverse("erasure:retention"), periods | {"confirmed": ""})
        assert "errorlist" in reply.text
    assert not Retention.objects.exists()


def test_a_backlog_goes_in_turns_until_none_is_left(agent, admin, monkeypatch):
    monkeypatch.setattr(retention, "AT_ONCE", 1)
    monkeypatch.setattr(retention, "BATCHES_A_TURN", 2)
    for _ in range(4):
        aged(agent, 40)
    Call.objects.filter(pk=Call.objects.last().pk).update(started_at=None, received_at=ago(40))
    undated = scored_call(agent, started_at=None)
    set_retention(Retention(pk=1, call_days=30), admin)
    assert retention.apply_for_a_turn()
    assert Call.objects.count() == 3
    finish_removing()
    assert list(Call.objects.all()) == [undated]


def test_what_belongs_to_no_call_expires_too(collect, take, admin):
    collect({"from-source.txt": GOOD_CALL, "unreadable.txt": ""})
    take("uploaded.txt", POOR_CALL)
    Log.objects.create(key="old", turns=[], batch=LogImport.objects.create(summary="1 dialogue"))
    admin.notices.create(text="Old news", path="/")
    keep(ModelKind.RANKER, lambda folder: None)
    for model, field in [
        *((Call, "received_at"), (Import, "started_at"), (LogImport, "started_at")),
        *((Log, "stored_at"), (Notice, "at"), (ModelVersion, "created_at")),
    ]:
        model.objects.update(**{field: ago(31)})
    new_log, new_model = (
        Log.objects.create(key="new", turns=[]),
        keep(ModelKind.RANKER, lambda _: None),
    )
    set_retention(Retention(pk=1, call_days=30), admin)
    finish_removing()
    collect()
    assert list(ImportedFile.objects.values_list("name", "reason")) == [("(removed)", "")] * 2
    assert (Call.objects.count(), Import.objects.count(), Notice.objects.count()) == (0, 1, 0)
    assert (Log.objects.get(), LogImport.objects.count()) == (new_log, 0)
    assert ModelVersion.objects.get() == new_model
