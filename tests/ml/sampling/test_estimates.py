import pytest

from ml.sampling.estimates import Cutoff, Review, agent_averages, cutoff


def drawn(scores, weight=50, agent=None):
    return [Review(score, weight, True, agent) for score in scores]


def test_the_cutoff_is_the_bottom_fifth_of_all_calls_not_of_those_heard():
    by_risk = [Review(5, 0, False)] * 100
    by_hand = [Review(1, 50, False, by_hand=True)] * 100
    assert cutoff(drawn(range(10, 101, 10)) + by_risk + by_hand) == Cutoff(20, 1)


def test_calls_that_tie_at_the_cutoff_are_each_partly_bad():
    bad = cutoff(drawn([50] + [100] * 9))
    assert bad.below([50, 100]) == pytest.approx([1, 1 / 9])


def test_too_few_random_reviews_give_no_cutoff_and_no_average():
    by_risk = [Review(20, 1, False, agent=1)] * 50
    assert cutoff(drawn(range(9)) + by_risk) is None
    assert agent_averages(drawn([80, 90], agent=1) + by_risk) == {}


def test_a_lone_agents_interval_is_students():
    average = agent_averages(drawn([60, 70, 80, 90], weight=1e6, agent=1))[1]
    assert (average.value, average.n) == (75, 4)
    assert average.high - 75 == pytest.approx(2.353 * 6.455, rel=0.01)


def test_four_perfect_scores_do_not_prove_a_perfect_agent():
    averages = agent_averages(drawn([100] * 4, agent=1) + drawn([60, 70, 80, 100], agent=2))
    assert averages[1].low < 95
    assert averages[1].high == 100


def test_an_average_over_every_call_is_exact():
    average = agent_averages(drawn([60, 70, 80], weight=1, agent=1))[1]
    assert average.low == average.high == 70
