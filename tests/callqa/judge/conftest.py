import os

import pytest

from callqa.rubrics.versions import publish
from tests.callqa.judge.fake_reader import FakeModel
from tests.callqa.judge.steps import RUBRIC, truthfully
from tests.factories import person
from tests.ml.judge.samples import chat_server


@pytest.fixture(autouse=True)
def rubric(admin, monkeypatch):
    for name in [*os.environ]:
        if name.startswith(("CALLQA_JUDGE", "CALLQA_TEACHER")):
            monkeypatch.delenv(name)
    return publish(RUBRIC, admin)


@pytest.fixture
def model(scripted_reader, monkeypatch):
    return FakeModel().install(monkeypatch)


@pytest.fixture
def checker(team):
    """An admin who may see the team's calls."""
    return person("Cleo Marsh", "admin", "supervisor", supervises=[team])


@pytest.fixture
def server(monkeypatch):
    with chat_server() as running:
        running.usually = truthfully
        monkeypatch.setenv("CALLQA_JUDGE_URL", running.url)
        monkeypatch.setenv("CALLQA_JUDGE_MODEL", "large")
        monkeypatch.setenv("CALLQA_JUDGE_REQUESTS_A_MINUTE", "1000000")
        yield running
