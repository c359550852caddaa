import csv
import io
from datetime import UTC, date, datetime, timedelta

import pytest
from django.urls import reverse
from django.utils import timezone
from plotly.graph_objects import Figure

from callqa.outcomes.models import CustomerOutcome
from callqa.reports.catalogue import REPORTS
from callqa.reports.models import Fact
from callqa.reports.periods import periods_of
from callqa.reviews.disputes import contest, decide
from callqa.reviews.queue_entries import refresh_entry
from callqa.rubrics.models import RubricVersion, Series
from callqa.rubrics.versions import current_version, publish
from callqa.trained.models import ModelKind, ModelVersion
from tests.factories import POOR_CALL, reviewed, scored_call


def drawings(client, name, **filters):
    return client.get(reverse("reports:report", args=[name]), filters).context["drawings"]


def figures(drawing):
    return {(r.label, c.label): (f.value, f.calls) for r, c, f in drawing.panel.cells()}


@pytest.fixture
def week(agent, teammate, supervisor, colleague):
    """Dana's good call was marked down, disputed and restored. Marcus's is still disputed."""
    good = scored_call(agent, site="Leeds")
    poor = scored_call(teammate, POOR_CALL, started_at=timezone.now() - timedelta(days=2))
    scored_call(None, POOR_CALL, team=agent.team)
    scored_call(agent, "Agent: Hello?")
    CustomerOutcome.objects.create(call=good, satisfaction=100, recommendation=9)
    reviewed(good, supervisor, greets="no", farewell="no")
    decide(contest(good, agent, "greets", "yes", "I did."), colleague, "yes", "She did.")
    contest(poor, teammate, "greets", "yes", "I said yeah.")


def test_every_figure_opens_its_calls_and_equals_its_table_and_export(client_of, supervisor, week):
    client = client_of(supervisor)
    for name in REPORTS:
        drawn = drawings(client, name)
        cells = [cell for each in drawn for row in each.cells for cell in row if cell.figure]
        export = client.get(reverse("reports:export_report", args=[name, "csv"]))
        rows = csv.DictReader(io.StringIO(export.getvalue().decode("utf-8-sig")))
        assert [(float(row["Value"]), int(row["Calls"])) for row in rows] == [
            (cell.figure.value, cell.figure.calls) for cell in cells
        ]
        links = {cell.link: cell.figure.calls for cell in cells if cell.figure.calls}
        table = client.get(reverse("reports:report", args=[name]), {"table": 1}).text
        assert links
        # Plotly raises for any setting that it does not know.
        assert all(Figure(each.chart().figure).data for each in drawn if not each.panel.is_empty)
        for link, calls in list(links.items())[:: 1 + len(links) // 10]:
            assert client.get(link).context["found"].page.paginator.count == calls, link
            assert link.replace("&", "&amp;") in table


def test_answers_follow_the_review_and_its_disputes(client_of, supervisor, week):
    rubric, client = current_version().rubric, client_of(supervisor)
    greets, farewell = rubric.criterion("greets").title, rubric.criterion("farewell").title
    most_failed, by_agent = map(figures, drawings(client, "criteria"))
    assert most_failed[greets, "Failed"] == (66.7, 2)
    assert by_agent["Dana Reyes", greets] == (0, 0)
    assert by_agent["Dana Reyes", farewell] == (100, 1)
    assert by_agent["Unknown agent", greets] == (100, 1)
    assert figures(drawings(client, "disputes")[1]) == {
        (greets, "Open"): (1, 1),
        (greets, "Upheld"): (1, 1),
    }
    assert figures(drawings(client, "coverage")[1])["Dana Reyes", "Reviewed"] == (100, 1)


def test_two_rubrics_keep_their_criteria_apart(client_of, supervisor, admin, call):
    main = current_version()
    text = main.text.replace(main.rubric.title, "Sales", 1)
    poor = scored_call(call.agent, POOR_CALL)
    poor.prefills.update(version=publish(text, admin, Series.objects.create()))
    refresh_entry(poor)
    greets = main.rubric.criterion("greets").title
    most_failed = figures(drawings(client_of(supervisor), "criteria")[0])
    assert most_failed[greets, "Failed"] == (0, 0)
    assert most_failed[f"{greets} (Sales)", "Failed"] == (100, 1)


def test_days_follow_the_viewers_zone(client_of, supervisor, agent):
    for minute in (29, 30):
        scored_call(agent, started_at=datetime(2026, 3, 1, 18, minute, tzinfo=UTC))
    client = client_of(supervisor)
    for zone, days in {
        "Asia/Kolkata": {"1 Mar": 1, "2 Mar": 1},
        "Asia/Kathmandu": {"2 Mar": 2},
        "America/St_Johns": {"1 Mar": 2},
    }.items():
        client.cookies["time_zone"] = zone
        trend = figures(drawings(client, "scores", until="2026-03-10")[0])
        assert {day: calls for (day, _), (_, calls) in trend.items()} == days


def test_longer_reports_go_by_week_and_by_month():
    weeks = periods_of(date(2026, 12, 2), date(2027, 2, 1))
    assert [weeks[at].label for at in (0, 4, -1)] == ["2 Dec – 6 Dec", "28 Dec – 3 Jan", "1 Feb"]
    assert len(periods_of(date(2026, 1, 15), date(2027, 1, 14))) == 13


def test_a_score_is_in_the_band_in_which_it_is_shown(client_of, supervisor, call):
    client = client_of(supervisor)
    for score, band in {79.49: "70–79", 79.5: "80–89", 100: "90–100", 0: "0–9"}.items():
        Fact.objects.update(automatic_score=score)
        drawing = drawings(client, "scores")[1]
        assert figures(drawing)[band, "Automatic"] == (100, 1)
        (link,) = [cell.link for row in drawing.cells for cell in row if cell.link]
        assert client.get(link).context["found"].page.paginator.count == 1


def test_new_rubrics_and_models_are_marked(client_of, supervisor, call):
    RubricVersion.objects.create(number=2, text=current_version().text)
    ModelVersion.objects.create(kind=ModelKind.RANKER, number=1)
    ModelVersion.objects.create(kind=ModelKind.BOT_WARNING, number=1)
    trend = drawings(client_of(supervisor), "scores")[0]
    assert trend.panel.changes == {29: ["Rubric 2", "Ranker 1"]}
    assert trend.chart().figure["layout"]["shapes"][0]["x0"] == 29


def test_an_admin_gets_totals_by_team_and_no_links(client_of, admin, call):
    by_team = drawings(client_of(admin), "criteria", agent=call.agent_id + 1)[1]
    assert [row.label for row in by_team.panel.rows] == ["Billing"]
    assert not any(cell.link for row in by_team.cells for cell in row)


def test_calls_stay_with_the_team_that_an_agent_left(client_of, supervisor, outsider, call):
    call.agent.team = outsider.supervised_teams.get()
    call.agent.save()
    assert not drawings(client_of(supervisor), "scores", agent=call.agent_id)[0].panel.is_empty
    assert drawings(client_of(outsider), "scores", agent=call.agent_id)[0].panel.is_empty


def test_a_wrong_filter_is_named_and_nothing_is_shown(client_of, supervisor):
    for filters, message in [
        ({"since": "2020-01-01"}, "A report covers a year at most."),
        ({"since": "2026-02-01", "until": "2026-01-01"}, "The last day is before the first."),
        ({"until": "soon"}, "Enter a valid date."),
    ]:
        page = client_of(supervisor).get(reverse("reports:reports"), filters)
        assert message in page.text
        assert "drawings" not in page.context
