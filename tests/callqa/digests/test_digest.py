from datetime import UTC, date, datetime, timedelta

import pytest
from django.urls import reverse
from django.utils import timezone

from callqa.assignments.assigning import save_assignment
from callqa.assignments.models import Assignment, Share
from callqa.digests.sending import ask_for_due_digests, send_digest
from callqa.digests.week import Week
from callqa.jobs.models import Job
from callqa.notices.inbox import mail_notices
from callqa.reasons.models import Reason
from callqa.reports.models import Fact
from callqa.reviews.holds import hold
from tests.factories import GOOD_CALL, POOR_CALL, scored_call, work
from tests.reader import MANAGER

MONDAY = date(2027, 1, 4)
MIDWEEK = datetime(2027, 1, 6, 12, tzinfo=UTC)


@pytest.fixture(autouse=True)
def travel(monkeypatch):
    def to(*day_and_hour):
        now = datetime(2027, 1, *day_and_hour, tzinfo=UTC)
        monkeypatch.setattr(timezone, "now", lambda: now)

    to(11, 12)
    return to


def test_the_digest_tells_what_changed_and_whom_to_coach(
    supervisor, colleague, outsider, agent, teammate, settings, mailoutbox, client_of
):
    for _ in range(6):
        scored_call(agent, started_at=MIDWEEK - timedelta(days=7))
        scored_call(agent, started_at=MIDWEEK - timedelta(days=14))
        scored_call(teammate, POOR_CALL, started_at=MIDWEEK)
    for _ in range(4):
        scored_call(agent, started_at=MIDWEEK)
    scored_call(agent, f"{GOOD_CALL}\nCustomer: {MANAGER}", started_at=MIDWEEK)
    bills, outage = (Reason.objects.create(name=name) for name in ("Bills", "Outage"))
    Fact.objects.update(reason=bills)
    Fact.objects.filter(agent=teammate).update(reason=outage)
    save_assignment(Assignment(), supervisor, reviewers=[colleague], count=3, due=date(2027, 1, 11))
    Share.objects.update(due=date(2027, 1, 8))
    supervisor.notices.all().delete()
    settings.SENDS_MAIL, supervisor.username = True, "sam@example.org"
    supervisor.save()

    send_digest(supervisor, MONDAY)
    mail_notices(supervisor)
    [mail], notice = mailoutbox, supervisor.notices.get()
    assert mail.subject.startswith("CallQA: Your week to 10 January: 11 calls (up from 6), auto")
    assert notice.text.endswith("1 rising reason, 1 agent to coach, 1 overdue assignment")
    assert notice.mail_body == ""
    for text in (mail.body, client_of(supervisor).get(notice.path).text):
        assert "Marcus Bell" in text
        assert "Dana Reyes" not in text
        assert "0 of 3 calls by Friday 8 January" in text
        assert "Asks to complain or for a manager" in text
        assert "Outage" in text
        assert "55% of calls, up from 0%" in text

    send_digest(outsider, MONDAY)
    assert not outsider.notices.exists()
    assert "Marcus Bell" not in client_of(outsider).get(notice.path).text


def test_a_criterion_is_named_only_beyond_chance(supervisor, agent):
    for _ in range(5):
        scored_call(agent, started_at=MIDWEEK - timedelta(days=7))
    calls = [scored_call(agent, POOR_CALL, started_at=MIDWEEK) for _ in range(5)]
    moved = Week(supervisor, MONDAY).criteria
    assert {(str(change), change.movement) for _, change in moved} == {("100%", "up from 0%")}
    good = Fact.objects.order_by("pk").first().traits
    Fact.objects.filter(pk__in=[call.pk for call in calls[:3]]).update(traits=good)
    assert Week(supervisor, MONDAY).criteria == []


def test_a_call_being_scored_blind_is_in_no_figure(supervisor, agent):
    call = scored_call(agent, f"{POOR_CALL}\nCustomer: {MANAGER}", started_at=MIDWEEK)
    hold(call, supervisor)
    call.reviews.update(is_blind=True)
    week = Week(supervisor, MONDAY)
    assert (week.is_empty, week.alerts) == (True, [])


def test_it_is_sent_once_on_monday_morning_in_the_centres_zone(travel, supervisor, agent, settings):
    settings.TIME_ZONE = "America/New_York"
    # Sunday evening there.
    scored_call(agent, started_at=datetime(2027, 1, 11, 2, tzinfo=UTC))
    Job.objects.all().delete()
    counts = []
    for day, hour in ((11, 11), (11, 12), (11, 13), (13, 9)):
        travel(day, hour)
        ask_for_due_digests()
        work()
        counts.append(supervisor.notices.count())
    send_digest(supervisor, MONDAY)
    assert counts == [0, 1, 1, 1]
    assert supervisor.notices.get().text.startswith("Your week to 10 January: 1 call (up")


def test_someone_who_opts_out_gets_none_until_they_opt_in(supervisor, agent, client_of):
    scored_call(agent, started_at=MIDWEEK)
    for wanted, count in (("no", 0), ("yes", 1)):
        client_of(supervisor).post(reverse("digests:choose"), {"wanted": wanted})
        send_digest(supervisor, MONDAY)
        assert supervisor.notices.count() == count


@pytest.mark.parametrize(("week", "status"), [("0001-01-01", 200), ("9999-12-31", 200), ("x", 404)])
def test_an_odd_week_does_no_harm(week, status, supervisor, client_of):
    assert client_of(supervisor).get(reverse("digests:week"), {"week": week}).status_code == status
