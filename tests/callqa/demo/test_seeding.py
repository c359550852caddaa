import pytest
from django.test import Client
from django.urls import reverse

from callqa.accounts.models import User
from callqa.calls.models import Call
from callqa.demo.cast import set_password
from callqa.demo.readings import READER
from callqa.demo.rubrics import FOLLOW_UP_QUESTION, PUBLICITY_ALERT
from callqa.demo.seeding import seed_everything
from callqa.judge.backends import Local
from callqa.judge.models import StoredReading, Waiting
from callqa.judge.questions import judged_versions
from callqa.reviews.models import Alert, Prefill
from callqa.rubrics.versions import current_version
from callqa.scoring.assessment import assess_calls

LANDMARKS = {
    "supervisor": {
        "reviews:queue": "synthetic-",
        "reviews:disputes": "but should be",
        "calibration:rounds": "Finished",
        "assignments:list": "Overdue",
        "notices:inbox": "Your week to",
        "reports:search": "from Lena Fischer",
        "learning:proof": "of the bad calls",
    },
    "agent": {"coaching:own_scores": "reviewed average, probably", "reviews:mine": "synthetic-"},
    "admin": {
        "accounts:people": "Dana Reyes",
        "intake:upload": "Synthetic recordings",
        "tuning:speech": "Remove Fernway",
    },
    "annotator": {"tags:progress": "Shows empathy"},
}


@pytest.fixture
def demo(db, settings, monkeypatch):
    monkeypatch.setattr(Local, "load", lambda *_: pytest.fail("Seeding loaded the reader."))
    settings.DEMO_MARKER.touch()
    yield seed_everything(count=96)
    settings.DEMO_MARKER.unlink()


def test_every_role_signs_in_to_pages_with_something_on_them(demo):
    set_password("for the test")
    for role, pages in LANDMARKS.items():
        client = Client()
        assert client.login(username=role, password="for the test")
        assert User.objects.get(username=role).roles == [role]
        for name, words in pages.items():
            page = client.get(reverse(name)).text
            assert words in page, name
            assert "Synthetic demo" in page
    assert Call.objects.filter(state="transcribing").count() == 13
    assess_calls(list(Call.objects.filter(is_bot=True).values_list("pk", flat=True)))
    client.login(username="supervisor", password="for the test")
    assert client.get("/queue/?show=not_scorable").text.count(">Bot</a>") == 2


def test_the_month_is_simulated_and_only_todays_calls_wait_for_the_reader(demo, client_of):
    month = list(demo.truth)
    stored = StoredReading.objects.values_list("call", "reader", "basis")
    assert sorted(stored) == [(call, READER, "") for call in month]
    assert not Prefill.objects.filter(call__in=month, awaits_reading=True).exists()
    assert Alert.objects.open().of_self_harm().count() == 1

    subtle = Call.objects.filter(file_name__endswith=".txt", external_id__regex=r"^[a-z-]+$")
    assess_calls([call.pk for call in subtle] + month[-5:])
    backlog = list(Waiting.objects.order_by("-priority").values_list("call", flat=True))
    assert set(backlog[:11]) == {call.pk for call in subtle}
    assert set(backlog).isdisjoint(month)
    assert "Not read yet" in client_of(demo.supervisor).get(subtle[0].get_absolute_url()).text
    assert subtle.get(external_id="synthetic-rosa-in-spanish").language == "es"

    assert current_version().rubric.tag(PUBLICITY_ALERT.key).alert
    [survey] = judged_versions()
    assert FOLLOW_UP_QUESTION in survey.rubric.criteria
    assert Prefill.objects.filter(version=survey, is_current=True).count() == 6
