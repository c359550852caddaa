"""A released data folder, brought up to date by the migrations or through a backup."""

import re

import pytest
from django.conf import settings
from django.core.cache import cache
from django.core.management import call_command
from django.db import connection
from django.test import Client
from django.urls import reverse

from callqa.accounts.models import User
from callqa.calibration.models import Round
from callqa.calls.models import Call
from callqa.jobs.models import Job, Lane
from callqa.jobs.queue import job_key
from callqa.jobs.registry import kinds
from callqa.jobs.worker import run_pending
from callqa.judge.models import Opinion
from callqa.learning.overview import ranker_features
from callqa.reviews.models import Prefill, QueueEntry, Reranking, Review
from callqa.rubrics.models import Series
from callqa.scoring.assessment import assess_calls
from callqa.tags.models import Label
from callqa.trained.models import ModelKind
from callqa.trained.versions import use_none
from tests.callqa.operations.elsewhere import (
    installation_in,
    new_postgresql_database,
    released_installation,
)
from tests.callqa.reviews.drawing import stored_chances
from tests.factories import GOOD_CALL, PASSWORD, scored_call
from tests.reader import PROMISE

TOKEN = "10bde2ee012857c8bcb5c35b8a16e9c01b1ac6f8c60788ab08e49f7c691abacf"
# As that commit showed them.
SCORES = {1: "100", 2: "33", 3: "0"}
OPEN, MARKED, UNASSESSED, UNTRANSCRIBED = 33, 34, 101, 102


@pytest.fixture(autouse=True)
def real_passwords(db, settings, monkeypatch):
    settings.PASSWORD_HASHERS = ["django.contrib.auth.hashers.PBKDF2PasswordHasher"]
    monkeypatch.delenv("CALLQA_SECRET_KEY", raising=False)
    cache.clear()


@pytest.fixture
def no_cache_table(settings):
    """For a folder with SQLite, even while the other tests run on PostgreSQL."""
    settings.CACHES = {"default": {"BACKEND": "django.core.cache.backends.dummy.DummyCache"}}


def check_the_pages():
    client = Client()
    client.post(reverse("accounts:sign_in"), {"login": "sam.okafor", "password": PASSWORD})
    pages = {pk: client.get(reverse("reviews:call", args=[pk])).text for pk in SCORES}
    shown = {pk: re.search(r'class="score[^>]*>(\d+)<', page)[1] for pk, page in pages.items()}
    assert shown == SCORES
    assert "Offer the refund first." in pages[2]
    assert "The line was breaking up." in pages[2]
    assert "Lena Fischer" in client.get(Round.objects.get().get_absolute_url()).text
    that_day = {"q": "useless", "since": "2027-01-02", "until": "2027-01-02"}
    found = client.get(reverse("reports:search"), that_day).text
    assert set(re.findall(r'href="/calls/(\d+)/', found)) == {"2"}
    audio = client.get(reverse("calls:audio", args=[1]))
    playback = next(settings.MEDIA_ROOT.rglob("playback.mp3"))
    assert b"".join(audio.streaming_content) == playback.read_bytes()
    api = Client(headers={"Authorization": f"Token {TOKEN}"})
    assert api.get(reverse("api:call-detail", args=[2])).json()["standing"]["score"] == 33


def check_the_rows():
    assert Call.objects.with_phone("+1 202 555 0143").get().external_id == "poor"
    assert Label.objects.get().tags == {"greeting": None}
    assert Series.objects.get().working.title == "Shop, second draft"
    assert (Review.objects.submitted().count(), Opinion.objects.count()) == (38, 39)
    assert QueueEntry.objects.latest("sort_key").pk == Reranking.objects.get().call_id == MARKED
    calls = Call.objects.filter(pk__in=[1, 2, UNTRANSCRIBED]).order_by("pk")
    assert list(calls.values_list("transcript_state", "recording_state")) == [
        ("sent", "stored"),
        ("sent", "none"),
        ("missing", "queued"),
    ]


