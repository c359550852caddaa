from datetime import timedelta

from django.db.models import F
from django.test import Client
from django.urls import reverse
from knox.models import AuthToken

from callqa.accounts import audit
from callqa.accounts.links import password_path
from callqa.accounts.models import Action, AuditEntry
from callqa.calls.models import Call
from callqa.reviews.disputes import contest, decide
from callqa.reviews.reviewing import void_review
from callqa.rubrics.versions import current_version, publish
from tests.callqa.accounts.steps import code_of, sign_in
from tests.factories import PASSWORD, reviewed


def trail(action):
    entries = AuditEntry.objects.filter(action=action).order_by("pk")
    return [(entry.actor, entry.subject, entry.call) for entry in entries]


def test_listening_is_recorded_once_a_sitting_through_page_and_api(call, supervisor, client_of):
    Call.objects.update(has_audio=True, recording_state="stored")
    client = client_of(supervisor)
    page, api = reverse("calls:audio", args=[call.pk]), f"/api/v1/calls/{call.pk}/audio/"
    client.get(page)
    client.get(api)
    assert trail(Action.LISTENED) == [(supervisor, "The recording", call.pk)]

    AuditEntry.objects.update(at=F("at") - timedelta(hours=1))
    client.get(api)
    assert len(trail(Action.LISTENED)) == 2


def test_each_change_of_a_score_is_recorded_with_its_figures(call, agent, supervisor, colleague):
    reviewed(call, supervisor, agent_name="no")
    decide(contest(call, agent, "agent_name", "yes", "I said it."), colleague, "yes", "So you did.")
    void_review(call, colleague, "The wrong call.")
    assert trail(Action.SCORE) == [
        (supervisor, "Submitted a review of 96", call.pk),
        (colleague, "Upheld a dispute. The score was 96 and became 100.", call.pk),
        (colleague, "Withdrew Sam Okafor's review of 100", call.pk),
    ]


def test_publishing_is_recorded(admin):
    publish(current_version().text.replace("Gave their name", "Said their name"), admin)
    assert trail(Action.RUBRIC) == [(admin, "Published Customer support, version 2", None)]


def test_a_change_of_role_is_recorded_and_a_change_of_name_is_not(admin, agent, team, client_of):
    address = reverse("accounts:person", args=[agent.pk])
    form = {"name": "Dana R", "username": agent.username, "is_agent": "on", "is_active": "on"}
    client_of(admin).post(address, form)
    assert trail(Action.ACCESS) == []

    client_of(admin).post(address, form | {"is_supervisor": "on", "supervised_teams": team.pk})
    name = f"signing in as {agent.username}"
    change = f"Dana R: from agent, {name} to supervisor of Billing, agent, {name}"
    assert trail(Action.ACCESS) == [(admin, change, None)]


def test_signing_in_is_recorded(agent, client):
    client.post(reverse("accounts:sign_in"), {"login": agent.username, "password": PASSWORD})
    assert trail(Action.SIGNED_IN) == [(agent, "From 127.0.0.1", None)]


def test_the_page_filters_and_leads_to_every_older_entry(admin, agent, client_of):
    for number in range(1, 151):
        audit.record(agent, Action.LISTENED, "The recording", number)
    audit.record(admin, Action.SETTINGS, "Language: de")
    AuditEntry.objects.update(at=AuditEntry.objects.first().at)

    def calls(**query):
        page = client_of(admin).get(reverse("accounts:audit"), query).context
        return [entry.call for entry in page["entries"]], page.get("last")

    first, last = calls(person="dana")
    rest, end = calls(person="dana", after=last.pk)
    assert (first + rest, end) == (list(range(150, 0, -1)), None)
    assert calls(call=7)[0] == [7]
    assert calls(action="settings")[0] == [None]
    assert calls(until="2020-01-01")[0] == []


def test_an_export_is_recorded_and_keeps_formulas_as_text(admin, client_of):
    audit.record(admin, Action.ACCESS, "=1+1: made an API token")
    reply = client_of(admin).get(reverse("accounts:export_audit"))
    assert "'=1+1: made an API token" in b"".join(reply.streaming_content).decode()
    [(actor, subject, _)] = trail(Action.EXPORTED)
    assert (actor, subject[:11]) == (admin, "audit-trail")


def test_reading_through_the_api_is_recorded_once_a_sitting(call, supervisor, client_of):
    for path in ("calls", f"calls/{call.pk}/transcript", "reviews") * 2:
        client_of(supervisor).get(f"/api/v1/{path}/")
    assert trail(Action.EXPORTED) == [
        (supervisor, f"{what}, through the API", None)
        for what in ("Calls", "Transcripts", "Reviews")
    ]


def test_each_change_to_how_someone_gets_in_is_recorded(agent, client):
    first, second = (dict.fromkeys(["password1", "password2"], f"{n} odd words") for n in (1, 2))
    client.post(client.get(password_path(agent)).url, first)
    client.post(reverse("accounts:password"), second | {"oldpassword": first["password1"]})
    client.post(reverse("api:tokens"))
    client.post(reverse("api:revoke", args=[AuthToken.objects.get().token_key]))
    sign_in(agent.username, second["password1"], fresh := Client())
    key = fresh.get(reverse("mfa_activate_totp")).context["form"].secret
    fresh.post(reverse("mfa_activate_totp"), {"code": code_of(key)})
    fresh.post(reverse("mfa_deactivate_totp"))
    assert [subject.removeprefix("Dana Reyes: ") for _, subject, _ in trail(Action.ACCESS)] == [
        "password chosen through a link, from 127.0.0.1",
        "password changed, from 127.0.0.1",
        "made an API token",
        "revoked an API token",
        "two-step sign-in turned on",
        "two-step sign-in turned off",
    ]
