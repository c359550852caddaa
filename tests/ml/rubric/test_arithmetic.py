import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ml.rubric.arithmetic import score
from ml.rubric.form import Condition, Criterion, Option, Rubric, Section
from tests.ml.rubric.samples import STARTER, every_shipped


def criterion(key, weight=1, **fields):
    return Criterion(key=key, title=key, weight=weight, **fields)


def section(key, weight, *children):
    return Section(key=key, title=key, weight=weight, children=children)


def rubric(*children, **fields):
    return Rubric(key="r", title="R", children=children, **fields)


FLAT = rubric(criterion("a", 40), criterion("b", 20), criterion("c", 20), criterion("d", 20))


def test_not_applicable_weight_goes_to_its_siblings():
    result = score(FLAT, {"a": "yes", "b": "yes", "c": "no", "d": "na"})
    assert (result.value, result.coverage) == (75, 1)
    assert [(line.earned, line.share) for line in result.lines] == [
        (50, 50),
        (25, 25),
        (0, 25),
        (0, 0),
    ]


def test_nothing_left_means_no_score():
    assert score(FLAT, dict.fromkeys("abcd", "na")).value is None


def test_unsure_lowers_coverage_and_not_the_score():
    result = score(FLAT, {"a": "yes", "b": "unsure", "c": "yes"})
    assert (result.automatic, result.coverage, result.undecided) == (100, 0.6, ("b", "d"))


def test_under_half_the_weight_gives_no_automatic_score():
    result = score(FLAT, {"a": "yes"})
    assert (result.value, result.automatic) == (100, None)
    assert score(FLAT, {"a": "yes", "d": "na"}).automatic == 100


def test_an_option_counts_as_its_points_over_the_best():
    options = [Option(key=k, title=k, points=p) for k, p in (("full", 4), ("part", 1), ("no", 0))]
    assert score(rubric(criterion("a", options=options)), {"a": "part"}).value == 25


def test_a_section_keeps_its_weight_when_a_child_drops_out():
    inner = section("inner", 3, criterion("a"), criterion("b"))
    form = rubric(section("outer", 80, inner, criterion("c")), criterion("d", 20))
    assert score(form, {"a": "yes", "b": "na", "c": "no", "d": "no"}).value == 60


def test_a_condition_hides_a_whole_chain():
    form = rubric(
        criterion("a"),
        criterion("b", condition=Condition(criterion="a")),
        criterion("c", condition=Condition(criterion="b"), auto_fail="form"),
    )
    result = score(form, {"a": "no", "b": "yes", "c": "no"}, confirmed=True)
    assert (result.hidden, result.auto_fails, result.value) == ({"b", "c"}, (), 0)


@pytest.mark.parametrize(
    ("reach", "confirmed", "expected"),
    [("section", True, 50), ("form", True, 0), ("section", False, 75), ("form", False, 75)],
)
def test_an_auto_fail_zeroes_its_reach_only_when_confirmed(reach, confirmed, expected):
    form = rubric(section("s", 1, criterion("a", auto_fail=reach), criterion("b")), criterion("c"))
    result = score(form, {"a": "no", "b": "yes", "c": "yes"}, confirmed)
    assert (result.value, result.without_auto_fail, result.auto_fails) == (expected, 75, ("a",))


def test_a_weightless_auto_fail_still_fails_the_form():
    form = rubric(section("s", 0, criterion("a", 0, auto_fail="form")), criterion("b"))
    assert score(form, {"a": "no", "b": "yes"}, confirmed=True).value == 0


GRADES = [Option(key=k, title=k, points=p) for k, p in (("yes", 2), ("part", 1), ("no", 0))]


@pytest.mark.parametrize(
    ("cap", "given", "expected", "capped_by"),
    [
        (60, "no yes yes", 60, ("a",)),
        (0, "no yes yes", 0, ("a",)),
        (None, "no yes yes", 90, ()),
        (60, "no yes no", 10, ()),
        (60, "yes no yes", 90, ()),
        (60, "part yes yes", 95, ()),
        (60, "unsure yes yes", 100, ()),
        (60, "na yes yes", 100, ()),
    ],
)
def test_only_a_critical_failure_caps_the_score_and_never_raises_it(
    cap, given, expected, capped_by
):
    critical = criterion("a", 10, severity="critical", options=GRADES)
    high = criterion("b", 10, severity="high")
    form = rubric(critical, high, criterion("c", 80), critical_cap=cap)
    result = score(form, dict(zip("abc", given.split(), strict=True)))
    assert (result.automatic, result.capped_by) == (expected, capped_by)


def test_a_weightless_critical_failure_caps_the_score_unless_it_is_hidden():
    critical = criterion("b", 0, severity="critical", condition=Condition(criterion="a"))
    form = rubric(criterion("a", 10), critical, criterion("c", 90), critical_cap=60)
    assert score(form, {"a": "yes", "b": "no", "c": "yes"}).value == 60
    assert score(form, {"a": "no", "b": "no", "c": "yes"}).value == 90
    assert score(form, {"a": "yes", "b": "no", "c": "unsure"}).automatic is None


@pytest.mark.parametrize(
    ("reach", "weight", "confirmed", "expected", "capped_by"),
    [
        ("section", 20, True, 60, ("a",)),
        ("section", 50, True, 50, ()),
        ("form", 20, True, 0, ()),
        ("form", 20, False, 60, ("a",)),
    ],
)
def test_the_lower_of_the_cap_and_an_auto_fail_stands(
    reach, weight, confirmed, expected, capped_by
):
    own = section("s", weight, criterion("a", auto_fail=reach, severity="critical"), criterion("b"))
    form = rubric(own, criterion("c", 100 - weight), critical_cap=60)
    result = score(form, {"a": "no", "b": "yes", "c": "yes"}, confirmed)
    assert (result.value, result.without_auto_fail, result.capped_by) == (expected, 60, capped_by)


@pytest.mark.parametrize("confirmed", [False, True])
@pytest.mark.parametrize("form", every_shipped(), ids=lambda form: form.key)
def test_one_critical_failure_fails_a_call_under_every_shipped_rubric(form, confirmed):
    best = {c.key: c.best.key for c in form.criteria}
    critical = [c for c in form.criteria if c.severity == "critical"]
    scores = [score(form, best | {c.key: c.worst.key}, confirmed).value for c in critical]
    assert score(form, best, confirmed).value == 100
    assert max(scores) < form.pass_mark


@settings(derandomize=True, max_examples=50, deadline=None, database=None)
@given(
    st.fixed_dictionaries(
        {c.key: st.sampled_from(["yes", "no", "na", "unsure"]) for c in STARTER.criteria}
    ),
    st.booleans(),
)
def test_the_printed_lines_add_up_to_the_score_unless_it_is_capped(answers, confirmed):
    result = score(STARTER, answers, confirmed)
    if result.value is not None:
        assert sum(line.share for line in result.lines) == pytest.approx(100)
        earned = sum(line.earned for line in result.lines)
        if result.capped_by:
            assert earned > result.value == STARTER.critical_cap
        else:
            assert earned == pytest.approx(result.value)
        assert 0 <= result.value <= result.without_auto_fail <= 100
