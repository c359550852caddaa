import pytest

from ml.assess import assess
from ml.patterns.tags import Tag
from ml.rubric.form import Criterion, Module, Option, Rubric
from tests.ml.rubric.samples import call, quoted

TAGS = [
    Tag(key="fruit", title="Fruit"),
    Tag(key="apple", title="Apple", parent="fruit", phrases=["apple"]),
    Tag(key="pear", title="Pear", parent="fruit", phrases=["pear"]),
    Tag(key="plum", title="Plum", phrases=["plum"]),
    Tag(key="untaught", title="Untaught"),
]
MODULES = [
    Module(key="script", title="Script", steps=["apple", "pear", "apple"]),
    Module(key="backwards", title="Backwards", steps=["pear", "apple", "pear"]),
    Module(key="longer", title="Longer", steps=["apple", "plum"]),
]
CALL = call("A 0-4: An apple, then a pear.", "C 14-15: A plum.", "A 15-20: One more apple.")
FIELDS = {"Outcome code": " Refund ", "amount": "25", "note": "x"}


def answer(rule, dialogue=CALL, **fields):
    criterion = Criterion(key="c", title="C", rule=rule, **fields)
    rubric = Rubric(key="r", title="R", children=[criterion], tags=TAGS, modules=MODULES)
    return assess(dialogue, rubric, fields=FIELDS).findings.answers["c"]


@pytest.mark.parametrize(
    ("rule", "expected"),
    [
        ("apple AND NOT plum", "yes"),
        ("apple or pear and plum", "yes"),
        ("(apple or pear) and plum", "no"),
        ("fruit", "yes"),
        ("apple before pear", "yes"),
        ("pear before apple", "no"),
        ("apple after pear", "yes"),
        ("apple before plum", "no"),
        ("count(apple) = 2", "yes"),
        ("count(untaught) <= 2", "unsure"),
        ("longest_silence <= 8", "no"),
        ("script", "yes"),
        ('field(outcome_code) = "refund"', "yes"),
        ("field('Outcome code') != “refund”", "no"),
        ("field(amount) > 20.5", "yes"),
        ("field(note) > 20", "unsure"),
        ('field(queue) = "sales"', "unsure"),
        ("untaught", "unsure"),
        ("not untaught", "unsure"),
        ("untaught or apple", "yes"),
        ("untaught and plum", "no"),
    ],
)
def test_a_rule_is_true_false_or_unknown(rule, expected):
    assert answer(rule).value == expected


@pytest.mark.parametrize(
    ("module", "note"), [("backwards", "pear: out of order"), ("longer", "plum: not heard")]
)
def test_a_module_names_the_step_that_broke_the_script(module, note):
    assert (answer(module).value, answer(module).note) == ("no", note)


def test_a_failure_shows_the_forbidden_words_or_the_stretch_searched():
    assert quoted(CALL, answer("not pear and apple").evidence) == ["pear"]
    assert (answer("plum").stretch, answer("plum").note) == ((0, 20), "not heard")


@pytest.mark.parametrize("rule", ["not plum", "count(plum) < 2", "not (plum before apple)"])
def test_a_pass_by_absence_does_not_read_as_a_failure(rule):
    assert (answer(rule).value, answer(rule).note) == ("yes", "none found")


def test_nobody_fails_a_question_that_may_not_apply():
    assert answer("plum", na_when="apple").value == "na"
    assert answer("plum", na_when="untaught").value == "unsure"
    assert answer("apple", na_when="untaught").value == "yes"
    assert answer("apple", unsure_when="pear").value == "unsure"


def test_timing_does_not_apply_to_untimed_text():
    assert answer("longest_silence <= 8", call("A: An apple.", "C: Yes.")).value == "na"


def test_the_first_option_whose_rule_holds_is_chosen():
    options = [
        Option(key="both", title="Both", points=2),
        Option(key="one", title="One", points=1, rule="apple or plum"),
        Option(key="neither", title="Neither", points=0),
    ]
    assert answer("apple and plum", options=options).value == "one"
