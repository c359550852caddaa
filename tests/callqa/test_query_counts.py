"""Every list runs as many queries for 50 rows as for 3."""

from itertools import count
from types import SimpleNamespace

import pytest
from django.db import connection
from django.test import Client
from django.test.utils import CaptureQueriesContext
from django.urls import reverse
from django.utils import timezone
from knox.models import AuthToken

from callqa.accounts.models import Team
from callqa.assignments.assigning import save_assignment
from callqa.assignments.models import Assignment, centre_today
from callqa.calibration.rounds import start_round
from callqa.calls.models import Source
from callqa.fields.filters import CallFilter
from callqa.intake.models import Import
from callqa.learning.gate import is_held_out
from callqa.notices.models import Webhook
from callqa.reports.catalogue import REPORTS
from callqa.reviews.disputes import contest
from callqa.reviews.queue_entries import refresh_entry
from callqa.tags.labelling import label_utterance
from callqa.tags.models import Label
from tests.factories import GOOD_CALL, person, scored_call
from tests.reader import HINT, MANAGER

LISTS = {
    "admin": [
        *("accounts:people", "accounts:teams", "intake:upload", "intake:sources"),
        *("tags:tags", "tags:conflicts", "api:tokens", "notices:webhooks", "api:label-list"),
        "api:submission-list",
    ],
    "supervisor": [
        *("reviews:queue?show=all", "reviews:disputes", "coaching:agents", "calibration:rounds"),
        *("notices:inbox", "api:call-list", "api:review-list", "api:dispute-list"),
        *("reviews:queue", "reviews:queue?show=alerts", "api:call-list?alert=complaint"),
        *("assignments:list", "digests:week"),
        *("api:score-list", "reports:search", "reports:search?q=refund"),
        *(f"reports:report/{name}?table=1" for name in REPORTS),
        *("reports:export_search/csv", "reports:export_queue/xlsx?show=all"),
    ],
    "agent": ["reviews:mine", "reviews:mine?show=all", "reports:search?q=refund"],
}


def add_a_row_to_every_list(world, number):
    team = Team.objects.create(name=f"Team {number}")
    world.supervisor.supervised_teams.add(team)
    newcomer = person(f"Agent {number}", "agent", team=team)
    alerts = f"\nCustomer: {HINT}\nCustomer: {MANAGER}" if number % 3 == 0 and number < 30 else ""
    call = scored_call(world.agent if number % 2 else newcomer, GOOD_CALL + alerts)
    start_round(world.supervisor, "Round", [world.outsider], world.colleague, [call])
    world.supervisor.saved_filters.create(name=f"Filter {number}", query="q=refund")
    world.colleague.saved_filters.create(name=f"Shared {number}", query="q=bill", is_shared=True)
    terms = {"count": 2, "due": centre_today(), "details": CallFilter.parse({"mood": "negative"})}
    save_assignment(
        Assignment(), world.colleague, reviewers=[world.supervisor], teams=[team], **terms
    )

    # Stored directly, since filling in fifty forms would take several times as long.
    prefill = call.prefills.get()
    review = call.reviews.create(
        reviewer=world.colleague,
        prefill=prefill,
        state="submitted",
        score=prefill.score,
        submitted_at=timezone.now(),
    )
    review.answers.create(criterion="greets", value="no")
    refresh_entry(call)
    contest(call, call.agent, "greets", "yes", "I did.")

    line = call.utterances.get(position=1)
    label_utterance(line, world.annotator, {}, ["hold"], Label.Origin.WORKBENCH)
    label_utterance(line, world.colleague, {"hold": None}, [], Label.Origin.REVIEW)
    source = Source.objects.create(name=f"Source {number}", location="/srv/calls")
    batch = Import.objects.create(title="Upload", started_by=world.admin, source=source)
    batch.files.create(name="a.wav", outcome="imported", call=call)
    Webhook.objects.create(url="http://127.0.0.1/", call_scored=False).deliveries.create(body={})
    AuthToken.objects.create(world.admin)


def query_counts(world):
    counts = {}
    for role, lists in LISTS.items():
        client = Client()
        client.force_login(getattr(world, role))
        for each in lists:
            page, _, filters = each.partition("?")
            name, *arguments = page.split("/")
            with CaptureQueriesContext(connection) as queries:
                reply = client.get(f"{reverse(name, args=arguments)}?{filters}")
                reply.getvalue()
            assert reply.status_code == 200, each
            counts[role, each] = len(queries)
    return counts


@pytest.fixture
def world(agent, supervisor, colleague, outsider, admin, annotator):
    return SimpleNamespace(**locals())


def test_no_list_runs_a_query_for_each_row(world):
    # The Tags page reads forms only once it has a label in a held-out call.
    held_out = scored_call(world.agent, pk=next(filter(is_held_out, count(10**6))))
    label_utterance(held_out.utterances.first(), world.annotator, {}, [], Label.Origin.WORKBENCH)
    for number in range(3):
        add_a_row_to_every_list(world, number)
    query_counts(world)  # The first reading of a sitting is written to the audit trail.
    few = query_counts(world)
    for number in range(3, 50):
        add_a_row_to_every_list(world, number)
    assert query_counts(world) == few
