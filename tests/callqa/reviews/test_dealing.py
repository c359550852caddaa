from datetime import timedelta

import numpy as np
import pytest
from django.urls import reverse
from django.utils import timezone

from callqa.accounts.models import Centre
from callqa.reviews import candidates, dealing
from callqa.reviews.dealing import deal_list, short_of_quota
from callqa.reviews.disputes import contest
from callqa.reviews.holds import hand_over, hold, release
from callqa.reviews.models import QueueEntry, Review
from callqa.reviews.queue import Queue, Show, take_next
from callqa.reviews.queue_entries import refresh_entries
from callqa.reviews.sampling import sampled
from tests.callqa.reviews.drawing import give_chance, stored_chances
from tests.factories import POOR_CALL, SWEARING_CALL, fill_in, reviewed, scored_call


@pytest.fixture
def calls(agent, teammate):
    """Each takes two and a half minutes at most. The first is a suspected auto-fail."""
    swearing = scored_call(agent, SWEARING_CALL)
    poor = POOR_CALL.replace("That is not my problem, there is nothing I can do.", "I cannot.")
    return [swearing, *(scored_call(who, poor) for who in [agent, teammate] * 6)]


def deal(reviewer, minutes=15, seed=0):
    return deal_list(Queue(reviewer), minutes, np.random.default_rng(seed))


@pytest.fixture
def blind(calls, supervisor):
    Centre.objects.create(monthly_quota=100)
    return next(review for review in deal(supervisor) if review.is_blind)


def test_a_list_fits_the_time_and_holds_the_suspected_auto_fail(calls, supervisor):
    dealt = deal(supervisor)
    assert 15 * 60 - 150 < sum(review.call.duration + 90 for review in dealt) <= 15 * 60
    assert calls[0] in [review.call for review in dealt]
    assert all(review.chance is not None for review in dealt)


def test_two_reviewers_never_hold_the_same_call(calls, supervisor, colleague):
    first, second = ({r.call for r in deal(who)} for who in (supervisor, colleague))
    assert first
    assert second
    assert not first & second


def test_a_call_that_is_taken_while_a_list_is_dealt_stays_with_its_taker(
    calls, supervisor, colleague, monkeypatch
):
    def choose_while_one_is_taken(*arguments):
        hold(calls[0], colleague)
        return choose(*arguments)

    choose = dealing.deal
    monkeypatch.setattr(dealing, "deal", choose_while_one_is_taken)
    dealt = [review.call for review in deal(supervisor)]
    assert dealt
    assert calls[0] not in dealt
    assert calls[0].reviews.get().reviewer == colleague


def test_an_abandoned_list_returns(calls, supervisor, colleague):
    deal(supervisor)
    past = timezone.now() - timedelta(minutes=1)
    Review.objects.update(held_until=past)
    QueueEntry.objects.exclude(held_until=None).update(held_until=past)
    assert calls[0] in [review.call for review in deal(colleague)]
    assert not supervisor.reviews.exists()


def test_a_blind_review_shows_nothing_of_the_machines(blind, supervisor, client_of):
    page = client_of(supervisor).get(blind.call.get_absolute_url()).text
    assert "Blind review" in page
    for sign in ('autocomplete="off" checked', "Why it is here", 'class="tag"', "data-line"):
        assert sign not in page
    assert blind.call_id not in [row.pk for row in Queue(supervisor, show=Show.ALL).rows()]

    review = reviewed(blind.call, supervisor)
    assert not review.answers.filter(is_touched=False)
    assert "Machine said" in client_of(supervisor).get(blind.call.get_absolute_url()).text


def test_a_drawn_call_stays_in_the_random_slice_if_it_is_opened_by_hand(blind, colleague):
    release(Review.objects.drafts())
    review = hold(blind.call, colleague)
    assert (review.pick, review.chance, review.is_blind) == (blind.pick, blind.chance, False)


def test_the_queue_shows_who_is_short_of_random_reviews(blind, supervisor, client_of):
    reviewed(blind.call, supervisor)
    assert (blind.call.agent.name, 1, 100) in short_of_quota(supervisor)
    assert "2 agents are short" in client_of(supervisor).get(reverse("reviews:queue")).text


def test_dealing_opens_the_first_call(calls, supervisor, client_of):
    reply = client_of(supervisor).post(reverse("reviews:deal"), {"minutes": 30})
    assert reply.url == supervisor.reviews.waiting().first().call.get_absolute_url()


def test_a_review_is_blind_only_for_whom_it_was_dealt_to(blind, supervisor, colleague):
    hand_over(blind.call, supervisor, colleague, "Going home")
    assert not hold(blind.call, colleague).is_blind


def test_a_disputed_call_is_no_longer_blind(blind, supervisor, client_of):
    contest(blind.call, blind.call.agent, "agent_name", "na", "The recording starts late.")
    assert "starts late" in client_of(supervisor).get(blind.call.get_absolute_url()).text


def test_a_blind_draft_waits_for_its_reviewer_past_its_time(blind, supervisor):
    Review.objects.update(held_until=timezone.now() - timedelta(days=1))
    assert take_next(Queue(supervisor)) == blind.call


def test_a_dealt_list_ends_on_the_queue(calls, supervisor, client_of):
    client, ends = client_of(supervisor), []
    dealt = [review.call for review in deal(supervisor)]
    for call in dealt:
        fill_in(call, supervisor)
        ends.append(client.post(reverse("reviews:submit", args=[call.pk])).url)
    assert ends == [*(call.get_absolute_url() for call in dealt[1:]), reverse("reviews:queue")]


def test_the_queues_own_next_call_counts_in_the_average(calls, supervisor):
    heard = reviewed(take_next(Queue(supervisor)), supervisor)
    by_hand = reviewed(calls[1], supervisor)
    deal(supervisor, minutes=600)
    assert [each.weight for each in sampled([heard, by_hand])] == [1, 0]


def test_a_draw_raises_the_lowest_chances_first(calls, supervisor):
    Centre.objects.create(monthly_quota=0)
    give_chance(0.5, *calls[:-4])
    # A tenth of a list of two, spread over the four calls that no draw has covered.
    assert len(deal(supervisor, minutes=5)) == 2
    assert list(stored_chances().values()) == pytest.approx([0.5] * 9 + [0.05] * 4)


def test_one_agents_risky_calls_do_not_hide_the_others(calls, agent, supervisor, monkeypatch):
    monkeypatch.setattr(candidates, "SPARE", -10)
    Centre.objects.create(monthly_quota=0)
    give_chance(1)
    QueueEntry.objects.filter(agent=agent).update(sort_key=0.99, has_auto_fail=False, urgency=None)
    QueueEntry.objects.exclude(agent=agent).update(sort_key=0.1, has_auto_fail=False, urgency=None)
    dealt = deal(supervisor, minutes=26)
    assert sum(r.call.agent != agent for r in dealt if r.pick == "risk") == 3


def test_dealing_and_releasing_leave_the_rows_that_a_refresh_would(calls, supervisor):
    for change in (lambda: deal(supervisor), lambda: release(Review.objects.drafts())):
        change()
        stored = list(QueueEntry.objects.order_by("pk").values())
        refresh_entries(calls)
        assert stored == list(QueueEntry.objects.order_by("pk").values())
