import json

import pytest
from django.core.files.storage import default_storage
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import CommandError, call_command

from callqa.accounts.models import Team
from callqa.demo.live import CALLERS, TEAM, teach_bot
from callqa.jobs.models import Job, Lane
from callqa.jobs.worker import run_pending
from callqa.learning import schedule
from callqa.learning.gate import is_held_out
from callqa.learning.models import Run
from callqa.live import training
from callqa.live.models import LiveDialogue, Log, LogImport
from callqa.live.schedule import train_what_is_due
from callqa.reviews.models import Review
from callqa.trained.models import ModelKind, current
from tests.callqa.live.conftest import bot_logs
from tests.callqa.reviews.drawing import give_chance
from tests.factories import GOOD_CALL, POOR_CALL, reviewed, scored_call

TABLE = b"""id,turn,outcome,prompt,text
a,1,automated,Your card number?,4111 1111 1111 1111
b,1,solved,Hello,hi
"""


def test_an_uploaded_log_is_redacted_stored_once_and_deleted(client_of, admin, settings, tmp_path):
    settings.MEDIA_ROOT = tmp_path
    for _ in range(2):
        client_of(admin).post("/escalation/logs/", {"file": SimpleUploadedFile("bot.csv", TABLE)})
        run_pending([Lane.SLOW])
    assert Log.objects.get().turns == [{"prompt": "Your card number?", "text": "[card number]"}]
    assert default_storage.listdir("logs") == ([], [])
    page = client_of(admin).get("/escalation/logs/").text
    assert "1 dialogue, 1 left out" in page
    assert "bot.csv, row 3" in page
    assert Run.objects.first().outcome == Run.Outcome.TOO_LITTLE
    client_of(admin).post(f"/escalation/logs/{LogImport.objects.first().pk}/delete/")
    assert not Log.objects.exists()


def test_the_command_trains_on_what_it_can_read_and_fails_for_the_rest(db, tmp_path, capsys):
    lines = [
        json.dumps({"id": g.id, "outcome": g.outcome, "turns": [t.as_dict() for t in g.turns]})
        for g in bot_logs(400)
    ]
    (tmp_path / "bot.jsonl").write_text("\n".join(lines))
    with pytest.raises(CommandError):
        call_command("import_logs", tmp_path / "bot.jsonl", tmp_path / "missing.csv")
    assert "missing.csv cannot be opened" in capsys.readouterr().out
    assert current(ModelKind.BOT_WARNING).number == 1


def test_a_worse_model_is_not_used_and_an_older_one_can_be(train_bot, client_of, admin, send):
    first = train_bot().version
    second = training.train(ModelKind.BOT_WARNING, lambda *_: None).version
    client_of(admin).post(f"/models/{first.pk}/use/")
    assert (second.number, send(1).json()["model"]) == (2, 1)
    for log in Log.objects.all():
        if not is_held_out(log.key):
            log.outcome = "automated" if log.outcome == "not_automated" else "not_automated"
            log.save()
    assert training.train(ModelKind.BOT_WARNING, lambda *_: None).outcome == Run.Outcome.WORSE
    assert current(ModelKind.BOT_WARNING) == first


def test_scarce_logs_are_held_out_in_turn_unless_the_rival_learned_from_them(train_bot):
    first = train_bot(24)
    assert (first.outcome, first.data["held out"] < 10) == (Run.Outcome.PROMOTED, True)
    assert [(f.current, f.candidate, f.in_turn) for f in first.figures[1:]] == [(0.5, 1, True)]
    assert train_bot(24).outcome == Run.Outcome.UNTESTED
    more = train_bot(60)
    assert (more.against, more.figures[0].calls) == (first.version, 60 - first.data["dialogues"])


def test_a_model_with_no_log_held_out_can_be_priced(train_bot, client_of, admin, monkeypatch):
    monkeypatch.setattr(training, "is_held_out", lambda _: False)
    assert train_bot(24).outcome == Run.Outcome.PROMOTED
    prices = {"per_minute": 0.1, "automated": 1, "partly_automated": 0, "scheme": "L1"}
    assert "Too few held-out" in client_of(admin).post("/escalation/", prices, follow=True).text


def test_prices_set_the_policy_and_none_is_followed_where_none_pays(
    train_bot, client_of, admin, send
):
    train_bot(600)

    def at_prices(name, **prices):
        form = {"automated": 1, "partly_automated": 0, "scheme": "L1"} | prices
        page = client_of(admin).post("/escalation/", form, follow=True).text
        send(1, dialogue=name)
        return page, send(2, "operator", name).json()["decision"]

    page, decision = at_prices("a", per_minute=0.1)
    assert ("Escalating saves" in page, "Cost per call" in page, decision) == (
        True,
        True,
        "escalate",
    )
    page, decision = at_prices("b", per_minute=0)
    assert ("no policy is recommended" in page, decision) == (True, "continue")
    assert "The caller said “operator”" in client_of(admin).get("/escalation/rules/").text


def test_agents_calls_are_learned_from_their_reviews(agent, supervisor, send, monkeypatch):
    monkeypatch.setattr(training, "FEWEST_HELD_OUT_OF_EACH", 1)
    monkeypatch.setattr(training, "ENOUGH_HELD_OUT_OF_EACH", 1)
    monkeypatch.setattr(training, "is_held_out", lambda call: int(call) <= calls[4].pk)
    calls = [scored_call(agent, GOOD_CALL if n % 5 else POOR_CALL) for n in range(25)]
    for call in calls:
        reviewed(call, supervisor)
    Review.objects.update(pick="random", chance=1)
    give_chance(1)
    run = training.train(ModelKind.AGENT_WARNING, lambda *_: None)
    assert run.outcome == Run.Outcome.PROMOTED, run.reason
    prompt, text = (line.partition(": ")[2] for line in POOR_CALL.splitlines()[:2])
    assert send(1, text, prompt=prompt, agent="201", duration=9).json()["decision"] == "escalate"


def test_new_logs_make_training_due_and_leave_the_other_models_schedule_alone(
    train_bot, call, supervisor
):
    reviewed(call, supervisor)
    train_bot()
    train_what_is_due()
    assert not Job.objects.filter(name="live.train").exists()
    assert schedule.news().reviews == 1
    Run.objects.all().delete()
    train_what_is_due()
    assert Job.objects.get(name="live.train").arguments["kind"] == ModelKind.BOT_WARNING


def test_the_demo_fills_the_board_with_risks(admin, monkeypatch):
    monkeypatch.setattr("ml.escalation.training.TURNS", 2)
    monkeypatch.setattr(training, "ENOUGH_HELD_OUT_OF_EACH", 0)
    Team.objects.create(name=TEAM)
    teach_bot(admin.pk, lambda *_: None, count=200)
    assert LiveDialogue.objects.in_progress().exclude(risk=None).count() == CALLERS
