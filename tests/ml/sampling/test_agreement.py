import pytest

from ml.rubric.form import Criterion
from ml.sampling.agreement import Comparison, agreement, outcome_of, pooled_agreement

CRITERION = Criterion(key="greets", title="Greeted")


def measured(weight=10, **counts):
    pairs = [key.split("_") for key, count in counts.items() for _ in range(count)]
    return agreement(CRITERION, [Comparison(machine, human, weight) for machine, human in pairs])


def test_unsure_is_neither_right_nor_wrong():
    found = measured(yes_yes=28, no_no=6, yes_no=2, no_yes=4, unsure_no=10)
    assert found.answered.value == pytest.approx(0.8)
    assert (found.agreed.value, found.agreed.n) == (pytest.approx(0.85), 40)
    assert found.missed_failures.value == pytest.approx(0.25)
    assert found.false_alarms.value == pytest.approx(0.4)
    assert not found.proved_unreliable


def test_reviews_count_by_the_calls_that_they_stand_for():
    comparisons = [Comparison("yes", "yes", 90)] * 5 + [Comparison("no", "yes", 10)] * 5
    assert agreement(CRITERION, comparisons).agreed.value == pytest.approx(0.9)


def test_one_heavy_review_barely_moves_a_share_but_widens_its_interval():
    rest = [Comparison("yes", "yes", 2.4)] * 44 + [Comparison("yes", "no", 2.4)] * 7
    heavy = agreement(CRITERION, [*rest, Comparison("yes", "no", 47)]).agreed
    voided = agreement(CRITERION, rest).agreed
    assert (heavy.count, heavy.n, voided.count, voided.n) == (44, 52, 44, 51)
    assert (heavy.value, voided.value) == pytest.approx((0.83, 0.863), abs=0.001)
    assert heavy.low < 0.6 < 0.75 < voided.low


def test_the_answers_of_one_call_are_not_independent_trials():
    calls = [Comparison("yes", "yes", 10)] * 8 + [Comparison("no", "yes", 10)] * 2
    single = agreement(CRITERION, calls).agreed
    outcomes = [20 * outcome_of(CRITERION, call.machine, call.human) for call in calls]
    pooled = pooled_agreement(outcomes, [call.weight for call in calls]).agreed
    assert (pooled.count, pooled.n) == (160, 200)
    assert (pooled.value, pooled.low) == pytest.approx((single.value, single.low))


def test_a_few_disagreements_prove_nothing():
    assert measured(yes_no=4).agreed is None
    assert not measured(yes_no=4).proved_unreliable
    assert not measured(yes_yes=6, no_yes=2, yes_no=2).proved_unreliable


def test_a_method_is_unreliable_if_often_wrong_or_blind_to_rare_failures():
    assert measured(yes_yes=20, yes_na=20).proved_unreliable
    assert measured(yes_yes=190, yes_no=9, no_no=1).proved_unreliable
    assert measured(yes_yes=190, no_yes=9, no_no=1).proved_unreliable
