import pytest

from ml.judge.trust import macro_f1, shortfall
from ml.sampling.agreement import Comparison, agreement
from tests.ml.judge.samples import REFUNDED


def record(**counts):
    """Such as `yes_no=3`: the judge said yes and the reviewer no, three times."""
    pairs = [Comparison(*key.split("_"), 1) for key, n in counts.items() for _ in range(n)]
    return agreement(REFUNDED, pairs)


@pytest.mark.parametrize(
    ("counts", "lack"),
    [
        ({"yes_yes": 10, "no_no": 9, "unsure_yes": 30}, "needs 20 blind reviews"),
        ({"yes_yes": 12, "no_no": 4, "no_yes": 4}, "85% of the time"),
        ({"yes_yes": 50}, "failed too few calls"),
        ({"yes_yes": 95, "yes_no": 5}, "misses most of the failures"),
        ({"yes_yes": 89, "no_no": 5, "no_yes": 6}, "pass most of the calls that it fails"),
    ],
)
def test_a_judge_is_told_what_it_lacks(counts, lack):
    assert lack in shortfall(record(**counts))


def test_staying_trusted_takes_less_than_becoming_so():
    assert not shortfall(record(yes_yes=13, no_no=5, no_yes=2))
    slipping = record(yes_yes=11, no_no=5, no_yes=4)
    assert shortfall(slipping)
    assert not shortfall(slipping, is_trusted=True)


def test_unsure_is_a_miss_in_macro_f1():
    right, given = ["yes", "yes", "no", "no"], ["yes", "unsure", "no", "no"]
    assert macro_f1(right, given) == pytest.approx((2 / 3 + 1) / 2)
