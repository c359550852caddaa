import pytest

from ml.sampling.estimates import Review
from ml.sampling.proof import catch, curves

# Of 1,000 calls, call n scores n / 10 and has place n. One in 20 is drawn.
DRAWN = [Review(n / 10, 20, True, share_ahead=n / 1000) for n in range(19, 1000, 20)]
WORST = [Review(n / 10, 0, False, share_ahead=n / 1000) for n in range(52) if n % 20 != 19]


def test_reviews_are_compared_with_as_many_random_picks():
    by_hand = [Review(0, 0, False, by_hand=True)] * 30
    found = catch(DRAWN + WORST + by_hand, calls=1000)
    assert (found.heard, found.by_chance, found.lift.n) == (100, 0.1, 50)
    assert found.found.value == pytest.approx(60 / 200)
    assert found.lift.low < found.lift.value == pytest.approx(3)
    assert found.lift.high > 3


def test_a_perfect_order_draws_the_perfect_curve():
    drawn = curves(DRAWN + WORST, calls=1000)
    assert drawn.machine.recall == pytest.approx(drawn.perfect.recall, abs=0.02)
    assert drawn.machine.lift[0] == pytest.approx(5)
    assert drawn.random.precision == pytest.approx(0.2)
    assert (drawn.heard[0], drawn.heard[-1]) == (5, 1000)


def test_hearing_many_calls_from_the_top_does_not_flatter_a_useless_order():
    reviews = [Review(n % 5, 0, n % 2 == 0, share_ahead=(n / 500) ** 3) for n in range(500)]
    assert curves(reviews, calls=10_000).machine.lift[10:] == pytest.approx(1, abs=0.05)


def test_nothing_is_claimed_from_too_few_random_reviews():
    assert catch(DRAWN[:9] + WORST, 1000) is None
    assert curves(DRAWN[:9] + WORST, 1000) is None


def test_calls_that_no_draw_has_reached_keep_the_interval_open():
    reviews = [Review(n, 1, n % 2 == 0) for n in range(40)]
    everything, some = catch(reviews, calls=40).lift, catch(reviews, calls=400).lift
    assert (everything.low, everything.high) == pytest.approx((1, 1))
    assert some.low < 0.7 < 1.3 < some.high
