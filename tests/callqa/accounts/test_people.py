import pytest
from django.urls import reverse

from callqa.accounts.links import password_path
from callqa.accounts.models import AuditEntry, Team, User
from callqa.accounts.setup import first_admin_path
from callqa.calls.models import Call
from tests.factories import PASSWORD, person, scored_call

FOUNDER = {"name": "Ada", "username": "Ada@Example.org"} | dict.fromkeys(
    ["password1", "password2"], PASSWORD
)


def test_the_first_admin_link_works_once(db, client):
    link = first_admin_path()
    assert client.post(link, FOUNDER, follow=True).resolver_match.view_name == "reviews:queue"
    assert User.objects.get(username="ada@example.org").roles == ["supervisor", "admin"]
    assert first_admin_path() is None
    assert client.post(link, FOUNDER | {"username": "eve"}).status_code == 404


def test_an_empty_installation_says_how_to_get_in_without_giving_the_link_away(db, client):
    page = client.get("/", follow=True).text
    assert "There is no admin yet" in page
    assert first_admin_path() not in page
    client.post(first_admin_path(), FOUNDER)
    client.logout()
    assert "There is no admin yet" not in client.get("/", follow=True).text


def test_a_sign_in_name_ignores_letter_case(agent, client):
    assert client.login(username="Dana.REYES", password=PASSWORD)


def test_an_agent_without_a_login_gets_one_by_invitation(admin, team, client_of):
    client = client_of(admin)
    fields = {"name": "Priya", "team": team.pk, "is_agent": "on", "is_active": "on"}
    client.post(reverse("accounts:new_person"), fields)
    client.post(reverse("accounts:new_person"), fields | {"name": "Tom"})
    priya = User.objects.get(name="Priya")
    call = scored_call(priya)
    assert not client.login(username="", password="")

    client_of(admin).post(reverse("accounts:person", args=[priya.pk]), fields | {"username": "p"})
    priya.refresh_from_db()
    link = password_path(priya)
    client.logout()
    passwords = dict.fromkeys(["password1", "password2"], PASSWORD)
    client.post(client.get(link).url, passwords)
    assert client.get(call.get_absolute_url()).status_code == 200
    assert "has been used" in client.get(link).text


@pytest.mark.parametrize("lost", ["is_admin", "is_active", "username"])
def test_the_last_admin_cannot_be_locked_out(admin, client_of, lost):
    fields = {"name": "Ada", "username": "ada", "is_admin": "on", "is_active": "on"}
    del fields[lost]
    reply = client_of(admin).post(reverse("accounts:person", args=[admin.pk]), fields)
    assert "only admin" in reply.text


def test_a_team_with_people_is_not_deleted(admin, agent, client_of):
    url = reverse("accounts:delete_team", args=[agent.team_id])
    assert "can only be renamed" in client_of(admin).post(url, follow=True).text
    assert Team.objects.filter(pk=agent.team_id).exists()


def test_deleting_a_team_names_its_supervisors_first_and_is_audited(admin, outsider, client_of):
    sales = outsider.supervised_teams.get()
    page = client_of(admin).get(reverse("accounts:team", args=[sales.pk])).text
    assert "Otto Berg will no longer supervise it." in page
    client_of(admin).post(reverse("accounts:delete_team", args=[sales.pk]))
    deleted, lost = AuditEntry.objects.filter(action="access", actor=admin).order_by("pk")
    assert deleted.subject == "Deleted the team Sales"
    assert "to supervisor of no team" in lost.subject


def test_a_leaver_keeps_an_id_that_a_successor_has_but_cannot_return_with_it(
    admin, agent, client_of
):
    leaver = person("Old Hand", "agent", phone_id="201", is_active=False)
    url, fields = reverse("accounts:person", args=[leaver.pk]), {"name": "Old", "phone_id": "201"}
    assert client_of(admin).post(url, fields).status_code == 302
    reply = client_of(admin).post(url, fields | {"is_active": "on"})
    assert "Dana Reyes already has this id." in reply.text


def test_supervisors_see_one_team_several_or_all(call, supervisor, outsider):
    sales = outsider.supervised_teams.get()
    sold, unassigned = scored_call(person("Sal", "agent", team=sales)), scored_call()
    both = person("Both", "supervisor", supervises=[call.team, sales])
    head = person("Head", "supervisor", supervises_all=True)
    assert set(Call.objects.visible_to(supervisor)) == {call}
    assert set(Call.objects.visible_to(both)) == {call, sold}
    assert set(Call.objects.visible_to(head)) == {call, sold, unassigned}


def test_nobody_reviews_their_own_call(team, call, client_of):
    lead = person("Lead", "supervisor", "agent", team=team, supervises_all=True)
    own = scored_call(lead)
    assert set(Call.objects.visible_to(lead)) == {call, own}
    assert set(Call.objects.reviewable_by(lead)) == {call}
    assert client_of(lead).post(reverse("reviews:hold", args=[own.pk])).status_code == 404


def test_a_call_stays_with_its_team_when_the_agent_moves(call, supervisor, outsider):
    User.objects.filter(pk=call.agent_id).update(team=outsider.supervised_teams.get())
    assert list(Call.objects.visible_to(supervisor)) == [call]
    assert not Call.objects.visible_to(outsider)
