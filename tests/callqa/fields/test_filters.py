import csv
import io

import numpy as np
import pytest
from django.urls import reverse

from callqa.accounts.models import Centre
from callqa.calls.models import Call
from callqa.fields.details import details_of
from callqa.fields.dimensions import LATE
from callqa.fields.filters import CallFilter
from callqa.outcomes.models import CustomerOutcome
from callqa.refusal import Refusal
from callqa.reports.catalogue import REPORTS
from callqa.reviews.dealing import deal_list
from callqa.reviews.disputes import contest
from callqa.reviews.holds import hold
from callqa.reviews.models import Alert, QueueEntry, Review
from callqa.reviews.queue import Queue
from tests.callqa.reviews.drawing import give_chance
from tests.factories import POOR_CALL, reviewed, scored_call


@pytest.fixture
def calls(queue_field, agent, teammate, find):
    """One about a refund that ended badly, one about a move, and one of which little is known."""
    refund = scored_call(agent, POOR_CALL, direction="inbound", fields={"Queue": "=Billing"})
    move = scored_call(teammate, direction="outbound", fields={"Queue": "None"})
    plain = scored_call(agent, fields={"Queue": "NULL"})
    for call, seconds in ((refund, 60), (move, 59.9), (plain, None)):
        Call.objects.filter(pk=call.pk).update(duration=seconds)
    Alert.objects.all().delete()
    for key in ("complaint", "vulnerable"):
        Alert.objects.create(call=refund, key=key, title=key, lines=[])
    CustomerOutcome.objects.update_or_create(
        call=refund, defaults={"satisfaction": 0, "recommendation": 3, "was_repeated": True}
    )
    find(refund, "Refund", "negative")
    find(move, "Moving home", "positive")
    find(plain, mood="neutral")
    return refund, move, plain


def exported(client, name, filters):
    file = client.get(reverse(name, args=["csv"]), filters).getvalue().decode("utf-8-sig")
    return list(csv.DictReader(io.StringIO(file)))


def listed_everywhere(client, filters):
    """The ids that the queue, search, both exports and the API agree on."""
    queue = client.get(reverse("reviews:queue"), {"show": "all", **filters}).context["rows"]
    search = client.get(reverse("reports:search"), filters).context["found"].results
    api = client.get(reverse("api:call-list"), filters).json()["results"]
    names = {row.external_id for row in queue}
    assert {result.fact.queue_entry.external_id for result in search} == names
    assert {call["external_id"] for call in api} == names
    for name in ("reports:export_search", "reports:export_queue"):
        assert {row["Call"] for row in exported(client, name, {"show": "all", **filters})} == names
    return {row.pk for row in queue}


def test_a_filter_means_the_same_everywhere(calls, supervisor, client_of):
    refund, move, plain = calls
    client, details = client_of(supervisor), details_of([call.pk for call in calls])
    for name, value, expected in [
        ("field_queue", "=billing", [refund]),
        ("field_queue", "None", [move]),
        ("field_queue", "-", [plain]),
        ("direction", "outbound", [move]),
        ("length", "60-180", [refund]),
        ("length", "-60", [move]),
        ("length", "none", [plain]),
        ("reason", "moving HOME", [move]),
        ("mood", "negative", [refund]),
        ("alert", "vulnerable", [refund]),
        ("alert", "none", [move, plain]),
        ("survey", "detractor", [refund]),
    ]:
        ids = {call.pk for call in expected}
        assert listed_everywhere(client, {name: value}) == ids, (name, value)
        # Rubrics are chosen before a call has a row to filter.
        ((dimension, cleaned),) = CallFilter.parse({name: value}).chosen
        if name not in LATE:
            assert {pk for pk in details if dimension.holds(cleaned, details[pk])} == ids


def test_an_export_holds_what_calls_are_filtered_by(calls, agent, supervisor, client_of):
    (row,) = exported(client_of(supervisor), "reports:export_search", {"mood": "negative"})
    assert (row["Reason"], row["Queue"], row["Called again"]) == ("Refund", "'=Billing", "yes")
    assert row["Alerts"] == "Asks to complain or for a manager; Is vulnerable"
    (own,) = exported(client_of(agent), "reports:export_search", {"mood": "negative"})
    assert own["Alerts"] == ""


def test_an_agent_cannot_find_their_alerts_by_filtering(calls, agent, client_of):
    client = client_of(agent)
    for value in ("any", "none"):
        page = client.get(reverse("reports:search"), {"alert": value})
        assert page.context["found"].results == []
        assert client.get(reverse("api:call-list"), {"alert": value}).json()["results"] == []
    assert "Any alert" not in page.text


def test_a_wrong_filter_is_named(supervisor, client_of):
    client = client_of(supervisor)
    wrong = {"length": "90-30", "reason": "9" * 30, "mood": "cross", "field_gone": "x"}
    for name, value in wrong.items():
        with pytest.raises(Refusal):
            CallFilter.parse({name: value})
        reply = client.get(reverse("api:review-list"), {name: value})
        assert (reply.status_code, name in reply.text) == (400, True)
        export = client.get(reverse("reports:export_queue", args=["csv"]), {name: value})
        assert export["Refused"]


def test_every_report_can_be_grouped_and_its_figures_open_their_calls(calls, supervisor, client_of):
    refund, move, _ = calls
    reviewed(move, supervisor)
    contest(refund, refund.agent, "greets", "yes", "I did.")
    client = client_of(supervisor)

    def last_panel(name, **query):
        page = client.get(reverse("reports:report", args=[name]), {"table": 1, **query})
        drawing = [each for each in page.context["drawings"] if " by " in each.panel.title][-1]
        for cells in drawing.cells:
            for cell in [cell for cell in cells if cell.link][:1]:
                found = client.get(cell.link).context["found"]
                assert found.page.paginator.count == cell.figure.calls, cell.link
        return [row.label for row in drawing.panel.rows]

    for name in REPORTS:
        assert "=Billing" in last_panel(name, by="field_queue"), name
    assert last_panel("scores", by="length") == ["Under 1 min", "1 to 3 min", "Length not known"]
    assert last_panel("scores", by="length", length="30-90") == ["30 to 90 s"]
    assert last_panel("scores", by="reason") == ["Refund", "Moving home", "No reason found"]
    assert last_panel("criteria", by="alert")[::2] == ["Is vulnerable", "Without an alert"]


def test_no_filter_tells_what_the_machine_found_in_a_blind_call(calls, supervisor, client_of):
    Review.objects.filter(pk=hold(calls[0], supervisor).pk).update(is_blind=True)
    client = client_of(supervisor)
    for filters in ({"mood": "negative"}, {"reason": "Refund"}, {"alert": "any"}):
        assert listed_everywhere(client, filters) == set()
    assert calls[0].pk not in listed_everywhere(client, {"alert": "none"})
    by_mood = client.get(reverse("reports:reports"), {"by": "mood"}).context["drawings"][-1]
    assert [row.label for row in by_mood.panel.rows] == ["Ended neutral", "Ended positive"]


def test_a_dealt_list_follows_the_filter_but_its_blind_calls_do_not(calls, supervisor):
    refund, move, _ = calls
    Centre.objects.update_or_create(pk=1, defaults={"monthly_quota": 0})
    QueueEntry.objects.filter(pk=move.pk).update(drawn="random")
    give_chance(0.5, move)
    angry = Queue(supervisor, details=CallFilter.parse({"mood": "negative"}))
    dealt = deal_list(angry, 60, np.random.default_rng(0))
    assert {review.call_id: review.is_blind for review in dealt} == {
        refund.pk: False,
        move.pk: True,
    }
