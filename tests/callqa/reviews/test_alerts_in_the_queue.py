from datetime import timedelta

import numpy as np
import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from callqa.accounts.models import Centre
from callqa.refusal import Refusal
from callqa.reviews.alerts import acknowledge_alert
from callqa.reviews.dealing import deal_list
from callqa.reviews.holds import release
from callqa.reviews.models import QueueEntry, Review
from callqa.reviews.queue import Queue, Show, take_next
from callqa.reviews.reranking import move
from callqa.reviews.views import lists
from tests.callqa.reviews.drawing import give_chance, stored_chances
from tests.callqa.reviews.test_alerts import saying
from tests.factories import SWEARING_CALL, reviewed, scored_call
from tests.reader import HINT, MANAGER, SOLICITOR


def listed(user, **filters):
    return [row.call for row in Queue(user, **filters).rows()]


@pytest.fixture
def top(agent, supervisor):
    """Self-harm, a complaint and a suspected auto-fail, beside four good calls."""
    for _ in range(4):
        scored_call(agent)
    return [scored_call(agent, said) for said in (saying(HINT), saying(SOLICITOR), SWEARING_CALL)]


def test_alerts_come_above_suspected_auto_fails(top, supervisor, outsider, client_of):
    assert listed(supervisor)[:3] == listed(supervisor, show=Show.ALL)[:3] == top
    assert listed(supervisor, show=Show.ALERTS) == top[:2]
    assert listed(outsider) == []
    page = client_of(supervisor).get("/queue/").text
    assert page.index("Alert: Hints at self-harm") < page.index("Alert: Threatens legal action")

    acknowledge_alert(top[0], "self_harm", supervisor)
    assert listed(supervisor)[:2] == top[1:]


def test_the_default_list_holds_alerts_that_it_would_leave_out(agent, teammate, supervisor):
    long_ago = timezone.now() - timedelta(days=90)
    old = scored_call(agent, saying(HINT), started_at=long_ago)
    reviewed(old, supervisor)
    old_complaint = scored_call(agent, saying(MANAGER), started_at=long_ago)
    short = scored_call(teammate, f"Customer: {MANAGER}")
    assert listed(supervisor) == [old, short]
    assert set(listed(supervisor, show=Show.ALERTS)) == {old, old_complaint, short}
    assert listed(supervisor, agent=teammate) == [short]
    assert listed(supervisor, since=timezone.localdate() - timedelta(days=1)) == [short]


def test_the_pages_hold_each_call_once(top, agent, supervisor, client_of, monkeypatch):
    monkeypatch.setattr(lists, "PAGE_SIZE", 2)
    scored_call(agent, f"Customer: {MANAGER}")
    client = client_of(supervisor)
    for show in Show.values:
        expected = listed(supervisor, show=show)
        pages = [client.get("/queue/", {"show": show}).context]
        for number in pages[0]["page"].paginator.page_range[1:]:
            pages.append(client.get("/queue/", {"show": show, "page": number}).context)
        assert [row.call for page in pages for row in page["rows"]] == expected
        assert pages[0]["page"].paginator.count == len(set(expected))


def test_skipping_walks_from_the_alerts_into_the_rest(top, supervisor):
    seen, call = [], None
    while call := take_next(Queue(supervisor, show=Show.ALL), skipped=call):
        assert call not in seen
        seen.append(call)
    assert seen == listed(supervisor, show=Show.ALL)


def test_no_call_is_moved_past_an_alert(top, supervisor):
    with pytest.raises(Refusal, match="stays on top"):
        move(top[2].queue_entry, top[1].queue_entry, supervisor)


def test_a_deal_starts_with_the_alerts(top, supervisor):
    Centre.objects.create(monthly_quota=0)
    dealt = deal_list(Queue(supervisor), 15, np.random.default_rng(0))
    chosen = [(review.call, review.pick) for review in dealt if not review.is_blind]
    expected = zip(top, ("risk", "risk", "auto_fail"), strict=True)
    drawn = {review.call for review in dealt if review.is_blind}
    expected = [pick for pick in expected if pick[0] not in drawn]
    assert dealt[0].call == top[0]
    assert chosen[: len(expected)] == expected


def test_an_alert_leaves_a_calls_chance_of_being_drawn_alone(top, supervisor):
    Centre.objects.create(monthly_quota=100)
    for seed in range(20):
        release(Review.objects.drafts())
        give_chance(0)
        QueueEntry.objects.update(drawn="")
        first = deal_list(Queue(supervisor), 15, np.random.default_rng(seed))[0]
        assert first.call == top[0]
        assert len(set(stored_chances().values())) == 1
        if first.is_blind:
            break
    assert first.is_blind
    assert supervisor.notices.filter(path=top[0].get_absolute_url()).exists()


@pytest.mark.skipif(connection.vendor != "sqlite", reason="PostgreSQL plans by a table's size")
def test_alerts_are_read_from_their_own_index(top, supervisor, client_of):
    client = client_of(supervisor)
    with CaptureQueriesContext(connection) as queries:
        client.get("/queue/")
    searches = [q["sql"] for q in queries if '"urgency" IS NOT NULL' in q["sql"]]
    assert searches
    with connection.cursor() as cursor:
        for sql in searches:
            assert "queue_alerts" in str(cursor.execute(f"EXPLAIN QUERY PLAN {sql}").fetchall())
