from datetime import UTC, date, datetime, timedelta

import numpy as np
import pytest
from django.urls import reverse
from django.utils import timezone

from callqa.accounts.models import Centre
from callqa.assignments.assigning import follow_up, save_assignment
from callqa.assignments.models import Assignment, Share, centre_today
from callqa.assignments.shares import deal_share
from callqa.erasure.erasing import erase_calls
from callqa.fields.filters import CallFilter
from callqa.fields.scopes import replace_value
from callqa.refusal import Refusal
from callqa.reviews.holds import hand_over
from callqa.reviews.models import QueueEntry
from callqa.reviews.reviewing import save_answer, void_review
from tests.callqa.reviews.drawing import give_chance, stored_chances
from tests.factories import person, reviewed, scored_call

FRIDAY = date(2027, 1, 8)


@pytest.fixture
def travel(monkeypatch):
    def to(day, hour=12):
        now = datetime(day.year, day.month, day.day, hour, tzinfo=UTC)
        monkeypatch.setattr(timezone, "now", lambda: now)

    to(date(2027, 1, 4))
    return to


def assign(owner, reviewer, count=2, **terms):
    terms = {"due": centre_today()} | terms
    return save_assignment(Assignment(), owner, reviewers=[reviewer], count=count, **terms)


def share_of(assignment):
    return assignment.shares.with_progress().last()


def deal(assignment, seed=0):
    return deal_share(share_of(assignment), 60, np.random.default_rng(seed))


def notices(user):
    return [notice.text for notice in user.notices.order_by("pk")]


def test_a_manager_assigns_and_the_reviewer_is_dealt_just_their_share(
    client_of, supervisor, colleague, agent, team
):
    for _ in range(3):
        scored_call(agent)
    terms = {"count": 2, "due": centre_today(), "schedule": "once", "teams": team.pk}
    client_of(supervisor).post(reverse("assignments:new"), terms | {"reviewers": colleague.pk})
    assert notices(colleague)[0].startswith("Sam Okafor asks you to review 2 calls by")

    client = client_of(colleague)
    assert "0 of 2" in client.get(reverse("reviews:queue")).text
    dealing = reverse("assignments:deal", args=[colleague.shares.get().pk])
    reply = client.post(dealing, {"minutes": 60})
    first, second = colleague.reviews.waiting()
    assert reply.url == first.call.get_absolute_url()
    reviewed(first.call, colleague)
    assert "1 of 2" in client.get(reverse("reviews:queue")).text
    reviewed(second.call, colleague)
    assert "Assigned to you" not in client.get(reverse("reviews:queue")).text
    assert ">Done<" in client_of(supervisor).get(reverse("assignments:list")).text


def test_a_share_keeps_to_its_teams_and_raises_only_their_chances(
    supervisor, outsider, agent, team
):
    head = person("Hana Head", "supervisor", supervises_all=True)
    elsewhere = scored_call(person("Sal Es", "agent", team=outsider.supervised_teams.get()))
    ours = [scored_call(agent) for _ in range(3)]
    [review] = deal(assign(supervisor, head, 1, teams=[team]))
    assert review.call in ours
    chances = stored_chances()
    assert chances[elsewhere.pk] == 0
    assert all(chances[call.pk] > 0 for call in ours)


def test_a_filter_on_findings_steers_the_risk_picks_but_not_the_blind_ones(
    supervisor, colleague, agent
):
    Centre.objects.create(monthly_quota=100)
    calls = [scored_call(agent) for _ in range(6)]
    QueueEntry.objects.update(mood="positive")
    QueueEntry.objects.filter(call__in=calls[:2]).update(mood="negative")
    angry = assign(supervisor, colleague, details=CallFilter.parse({"mood": "negative"}))
    blind = set()
    for seed in range(5):
        give_chance(0)
        QueueEntry.objects.update(drawn="")
        dealt = deal(angry, seed)
        assert len(dealt) == 2
        assert {review.call for review in dealt if not review.is_blind} <= {*calls[:2]}
        blind |= {review.call for review in dealt if review.is_blind}
    assert blind - {*calls[:2]}


