import pytest

from callqa.live.logs import new_import, store_logs
from callqa.live.training import train
from callqa.trained.models import ModelKind
from ml.escalation.turns import Log, Outcome, Turn
from tests.callqa.api.conftest import api_of  # noqa: F401


def bot_logs(count):
    """A third of the callers ask for an operator at turn 2, and their calls then drag on."""
    fine, lost = (Turn("How can I help?", text, duration=30) for text in ("yes", "operator"))
    return [
        Log(f"log-{n}", [fine] * 3, Outcome.AUTOMATED)
        if n % 3
        else Log(f"log-{n}", [fine, lost, lost, fine], Outcome.NOT_AUTOMATED)
        for n in range(count)
    ]


@pytest.fixture
def train_bot(db, monkeypatch):
    # Keys settle which logs are held out, so they must not hang on the installation's secret.
    monkeypatch.setattr("callqa.live.logs.log_key", str)

    def trained(count=300):
        store_logs(new_import("bot.jsonl"), bot_logs(count), lambda *_: None)
        return train(ModelKind.BOT_WARNING, lambda *_: None)

    return trained


@pytest.fixture
def send(api_of, admin):  # noqa: F811
    def sent(turn, text="yes", dialogue="d1", by=admin, **fields):
        body = {"turn": turn, "prompt": "How can I help?", "text": text, **fields}
        return api_of(by).post(f"/api/v1/dialogues/{dialogue}/turns/", body, "application/json")

    return sent


@pytest.fixture
def finish(api_of, admin):  # noqa: F811
    def closed(dialogue="d1", by=admin, **body):
        return api_of(by).post(f"/api/v1/dialogues/{dialogue}/close/", body, "application/json")

    return closed
