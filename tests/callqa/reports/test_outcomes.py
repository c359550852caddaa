from datetime import timedelta

import pytest
from django.urls import reverse
from django.utils import timezone

from callqa.calls.keys import name_key, phone_key
from callqa.calls.models import Key
from callqa.outcomes.callers import note_caller
from callqa.outcomes.repeats import work_out_some
from callqa.outcomes.surveys import store_surveys, survey_of
from callqa.reviews.holds import hold
from callqa.reviews.models import Review
from callqa.rubrics.versions import current_version
from ml.outcomes.scales import FIVE, TEN, Kind, answer_of
from tests.callqa.reports.test_reports import drawings, figures
from tests.factories import GOOD_CALL, POOR_CALL, scored_call

SATISFIED, RESOLVED = "Satisfied (CSAT)", "Resolved at first contact"


def call_with(agent, days_ago, customer, transcript=GOOD_CALL, csat=None, nps=None):
    call = scored_call(agent, transcript, started_at=timezone.now() - timedelta(days=days_ago))
    Key.objects.create(call=call, digest=name_key(call.external_id))
    note_caller(call, phone_key(f"202 555 {customer:04}"))
    given = [(Kind.CSAT, csat, FIVE), (Kind.NPS, nps, TEN)]
    answers = [answer_of(*each) for each in given if each[1] is not None]
    store_surveys([survey_of(answer, None, call.external_id) for answer in answers])
    while work_out_some():
        pass
    return call


@pytest.fixture
def month(agent, teammate):
    """Dana's customer 1 calls again and gets Marcus. So does customer 3, but only this week."""
    return [
        call_with(agent, 20, 1, csat=2, nps=3),
        call_with(teammate, 18, 1, csat=5, nps=10),
        call_with(agent, 15, 2, csat=4, nps=8),
        call_with(agent, 2, 3),
        call_with(teammate, 1, 3),
    ]


def test_the_report_gives_each_agents_figures_without_the_last_week(client_of, supervisor, month):
    client = client_of(supervisor)
    _, by_agent, nps, *criteria = drawings(client, "outcomes")
    assert figures(by_agent) == {
        ("All calls", SATISFIED): (66.7, 2),
        ("All calls", RESOLVED): (50, 1),
        ("Dana Reyes", SATISFIED): (50, 1),
        ("Dana Reyes", RESOLVED): (50, 1),
        ("Marcus Bell", SATISFIED): (100, 1),
    }
    assert figures(nps)["Dana Reyes", "NPS"] == (-50, 2)
    assert [each.panel.is_empty for each in criteria] == [True] * 3
    table = client.get(reverse("reports:report", args=["outcomes"]), {"table": 1}).text
    assert "12.1 to 87.9" in table
    assert "Too few calls to tell" in table
    assert figures(drawings(client, "outcomes", by="team")[1])["Billing", RESOLVED] == (50, 1)


def test_other_teams_and_blind_scorers_see_no_outcome(client_of, supervisor, outsider, month):
    url = reverse("reports:report", args=["outcomes"])
    assert "Nothing is known about these calls yet" in client_of(outsider).get(url).text
    client, page = client_of(supervisor), month[0].get_absolute_url()
    assert "CSAT: 2 of 5" in client.get(page).text
    assert f'href="{month[1].get_absolute_url()}">called again' in client.get(page).text
    hold(month[0], supervisor)
    Review.objects.update(is_blind=True)
    assert "For the customer" not in client.get(page).text
    assert figures(drawings(client, "outcomes")[1])["Dana Reyes", SATISFIED] == (100, 1)
    assert len(client.get(reverse("api:survey-list")).json()["results"]) == 4


def test_an_agent_gets_no_link_to_a_colleagues_repeat(client_of, agent, month):
    page = client_of(agent).get(month[0].get_absolute_url()).text
    assert "called again within seven days" in page
    assert f'"{month[1].get_absolute_url()}"' not in page


def test_a_criterion_that_goes_with_low_scores_is_named(client_of, supervisor, agent, monkeypatch):
    call_with(agent, 4, 99, POOR_CALL, csat=1)
    for at in range(10):
        call_with(agent, 1, at, csat=1 if at < 1 else 5)
        call_with(agent, 1, 10 + at, POOR_CALL, csat=1 if at < 9 else 5)
    monkeypatch.setattr("callqa.reports.criteria_and_outcomes.MOST_CALLS", 21)
    client, greets = client_of(supervisor), current_version().rubric.criterion("greets").title
    found = drawings(client, "outcomes")[-1]
    assert figures(found)[greets, "Dissatisfied customers"] == (80, 9)
    assert found.panel.caption.startswith("Beyond chance: “")
    assert client.get(found.cells[0][0].link).context["found"].page.paginator.count == 9