def test_only_the_reviewers_own_standing_reviews_count(supervisor, colleague, agent, teammate):
    for who in (agent, teammate) * 2:
        scored_call(who)
    assignment = assign(supervisor, colleague, 3)
    voided, handed, begun = (review.call for review in deal(assignment))
    reviewed(voided, colleague)
    void_review(voided, supervisor, "Wrong call")
    hand_over(handed, colleague, supervisor, "Going home")
    reviewed(handed, supervisor)
    save_answer(begun, colleague, "greets", "yes")
    assert share_of(assignment).done == 0
    again = [review.call for review in deal(assignment)]
    assert (len(again), again[0]) == (3, begun)


def test_erasing_a_call_does_not_make_finished_work_due_again(supervisor, colleague, call, admin):
    assignment = assign(supervisor, colleague, 1)
    reviewed(deal(assignment)[0].call, colleague)
    follow_up()
    erase_calls([call.pk], admin)
    assert share_of(assignment).left == 0
    with pytest.raises(Refusal, match="Nothing is left"):
        deal(assignment)


def test_a_reviewer_is_reminded_once_and_reported_once(travel, supervisor, colleague, settings):
    settings.TIME_ZONE = "America/New_York"
    assign(supervisor, colleague, due=FRIDAY)
    # It is still Friday evening in New York.
    for day, hour in ((FRIDAY - timedelta(days=1), 12), (FRIDAY + timedelta(days=1), 2)):
        travel(day, hour)
        follow_up()
    assert notices(colleague)[1:] == ["You have 2 left to review, of 2 calls by Friday 8 January"]
    assert not Share.objects.overdue().exists()
    travel(FRIDAY + timedelta(days=1))
    follow_up()
    follow_up()
    assert notices(supervisor) == ["Lena Fischer is overdue, with 0 of 2 calls by Friday 8 January"]


def test_a_weekly_assignment_returns_and_owes_two_rounds_at_most(travel, supervisor, colleague):
    assignment = assign(supervisor, colleague, due=FRIDAY, schedule="weekly")
    for day in (9, 9, 16):
        travel(date(2027, 1, day))
        follow_up()
    rounds = [(share.due.day, share.state) for share in assignment.shares.order_by("due")]
    assert rounds == [(8, "missed"), (15, "open"), (22, "open")]


def test_a_monthly_assignment_returns_to_the_31st_after_february():
    monthly = Assignment(schedule="monthly", first_due=date(2027, 1, 31))
    assert monthly.due_after(monthly.first_due) == date(2027, 2, 28)
    assert monthly.due_after(date(2027, 2, 28)) == date(2027, 3, 31)


def test_a_change_reaches_the_current_round(travel, supervisor, colleague, team, client_of):
    assignment = assign(supervisor, colleague, due=FRIDAY, teams=[team])
    terms = {"count": 5, "due": "2027-01-11", "schedule": "once", "teams": team.pk}
    client, address = client_of(supervisor), reverse("assignments:edit", args=[assignment.pk])
    client.post(address, terms | {"reviewers": colleague.pk})
    assert str(assignment.shares.get()) == "5 calls by Monday 11 January"
    client.post(address, terms | {"reviewers": supervisor.pk})
    assert assignment.shares.get().reviewer == supervisor
    assert notices(colleague) == [
        "Sam Okafor called off your assignment of 5 calls by Monday 11 January"
    ]
    assert client_of(colleague).get(assignment.get_absolute_url()).status_code == 404


def test_impossible_terms_are_refused_with_their_cause(supervisor, outsider, team):
    with pytest.raises(Refusal, match="Otto Berg supervises none of these teams"):
        assign(supervisor, outsider, teams=[team])
    with pytest.raises(Refusal, match="has passed"):
        assign(supervisor, supervisor, due=centre_today() - timedelta(days=1))


def test_a_filter_follows_a_merge_and_never_widens_when_its_reason_is_gone(supervisor, call):
    assignment = assign(supervisor, supervisor)
    Assignment.objects.update(filters={"reason": "7"})
    replace_value("reason", "7", ["9"])
    assert Assignment.objects.get().filters == {"reason": "9"}
    with pytest.raises(Refusal, match="no longer exists"):
        deal(Assignment.objects.get(pk=assignment.pk))
