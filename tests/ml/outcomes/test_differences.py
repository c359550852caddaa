import numpy as np
import pytest

from ml.outcomes.differences import Count, difference, net_promoter


def test_a_gap_that_only_the_stratum_explains_is_none():
    # Overall the first kind goes well in 74% and the second in 26%.
    easy, hard = (Count(72, 90), Count(8, 10)), (Count(2, 10), Count(18, 90))
    assert difference([easy, hard]).value == pytest.approx(0)


def test_a_difference_has_the_textbook_interval_and_widens_with_the_comparisons():
    strata = [(Count(800, 1000), Count(600, 1000))]
    assert difference(strata) == pytest.approx((0.2, 0.167, 0.233), abs=0.001)
    assert difference(strata, comparisons=20).low == pytest.approx(0.144, abs=0.001)


def test_too_few_calls_of_either_kind_give_no_difference():
    assert difference([(Count(90, 100), Count(0, 9)), (Count(0, 0), Count(5, 50))]) is None
    assert difference([]) is None


def test_among_unrelated_criteria_at_most_one_report_in_ten_finds_a_link():
    rng, reports = np.random.default_rng(0), 300

    def is_linked():
        sizes = [(120, 8, 0.85), (60, 25, 0.5), (15, 4, 0.7)]
        strata = [[Count(rng.binomial(n, rate), n) for n in calls] for *calls, rate in sizes]
        found = difference(strata, comparisons=15)
        return found.low > 0 or found.high < 0

    assert sum(any(is_linked() for _ in range(15)) for _ in range(reports)) <= reports / 10


def test_a_few_promoters_leave_doubt_about_nps():
    assert net_promoter(500, 200, 1000) == pytest.approx((0.3, 0.258, 0.340), abs=0.001)
    assert net_promoter(3, 0, 3) == pytest.approx((1, 0.025, 1), abs=0.001)
