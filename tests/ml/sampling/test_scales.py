import pytest

from ml.sampling.estimates import Review
from ml.sampling.scales import on_one_scale


def scores(reviews, forms):
    return [review.score for review in on_one_scale(reviews, forms)]


def test_the_best_call_of_a_strict_form_ranks_with_the_best_of_a_lenient_one():
    reviews = [Review(score, 0, False, by_hand=True) for score in (30, 60, 90, 100)]
    assert scores(reviews, "aabb") == [25, 75, 25, 75]
    assert scores(reviews, "aaaa") == [30, 60, 90, 100]


def test_with_enough_random_reviews_a_percentile_is_among_all_calls():
    drawn = [Review(score, 100, True) for score in range(55, 101, 5)]
    picked = [Review(score, 0, False) for score in range(30)]
    *own, other = scores([*drawn, *picked, Review(80, 0, False)], "a" * 40 + "b")
    assert own[:10] == pytest.approx(range(5, 100, 10), abs=0.1)
    assert 0 < own[10] < own[-1] < 1
    assert other == 50
