import pytest

from ml.sampling.estimates import Cutoff, Review, agent_averages, capped, cutoff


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


def test_a_lone_agents_interval_is_students_with_one_imagined_review():
    average = agent_averages(drawn([60, 70, 80, 90], agent=1))[1]
    assert (average.value, average.n) == (75, 4)
    assert average.high - 75 == pytest.approx(2.132 * ((500 + 15**2) / 4 / 4) ** 0.5, rel=0.01)


def test_four_perfect_scores_do_not_prove_a_perfect_agent():
    averages = agent_averages(drawn([100] * 4, agent=1) + drawn([60, 70, 80, 100], agent=2))
    assert averages[1].low < 95
    assert averages[1].high == 100


@pytest.mark.parametrize(("scores", "weight"), [([86] * 4, 50), ([85, 86, 86, 87], 1)])
def test_an_interval_from_few_reviews_never_collapses(scores, weight):
    average = agent_averages(drawn(scores, weight, agent=1))[1]
    assert (round(average.low), round(average.value), round(average.high)) == (78, 86, 94)


def test_capping_keeps_the_total_and_leaves_even_weights_alone():
    assert capped([1, 1, 1, 1, 1, 1, 24, 50]) == pytest.approx([20 / 3] * 6 + [20, 20])
    assert capped([2, 3, 4]) == pytest.approx([2, 3, 4])


def test_one_heavy_review_decides_neither_the_cutoff_nor_an_average():
    reviews = drawn(range(51, 101), weight=2.4, agent=1) + drawn([0], weight=47, agent=1)
    assert cutoff(reviews).score == 59
    assert agent_averages(reviews)[1].value == pytest.approx(75.5 * 49 / 51)
