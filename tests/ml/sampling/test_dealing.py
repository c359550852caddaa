from collections import Counter
from dataclasses import replace
from datetime import date

import numpy as np
import pytest

from ml.sampling.dealing import Candidate, deal
from ml.sampling.draws import How, quota_due, weight


def pool(calls=200, agents=20):
    return [Candidate(n, n % agents, 180, sort_key=n) for n in range(calls)]


def dealt(candidates, minutes=60, due=None, seed=0):
    return deal(candidates, minutes, due or {}, np.random.default_rng(seed))


def test_pinned_calls_come_first_then_auto_fails_then_the_riskiest():
    calls = pool()
    calls[150], calls[90] = replace(calls[150], pinned=True), replace(calls[90], auto_fail=True)
    picks = dealt(calls).picks
    assert [(p.id, p.how) for p in picks[:2]] == [(150, How.HAND), (90, How.AUTO_FAIL)]
    by_risk = [pick.id for pick in picks if pick.how == How.RISK]
    assert by_risk == sorted(by_risk)
    assert max(by_risk) < 20


def test_the_list_fills_the_time_and_never_overruns_it():
    rng = np.random.default_rng(0)
    calls = [replace(call, seconds=rng.uniform(60, 1500)) for call in pool()]
    for seed in range(30):
        assert 3400 < sum(calls[pick.id].seconds for pick in dealt(calls, seed=seed).picks) <= 3600
    assert dealt(calls, minutes=0.5).picks == dealt([]).picks == ()


def test_one_agent_cannot_fill_the_list_but_calls_without_an_agent_can():
    calls = [replace(call, agent=0) if call.id < 50 else call for call in pool()]
    assert sum(p.how == How.RISK and p.id < 50 for p in dealt(calls).picks) <= 3
    assert len(dealt([replace(call, agent=None) for call in calls]).picks) == 20


def test_a_tenth_is_drawn_from_all_calls_and_sits_anywhere_in_the_list():
    lists = [dealt(pool(), seed=seed).picks for seed in range(400)]
    drawn = [(at, p.id) for picks in lists for at, p in enumerate(picks) if p.how.is_random]
    positions, ids = np.array(drawn).T
    assert len(drawn) == 800
    assert np.bincount(ids // 20) == pytest.approx([80] * 10, abs=30)
    assert np.bincount(positions // 4) == pytest.approx([160] * 5, abs=40)
    assert abs(np.corrcoef(positions, ids)[0, 1]) < 0.1


def test_quota_draws_go_to_agents_who_are_behind_and_take_at_most_half():
    picks = dealt(pool(), due={3: 2, 7: 1, 999: 4}).picks
    assert Counter(p.id % 20 for p in picks if p.how == How.QUOTA) == {3: 2, 7: 1}
    everyone = dealt(pool(), due=dict.fromkeys(range(20), 4)).picks
    assert sum(pick.how.is_random for pick in everyone) == 10


def test_the_quota_is_spread_over_the_month_and_due_before_its_end():
    for agent in range(20):
        due = [quota_due(agent, 0, 4, date(2027, 4, day)) for day in (1, 13, 25, 30)]
        assert due[0] <= 1
        assert due[1] in (2, 3)
        assert due[2:] == [4, 4]
    assert quota_due(1, done=5, quota=4, today=date(2027, 4, 30)) == 0


def test_a_drawn_call_stays_owed_until_it_is_heard():
    calls = pool()
    calls[199] = replace(calls[199], drawn=How.RANDOM, chance=0.01)
    assert (199, How.RANDOM) in [(pick.id, pick.how) for pick in dealt(calls).picks]


def test_when_every_call_is_dealt_each_stands_for_itself():
    whole = dealt(pool(10))
    assert [weight(p.how, p.chance, whole.raised(0, None)) for p in whole.picks] == [1] * 10


def test_every_call_has_an_expected_weight_of_one_though_the_worst_leave_first():
    rng, totals, runs = np.random.default_rng(0), np.zeros(60), 1500
    for _ in range(runs):
        calls, heard = [], {}
        for day in range(3):
            calls += [Candidate(n, n % 4, 60 + 2 * n, n // 3) for n in range(day, 60, 3)]
            hand = deal([c for c in calls if c.id not in heard], 15, {day: 1}, rng)
            heard |= {pick.id: pick for pick in hand.picks}
            calls = [
                replace(
                    c, chance=hand.raised(c.chance, c.agent), drawn=hand.drawn.get(c.id, c.drawn)
                )
                for c in calls
            ]
        for call in calls:
            if pick := heard.get(call.id):
                totals[call.id] += weight(pick.how, pick.chance, call.chance)
    assert (totals / runs).reshape(4, 15).mean(axis=1) == pytest.approx([1] * 4, abs=0.1)


def test_a_call_chosen_by_hand_stands_for_none():
    assert weight(How.HAND, 0.01, 0.05) == 0


def test_a_limit_on_the_count_keeps_a_tenth_random():
    lists = [deal(pool(), 600, {}, np.random.default_rng(seed), 5).picks for seed in range(200)]
    assert {len(picks) for picks in lists} == {5}
    assert sum(p.how.is_random for picks in lists for p in picks) == pytest.approx(100, abs=20)
