from django.urls import reverse
from playwright.sync_api import expect

from callqa.accounts.models import Team
from callqa.calls.models import Call
from tests.factories import scored_call, work


def test_an_admin_assigns_a_label_and_undoes_it(page_of, admin, agent):
    scored_call(agent_label="305")
    page = page_of(admin)
    page.goto(reverse("intake:unknown_agents"))
    page.get_by_label("Who 305 is").select_option(label="Dana Reyes (201)")
    page.get_by_role("button", name="Assign").click()
    expect(page.get_by_text("Calls labelled 305 go to Dana Reyes.")).to_be_visible()
    page.goto(reverse("intake:labels"))
    work()
    assert Call.objects.get().agent == agent

    page.get_by_role("button", name="Undo the label 305 for Dana Reyes").click()
    expect(page.get_by_text("will be listed here")).to_be_visible()
    work()
    assert Call.objects.get().agent is None


def test_deleting_a_team_asks_first(page_of, admin, outsider):
    page = page_of(admin)
    page.goto(reverse("accounts:team", args=[Team.objects.get().pk]))
    page.get_by_role("button", name="Delete", exact=True).click()
    expect(page.get_by_text("Otto Berg will no longer supervise it.")).to_be_visible()
    page.get_by_role("button", name="Delete the team").click()
    expect(page.get_by_text("Deleted Sales.")).to_be_visible()
