import pytest

from ml.judge.trust import Tally, check_shortfall, contradiction, macro_f1, shortfall, tally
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


@pytest.mark.parametrize(
    ("counts", "reason"),
    [
        ({}, ""),
        ({"yes_yes": 3, "no_yes": 2}, ""),
        ({"yes_yes": 50}, ""),
        ({"yes_no": 3, "no_yes": 3}, "It agrees with blind reviewers less than 75% of the time."),
        ({"yes_yes": 14, "yes_no": 3, "no_yes": 3}, "less than 75% of the time."),
        ({"yes_yes": 95, "yes_no": 5}, "misses most of the failures that blind reviewers find."),
    ],
)
def test_only_blind_reviews_that_disagree_withdraw_a_checked_question(counts, reason):
    found = contradiction(record(**counts))
    assert found.endswith(reason)
    assert bool(found) == bool(reason)


def checked(**counts):
    return tally(REFUNDED, [key.split("_") for key, n in counts.items() for _ in range(n)])


def test_failing_a_call_that_the_question_does_not_apply_to_is_a_false_alarm():
    counts = checked(yes_yes=3, no_no=2, yes_no=1, no_na=1, na_na=1, na_no=1)
    assert counts == Tally(answers=9, agreed=6, passes=3, failures=4, found=2, false_alarms=1)


@pytest.mark.parametrize(
    ("counts", "lack"),
    [
        ({"yes_yes": 8, "no_no": 7}, "16 answers"),
        ({"yes_yes": 17, "no_no": 3}, "4 calls that fail"),
        ({"yes_yes": 3, "no_no": 17}, "4 calls that pass"),
        ({"yes_yes": 36, "yes_no": 4}, "misses too many failures"),
        ({"yes_yes": 33, "no_no": 4, "no_yes": 3}, "too many false alarms"),
        ({"yes_yes": 8, "no_no": 8, "no_yes": 2, "yes_no": 2}, "agree with 85%"),
    ],
)
def test_a_check_says_what_to_try(counts, lack):
    assert lack in check_shortfall(checked(**counts))


def test_seventeen_of_twenty_pass_a_check():
    assert check_shortfall(checked(yes_yes=13, no_no=4, yes_no=2, no_yes=1)) == ""


def test_unsure_is_a_miss_in_macro_f1():
    right, given = ["yes", "yes", "no", "no"], ["yes", "unsure", "no", "no"]
    assert macro_f1(right, given) == pytest.approx((2 / 3 + 1) / 2)
