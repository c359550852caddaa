import pytest
from django.test import Client
from django.urls import reverse

from callqa.accounts.models import User
from callqa.calls.models import Call
from callqa.demo.cast import set_password
from callqa.demo.seeding import seed_everything

LANDMARKS = {
    "supervisor": {
        "reviews:queue": "synthetic-",
        "reviews:disputes": "but should be",
        "calibration:rounds": "Finished",
        "learning:proof": "of the bad calls",
    },
    "agent": {"coaching:own_scores": "reviewed average, probably", "reviews:mine": "synthetic-"},
    "admin": {"accounts:people": "Dana Reyes", "intake:upload": "Synthetic recordings"},
    "annotator": {"tags:progress": "Shows empathy"},
}


@pytest.fixture
def demo(db, settings):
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