def check_that_work_goes_on():
    waiting = list(Job.objects.unfinished())
    assert {"scoring.transcribe", "scoring.reassess", "intake.collect_due"} < {
        job.name for job in waiting
    }
    for job in waiting:
        assert (job.lane, job.key) == (kinds()[job.name].lane, job_key(job.name, job.arguments))
    run_pending([Lane.QUICK])
    assert not Job.objects.exclude(error="").exists()
    assert Call.objects.get(pk=UNASSESSED).state == "ready"
    assess_calls([OPEN])
    prefill = Prefill.objects.get(call=OPEN, is_current=True)
    # Only the trained sentence model finds this offer, and only the trained ranker gives this risk.
    assert (prefill.values["offers"], prefill.risk) == ("yes", pytest.approx(0.0149, abs=0.001))
    assert Opinion.objects.filter(call=OPEN).exists()


def check_that_all_is_there():
    check_the_pages()
    check_the_rows()
    check_that_work_goes_on()


def test_a_released_data_folder_opens(tmp_path, no_cache_table):
    with released_installation(tmp_path / "home"):
        call_command("migrate", verbosity=0, skip_checks=True)
        check_that_all_is_there()


def test_a_released_ranker_keeps_its_signals_when_a_tag_is_renamed(tmp_path, no_cache_table):
    with released_installation(tmp_path / "home"):
        renamed = "replace(text, 'Offers an upgrade', 'Mentions the offer')"
        with connection.cursor() as cursor:
            cursor.execute(
                "INSERT INTO rubrics_rubricversion (number, text, published_at, series_id)"
                f" SELECT 3, {renamed}, '2027-01-03', series_id"
                " FROM rubrics_rubricversion WHERE number = 2"
            )
        call_command("migrate", verbosity=0, skip_checks=True)
        assess_calls([OPEN])
        prefill = Prefill.objects.get(call=OPEN, is_current=True)
        assert (prefill.version.number, prefill.risk) == (3, pytest.approx(0.0149, abs=0.001))
        assert "Mentions the offer: clearest sign" in [name for name, *_ in ranker_features()]


def test_a_released_ranker_leaves_a_read_call_its_day_one_risk(tmp_path, no_cache_table):
    def risk_of(call):
        assess_calls([call.pk])
        return call.prefills.get(is_current=True).risk

    with released_installation(tmp_path / "home"):
        call_command("migrate", verbosity=0, skip_checks=True)
        call = scored_call(transcript=f"{GOOD_CALL}\nAgent: {PROMISE}")
        with_ranker = risk_of(call)
        client = Client()
        client.force_login(User.objects.filter(is_admin=True).first())
        page = client.get(reverse("learning:models")).text
        use_none(ModelKind.RANKER)
        assert with_ranker == risk_of(call) > 0.5
        assert "orders only the calls that are not read" in page


def test_released_chances_survive_exactly(tmp_path, no_cache_table):
    with released_installation(tmp_path / "home"):
        with connection.cursor() as cursor:
            cursor.execute("UPDATE reviews_standing SET chance = call_id % 5 / 7.0")
        call_command("migrate", verbosity=0, skip_checks=True)
        chances = stored_chances()
        assert chances == {pk: pk % 5 / 7 for pk in chances}
        assert chances[OPEN] == 3 / 7


def back_up_without_migrating(tmp_path):
    with released_installation(tmp_path / "old"):
        call_command("backup", tmp_path / "backups")


def test_a_backup_of_a_released_database_restores_with_its_secret_key(tmp_path, no_cache_table):
    back_up_without_migrating(tmp_path)
    with installation_in(tmp_path / "new"):
        call_command("restore", tmp_path / "backups")
        check_that_all_is_there()
    assert (tmp_path / "new" / "secret-key").read_text() == "for-tests-only"


@pytest.mark.services
def test_a_released_database_is_migrated_on_postgresql(tmp_path):
    """Restoring builds the released tables, fills them, and only then runs the new migrations."""
    back_up_without_migrating(tmp_path)
    with new_postgresql_database() as database, installation_in(tmp_path / "new", database):
        call_command("restore", tmp_path / "backups")
        check_that_all_is_there()
