"""An id belongs to a person from a date, and every choice can be seen and undone."""

from datetime import timedelta
from importlib import import_module
from types import SimpleNamespace

import pytest
from django.apps import apps
from django.db import connection
from django.urls import reverse
from django.utils import timezone

from callqa.accounts.models import AuditEntry, User
from callqa.calls.models import Call
from callqa.intake.agents import agent_known_as
from callqa.intake.facts.updating import update_agent
from callqa.intake.models import AgentLabel
from tests.factories import GOOD_CALL, person, reviewed, scored_call, work


@pytest.fixture
def call_of(take):
    def call(label, days_ago=0):
        began = timezone.now() - timedelta(days=days_ago)
        file = take("a.txt", f"{GOOD_CALL} {began}", agent_label=label, started_at=began)
        work()
        return file.call

    return call


@pytest.fixture
def assign(admin, client_of):
    def post(label, agent):
        client_of(admin).post(reverse("intake:unknown_agents"), {"label": label, "agent": agent})
        work()

    return post


def agents_of(*calls):
    return [Call.objects.get(pk=call.pk).queue_entry.agent for call in calls]


def test_an_assigned_label_is_theirs_until_someone_is_given_it(call_of, assign, save_person, agent):
    first = call_of("305", days_ago=9)
    assign("305", agent.pk)
    second = call_of("305", days_ago=5)
    bo = save_person(name="Bo", phone_id="305")
    late, new = call_of("305", days_ago=2), call_of("305")
    assert agents_of(first, second, late, new) == [agent, agent, agent, bo]
    save_person(bo, id_since=timezone.localdate() - timedelta(days=3))
    assert agents_of(first, second, late, new) == [agent, agent, bo, bo]


def test_a_leavers_id_waits_for_their_successor(call_of, assign, save_person, agent):
    assigned = call_of("305", days_ago=9)
    assign("305", agent.pk)
    save_person(agent, is_active=False)
    old, between, unassigned = call_of("201", days_ago=2), call_of("201"), call_of("305")
    assert agents_of(assigned, old, between, unassigned) == [agent, agent, None, None]
    bo = save_person(name="Bo", phone_id="201")
    assign("305", bo.pk)
    assert agents_of(assigned, old, between, unassigned) == [agent, agent, bo, bo]


def test_someone_who_returns_has_their_id_again(call_of, save_person, agent):
    save_person(agent, is_active=False)
    save_person(agent, is_active=True)
    assert agents_of(call_of("201", days_ago=2), call_of("201")) == [agent, agent]


def test_calls_stay_with_an_agent_who_changes_id_or_name(call_of, save_person, agent):
    by_id, by_name = call_of("201", days_ago=2), call_of("Dana Reyes", days_ago=2)
    save_person(agent, name="Dana Cole", phone_id="205")
    bo = save_person(name="Bo", phone_id="201")
    late = call_of("Dana Reyes", days_ago=1)
    assert agents_of(by_id, by_name, late, call_of("201")) == [agent, agent, agent, bo]


def test_a_namesake_takes_no_call_and_new_ones_wait(call_of, agent, admin, client_of):
    earlier = call_of("Dana Reyes", days_ago=2)
    fields = {"name": "Dana Reyes", "is_agent": "on", "is_active": "on"}
    client_of(admin).post(reverse("accounts:new_person"), fields)
    update_agent(earlier)
    assert agents_of(earlier, call_of("Dana Reyes")) == [agent, None]


def test_an_upgrade_keeps_each_stored_calls_agent(call_of, agent, teammate, supervisor):
    moved_on, by_hand, by_label = (scored_call(agent, agent_label=n) for n in ("202", "201", "201"))
    by_hand.history.create(actor=supervisor, action="changed the agent from Bo to Dana Reyes")
    leaver = person("Old Hand", "agent", phone_id="400", is_active=False)
    AgentLabel.objects.create(label="305", agent=agent)
    bo = person("Bo", "agent", phone_id="305")
    migration = import_module("callqa.intake.migrations.0004_keep_agents")
    migration.fill(apps, SimpleNamespace(connection=connection))
    assert set(Call.objects.filter(agent_label="")) == {moved_on, by_hand}
    calls = [call_of(label, days_ago) for label in ("305", "400") for days_ago in (1, 0)]
    assert agents_of(by_label, *calls) == [agent, agent, bo, leaver, None]


def test_an_id_that_never_had_a_call_leaves_no_claim(call_of, save_person, agent):
    save_person(agent, phone_id="205")
    bo = save_person(name="Bo", phone_id="201")
    assert agents_of(call_of("201", days_ago=30)) == [bo]


def test_a_choice_is_listed_and_undone_but_a_review_keeps_its_agent(
    call_of, assign, agent, supervisor, admin, client_of
):
    calls = [call_of("305"), call_of("305"), scored_call(agent_label="305")]
    assign("305", agent.pk)
    reviewed(calls[0], supervisor)
    page = client_of(admin).get(reverse("intake:labels")).text
    assert "Undo the label 305 for Dana Reyes" in page
    client_of(admin).post(reverse("intake:undo_label", args=[AgentLabel.objects.get().pk]))
    work()
    assert agents_of(*calls) == [agent, None, None]
    assert list(Call.objects.visible_to(supervisor)) == [calls[0]]
    assert AuditEntry.objects.filter(subject="Undid the label 305 for Dana Reyes").exists()


def test_a_queues_number_can_be_marked_as_no_person(take, assign, admin, client_of, agent):
    take("cdr.csv", "Call id,Agent\na,800\n")
    call = take("a.txt", GOOD_CALL).call
    assign("800", "none")
    waiting = client_of(admin).get(reverse("intake:unknown_agents")).context["page"]
    assert (list(waiting), call.agent) == ([{"agent_label": "", "calls": 1}], None)


def test_calls_of_an_agent_without_a_team_are_listed_and_join_their_first(
    call_of, save_person, team, supervisor, outsider, admin, client_of
):
    bo = save_person(name="Bo", phone_id="305")
    call = call_of("305")
    listed = client_of(admin).get(reverse("intake:unknown_agents")).context["teamless"]
    assert list(listed) == [{"agent": bo.pk, "agent__name": "Bo", "calls": 1}]
    save_person(bo, team=team.pk)
    save_person(bo, team=outsider.supervised_teams.get().pk)
    assert client_of(supervisor).get(call.get_absolute_url()).status_code == 200
    assert Call.objects.get().queue_entry.team == team


def test_nobody_is_given_a_call_that_they_reviewed(call_of, save_person, supervisor):
    User.objects.filter(pk=supervisor.pk).update(supervises_all=True)
    supervisor.refresh_from_db()
    reviewed(call := call_of("305"), supervisor)
    save_person(supervisor, phone_id="305", is_agent=True, supervised_teams=[])
    assert agents_of(call) == [None]


def test_a_leavers_id_that_was_given_by_mistake_leaves_no_claim(call_of, save_person, agent):
    save_person(agent, is_active=False)
    bo = save_person(name="Bo", phone_id="201")
    began = timezone.now()
    save_person(bo, phone_id="210")
    cy = save_person(name="Cy", phone_id="201")
    assert agent_known_as("201", began) == cy
