"""A call's recorded chance is the chance that the draws really had of taking it."""

import random
from datetime import timedelta

import numpy as np
import pytest
from django.utils import timezone

from callqa.accounts.models import Centre
from callqa.reviews import candidates, chances, dealing
from callqa.reviews.chances import chances_of, set_chances
from callqa.reviews.dealing import deal_list
from callqa.reviews.holds import hold, open_for_review, release
from callqa.reviews.models import QueueEntry, Reranking, Review
from callqa.reviews.queue import Queue
from callqa.reviews.reranking import mark
from callqa.reviews.reviewing import discard_draft, reopen_review, void_review
from callqa.reviews.sampling import sampled
from ml.sampling.dealing import Candidate, deal
from ml.sampling.draws import How, quota_due
from tests.callqa.reviews.drawing import give_chance, stored_chances
from tests.factories import person, reviewed, scored_call


@pytest.fixture
def calls(agent, teammate):
    Centre.objects.create(monthly_quota=0)
    return [scored_call(who) for who in [agent, teammate] * 4]


def deal_to(reviewer, minutes=5, seed=0):
    return deal_list(Queue(reviewer), minutes, np.random.default_rng(seed))


def test_chances_come_back_exactly_from_any_block(db):
    ids, values = [2**40, 4096, 4095, 7], [1.0, 1 / 3, 1e-300, 0.1 + 0.2]
    set_chances(ids, values)
    set_chances([8], [0.5])
    assert chances_of([9, *ids, 10**6]).tolist() == [0, *values, 0]
    assert chances_of([]).tolist() == []


def test_deals_store_what_reading_every_call_in_full_would_give(
    calls, agent, supervisor, outsider, monkeypatch
):
    monkeypatch.setattr(chances, "BLOCK_SIZE", 4)
    monkeypatch.setattr(candidates, "SPARE", 4)
    Centre.objects.update(monthly_quota=40)
    calls += [scored_call(person(f"Al {n}", "agent", team=agent.team)) for n in "ABCDEFGH"]
    elsewhere = scored_call(person("Sal Es", "agent", team=outsider.supervised_teams.get()))
    too_old = scored_call(agent, started_at=timezone.now() - timedelta(days=40))
    for call, risk in zip(calls, random.Random(0).sample(range(99), len(calls)), strict=True):
        QueueEntry.objects.filter(call=call).update(sort_key=risk / 100)
    expected = dict.fromkeys(stored_chances(), 0.0)
    for seed in range(4):
        rows = QueueEntry.objects.filter(call__in=calls)
        every = [
            Candidate(
                r.pk,
                r.agent_id,
                r.duration + 90,
                -r.sort_key,
                chance=expected[r.pk],
                drawn=How(r.drawn) if r.drawn else None,
            )
            for r in rows.free()
        ]
        done = list(Review.objects.filter(pick=How.QUOTA).values_list("call__agent", flat=True))
        agents = sorted({each.agent for each in every if not each.drawn})
        due = {pk: quota_due(pk, done.count(pk), 40, timezone.localdate()) for pk in agents}
        plain = deal(every, 8, due, np.random.default_rng(seed))
        expected |= {row.pk: plain.raised(expected[row.pk], row.agent_id) for row in rows}

        dealt = deal_to(supervisor, 8, seed)
        assert [(r.call_id, r.pick, r.chance) for r in dealt] == [
            (pick.id, pick.how, pick.chance) for pick in plain.picks
        ]
        assert stored_chances() == expected
        for review in dealt:
            reviewed(review.call, supervisor)
    assert {How.QUOTA, How.RISK} <= set(Review.objects.values_list("pick", flat=True))
    assert expected[elsewhere.pk] == expected[too_old.pk] == 0


def during_a_deal(monkeypatch, action):
    def choose(*arguments):
        action()
        return deal(*arguments)

    monkeypatch.setattr(dealing, "deal", choose)


def test_a_call_that_comes_in_during_a_deal_had_no_chance(calls, agent, supervisor, monkeypatch):
    during_a_deal(monkeypatch, lambda: calls.append(scored_call(agent)))
    deal_to(supervisor)
    assert list(stored_chances().values()) == pytest.approx([0.025] * 8 + [0])


@pytest.mark.parametrize("is_meanwhile", [False, True])
def test_a_call_that_was_open_on_a_colleagues_desk_had_no_chance(
    calls, supervisor, colleague, is_meanwhile, monkeypatch
):
    open_for_review(calls[0], colleague)
    if is_meanwhile:
        during_a_deal(monkeypatch, lambda: release(colleague.reviews.all()))
    deal_to(supervisor)
    release(colleague.reviews.all())
    assert list(stored_chances().values()) == pytest.approx([0] + [0.2 / 7] * 7)


def test_a_review_stands_for_the_draws_that_its_call_missed_while_held(
    calls, supervisor, colleague
):
    open_for_review(calls[0], colleague, How.RISK)
    deal_to(supervisor)
    assert sampled([reviewed(calls[0], colleague)])[0].weight == 1


def test_a_call_that_the_dealer_may_not_take_had_no_chance(calls, supervisor, monkeypatch):
    blind = frozenset([calls[0].pk])
    monkeypatch.setattr("callqa.reviews.queue.blind_calls_of", lambda _: blind)
    deal_to(supervisor)
    assert list(stored_chances().values()) == pytest.approx([0] + [0.2 / 7] * 7)


def test_a_pinned_call_had_no_chance(calls, supervisor):
    mark(calls[0], Reranking.Kind.BAD, supervisor)
    assert (deal_to(supervisor)[0].call, calls[0].reviews.get().chance) == (calls[0], 0)
    release(Review.objects.all())
    assert stored_chances()[calls[0].pk] == 0


def test_a_drawn_call_stays_in_the_random_slice_if_it_is_pinned(calls, supervisor):
    QueueEntry.objects.filter(call=calls[0]).update(drawn=How.RANDOM)
    mark(calls[0], Reranking.Kind.BAD, supervisor)
    first = deal_to(supervisor)[0]
    assert (first.call, first.pick, first.is_blind) == (calls[0], How.RANDOM, False)


@pytest.fixture
def picked(call, supervisor):
    """Picked for its risk at a chance of 0.2, which later deals raised to 0.5."""
    give_chance(0.2)
    open_for_review(call, supervisor, How.RISK)
    review = reviewed(call, supervisor)
    give_chance(0.5)
    return review


def test_a_review_that_stands_again_keeps_its_weight(picked, supervisor):
    reopen_review(picked.call, supervisor, "A second look")
    discard_draft(picked.call, supervisor)
    assert sampled([picked])[0].weight == pytest.approx(0.75)


def test_a_voided_reviews_call_returns_with_the_chance_that_it_left_with(picked, supervisor):
    void_review(picked.call, supervisor, "The wrong call")
    assert hold(picked.call, supervisor).chance == 0.2
