import os
import re
import subprocess
import sys

import pytest
from django.conf import settings
from django.utils import timezone
from knox.models import AuthToken

from callqa.calls import lifecycle
from callqa.calls.models import Call
from callqa.live.dialogues import close_abandoned
from callqa.live.models import ABANDONED_AFTER, LiveDialogue, Log
from tests.factories import work


def test_without_a_model_the_api_says_so(send):
    answer = send(1).json()
    assert (answer["risk"], answer["decision"], answer["rules"]) == (None, "continue", [])
    assert "No early-warning model" in answer["detail"]


def test_a_failing_dialogue_is_escalated_with_its_reasons(send, train_bot, agent):
    train_bot()
    texts = ["yes", "operator", "operator", "yes"]
    answers = [send(n, text).json() for n, text in enumerate(texts, 1)]
    assert [each["decision"] for each in answers] == ["continue"] * 2 + ["escalate"] * 2
    assert answers[0]["risk"] == pytest.approx(1 / 3, abs=0.1)
    assert answers[1]["risk"] > 0.9
    assert "“operator”" in answers[1]["rules"][0]
    assert send(1, dialogue="human", agent="201").json()["risk"] is None


def test_a_repeat_is_harmless_but_a_skipped_or_changed_turn_is_refused(send):
    assert send(2).json() == {"detail": "Turn 1 has not come yet. Send it first."}
    assert not LiveDialogue.objects.exists()
    first = send(1).json()
    send(2)
    assert send(1).json() == first
    assert [send(4).status_code, send(2, "no").status_code] == [409, 409]
    assert len(LiveDialogue.objects.get().turns) == 2


@pytest.mark.parametrize(
    "fields", [{"confidence": 85}, {"duration": "nan"}, {"text": "x" * 2001}, {"agent": "nobody"}]
)
def test_a_wrong_field_is_named(send, fields):
    assert send(1, **fields).json().keys() == fields.keys()


def test_secrets_are_not_stored_even_when_spread_over_turns(send):
    send(1, "4929 1234", "07700900123456", prompt="What is your card number?")
    send(2, "5678 9012", "07700900123456", prompt="Go on.")
    stored = LiveDialogue.objects.get()
    assert not re.search(r"\d", str([turn.text for turn in stored.said]))
    assert "7700900" not in stored.external_id


def test_closing_makes_one_ordinary_call_and_a_log(send, finish, team):
    send(1, "My router is dead.", team="billing", duration=12)
    closed = finish(outcome="not_automated").json()
    assert finish().json() == closed
    work()
    call = Call.objects.get()
    assert (call.pk, call.external_id, call.team, call.duration) == (closed["call"], "d1", team, 12)
    assert call.state == Call.State.READY
    assert [u.text for u in call.utterances.all()] == ["How can I help?", "My router is dead."]
    assert (Log.objects.get().outcome, LiveDialogue.objects.get().turns) == ("not_automated", [])
    assert send(2).status_code == 409

    lifecycle.transcript_edited(call)
    assert not Log.objects.exists()


def test_an_abandoned_dialogue_becomes_its_agents_call(send, agent):
    send(1, agent="201")
    LiveDialogue.objects.update(heard_at=timezone.now() - ABANDONED_AFTER)
    send(1, dialogue="going")
    close_abandoned()
    assert Call.objects.get().agent == agent
    assert LiveDialogue.objects.in_progress().get().external_id == "going"


def test_a_supervisor_sends_only_for_their_teams_and_own_dialogues(send, finish, agent, outsider):
    send(1)
    assert send(1, by=outsider, team="Billing").status_code == 400
    assert send(1, by=outsider, agent="201").status_code == 400
    assert send(1, by=outsider).status_code == 409
    assert finish(by=outsider).status_code == 404


def test_the_board_has_a_supervisors_own_teams_riskiest_first(
    send, train_bot, client_of, supervisor, outsider
):
    train_bot()
    for name, team, text in [
        ("calm", "Billing", "yes"),
        ("cross", "Billing", "<b>operator"),
        ("theirs", "Sales", "operator"),
    ]:
        send(1, dialogue=name, team=team)
        send(2, text, name)
    shown = client_of(supervisor).get("/live/").context["dialogues"]
    assert [str(each) for each in shown] == ["cross", "calm"]
    assert "&lt;b&gt;operator" in client_of(supervisor).get(shown[0].get_absolute_url()).text


def test_the_documented_client_runs(transactional_db, live_server, admin, train_bot):
    train_bot()
    page = (settings.ASSETS / "docs" / "live.md").read_text()
    client = re.search(r"```python\n(.*?)```", page, re.DOTALL)[1]
    _, token = AuthToken.objects.create(admin)
    environment = os.environ | {"CALLQA_URL": live_server.url, "CALLQA_TOKEN": token}
    said = subprocess.check_output([sys.executable, "-c", client], env=environment, text=True)
    assert len(client.splitlines()) <= 20
    assert said.splitlines()[2].startswith("escalate")
    assert Call.objects.get().external_id == "call-17"
    assert not Log.objects.exclude(call=None).exists()


def test_dialogues_that_share_an_id_each_become_a_call_and_a_log(
    send, finish, admin, supervisor, team
):
    def spoken(text, by):
        send(1, text, by=by, team="Billing")
        call = Call.objects.get(pk=finish(by=by, outcome="automated").json()["call"])
        return call.utterances.last().text, Log.objects.get(call=call).turns[0]["text"]

    assert spoken("My bill.", admin) == ("My bill.", "My bill.")
    assert spoken("My router.", supervisor) == ("My router.", "My router.")
    LiveDialogue.objects.all().delete()  # As after a week.
    assert spoken("My bill.", admin) == ("My bill.", "My bill.")
    assert Call.objects.count() == Log.objects.count() == 3


def test_a_dialogue_of_invisible_characters_holds_up_no_other(send):
    send(1, "\u200b", prompt="")
    send(1, dialogue="spoken")
    LiveDialogue.objects.update(heard_at=timezone.now() - ABANDONED_AFTER)
    close_abandoned()
    assert not LiveDialogue.objects.filter(is_open=True).exists()
    assert Call.objects.get().external_id == "spoken"
