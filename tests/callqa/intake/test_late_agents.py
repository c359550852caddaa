"""Calls that are scored before anyone knows whose they are."""

from django.urls import reverse

from callqa.accounts.models import User
from callqa.calls.models import Call
from callqa.reviews.corrections import change_agent
from tests.factories import SWEARING_CALL, person, scored_call, work


def notices_of(someone):
    return [notice.text for notice in someone.notices.all()]


def test_a_late_record_tells_the_team_of_a_suspected_auto_fail(take, agent, supervisor, admin):
    head = person("Head Of Quality", "supervisor", supervises_all=True)
    take("late.txt", SWEARING_CALL, by=admin)
    work()
    assert notices_of(supervisor) == []
    take("records.csv", f"Call id,Agent\nlate,{agent.name}\n", by=admin)
    work()
    assert notices_of(supervisor) == ["Suspected auto-fail in Dana Reyes's call late"]
    assert len(notices_of(head)) == 1


def test_a_new_person_gets_their_waiting_calls_at_once(admin, team, supervisor, client_of):
    scored_call(None, SWEARING_CALL, agent_label="204", external_id="late")
    fields = {"name": "Luis", "phone_id": "204", "team": team.pk}
    ticked = {"is_agent": "on", "is_active": "on"}
    client_of(admin).post(reverse("accounts:new_person"), fields | ticked)
    work()
    assert Call.objects.get().agent == User.objects.get(name="Luis")
    assert notices_of(supervisor) == ["Suspected auto-fail in Luis's call late"]


def test_a_change_of_agent_within_the_team_is_no_news(agent, teammate, supervisor):
    change_agent(scored_call(agent, SWEARING_CALL), teammate, supervisor)
    assert len(notices_of(supervisor)) == 1
