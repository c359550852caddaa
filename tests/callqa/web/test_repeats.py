"""A change that reaches the server twice is made once, unless it was undone in between."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from datetime import timedelta
from threading import Barrier, BrokenBarrierError

import pytest
from django.db import connection
from django.test import Client
from django.urls import get_resolver, reverse

from callqa.accounts.models import User
from callqa.assignments.assigning import save_assignment
from callqa.assignments.models import Assignment, centre_today
from callqa.calls.models import Source
from callqa.rubrics.versions import current_version
from callqa.web.repeats import MADE_ONCE, one_change_at_a_time
from callqa.web.seen import SeenMixin
from tests.factories import reviewed

IDA = {"name": "Ida Marsh", "is_agent": "on", "is_active": "on"}
ACTION = {"criterion": "greets", "title": "Greeted", "note": "Smile."}


def test_every_view_that_is_named_exists():
    for namespace, names in MADE_ONCE.items():
        assert names <= set(get_resolver().namespace_dict[namespace][1].reverse_dict)


def test_two_tabs_at_once_add_one_person(transactional_db, admin, client_of):
    cookies = client_of(admin).cookies

    def send(token):
        tab = Client()
        tab.cookies.update(cookies)
        reply = tab.post(reverse("accounts:new_person"), IDA | {"csrfmiddlewaretoken": token})
        connection.close()
        return reply.url

    with ThreadPoolExecutor() as tabs:
        assert list(tabs.map(send, "ab")) == [reverse("accounts:people")] * 2
    assert User.objects.filter(name="Ida Marsh").count() == 1


def test_a_change_does_not_wait_for_a_colleagues(admin, supervisor, client_of):
    with one_change_at_a_time(supervisor):
        client_of(admin).post(reverse("accounts:new_person"), IDA)
    assert User.objects.filter(name="Ida Marsh").exists()


def test_a_repeat_adds_one_criterion_and_leads_to_it(call, admin, client_of):
    client, series = client_of(admin), current_version().series
    url = reverse("editor:add", args=[series.pk, "criterion"])
    values = {"title": "Spoke softly"}
    first, second = (client.post(url, values, headers={"HX-Request": "true"}) for _ in range(2))
    assert first["HX-Redirect"] == second["HX-Redirect"]
    series.refresh_from_db()
    assert [each.title for each in series.working.criteria].count("Spoke softly") == 1
    assert "saved only once" in client.get(second["HX-Redirect"]).text


def test_a_deleted_action_can_be_recorded_again_and_a_colleague_repeats_nobody(
    agent, supervisor, colleague, client_of
):
    client, url = client_of(supervisor), reverse("coaching:record_action", args=[agent.pk])
    client.post(url, ACTION)
    client.post(url, ACTION)
    client.post(reverse("coaching:edit_action", args=[agent.coaching.get().pk]), {"delete": "yes"})
    client.post(url, ACTION)
    client_of(colleague).post(url, ACTION)
    assert [action.coach for action in agent.coaching.all()] == [colleague, supervisor]


def test_a_repeated_dispute_is_no_error_but_a_refused_one_is_tried_again(
    call, agent, supervisor, client_of
):
    def is_refused():
        values = {"key": "greets", "wanted": "yes", "reason": "I did."}
        return "Refused" in client.post(reverse("reviews:contest", args=[call.pk]), values)

    client = client_of(agent)
    assert is_refused()
    reviewed(call, supervisor, greets="no")
    assert [is_refused(), is_refused(), call.disputes.count()] == [False, False, 1]


# For each form: its view, the field that two people change, and what else it needs.
EDITS = {
    "PersonForm": ("accounts:person", "name", IDA),
    "TeamForm": ("accounts:team", "name", {}),
    "CentreForm": ("accounts:centre", "dispute_days", {"monthly_quota": 4}),
    "RetentionForm": ("erasure:retention", "call_days", {"confirmed": ""}),
    "BusinessModelForm": (
        "live:escalation",
        "automated",
        {"per_minute": 1, "partly_automated": 0, "scheme": "L1"},
    ),
    "SourceForm": (
        "intake:source_edit",
        "column_site",
        {"name": "A", "location": "s3://calls/", "minutes_between": 0, "time_zone": "UTC"},
    ),
    "AssignmentForm": ("assignments:edit", "count", {"schedule": "once"}),
}


def test_every_form_that_names_a_version_is_tried_below():
    assert get_resolver().url_patterns  # It imports them all.
    assert {form.__name__ for form in SeenMixin.__subclasses__()} == set(EDITS)


@pytest.mark.parametrize("form", EDITS)
def test_of_two_admins_who_save_at_once_one_is_told(
    transactional_db, admin, agent, client_of, monkeypatch, form
):
    other = User.objects.create(name="Una Bell", username="una", is_admin=True)
    User.objects.filter(is_admin=True).update(is_supervisor=True, supervises_all=True)
    (view, field, values), edited = EDITS[form], {"PersonForm": agent, "TeamForm": agent.team}
    if form == "SourceForm":
        edited[form] = Source.objects.create(**values)
    elif form == "AssignmentForm":
        other = User.objects.get(pk=admin.pk)  # Only its owner can change it.
        terms = {"count": 1, "due": centre_today() + timedelta(days=2)}
        edited[form] = save_assignment(Assignment(), other, reviewers=[other], **terms)
        values = values | terms | {"reviewers": other.pk}
    url = reverse(view, args=[edited[form].pk] if form in edited else [])
    browsers = [Client(), client_of(admin)]
    browsers[0].force_login(other)
    (seen,) = {browser.get(url).context["form"]["seen"].value() for browser in browsers}
    check, both = SeenMixin.full_clean, Barrier(2)

    def check_together(form):
        # Only without the lock can both get here before either has saved.
        with suppress(BrokenBarrierError):
            both.wait(0.3)
        check(form)

    def save(browser, value):
        reply = browser.post(url, values | {field: value, "seen": seen})
        connection.close()
        return "Someone has changed this" in reply.text

    monkeypatch.setattr(SeenMixin, "full_clean", check_together)
    with ThreadPoolExecutor() as admins:
        assert sorted(admins.map(save, browsers, "23")) == [False, True]
