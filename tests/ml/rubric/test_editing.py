import pytest

from ml.assess import assess
from ml.patterns.tags import Term
from ml.rubric.checks import Flaw, check_rubric
from ml.rubric.combining import combined, with_borrowed_tag
from ml.rubric.differences import Detail, differences
from ml.rubric.editing import (
    Step,
    new_key,
    parent_of,
    placed_before,
    stepped,
    users_of,
    with_part,
    without,
)
from ml.rubric.file import read_rubric, write_rubric
from ml.rubric.rows import Row, rows_of, rule_of
from ml.rubric.rules import BadRule, parse_rule
from ml.rubric.sentences import as_clause, in_words
from tests.ml.rubric.samples import STARTER, call, every_shipped, shipped

SHIPPED = every_shipped()
SURVEY = shipped("outbound-survey")


def changed(rubric, part, **fields):
    return with_part(rubric, part.model_copy(update=fields))


def through_the_builder(rule):
    sent = rows_of(rule).model_dump_json(exclude_defaults=True)
    return rule_of(Row.model_validate_json(sent))


def test_every_shipped_rule_comes_back_from_the_builder_unchanged():
    rules = [
        rule
        for rubric in SHIPPED
        for c in rubric.criteria
        for rule in (c.rule, c.na_when, c.unsure_when, *(option.rule for option in c.options))
        if rule
    ]
    rules += ['field(code) = "007"', "field('a \"b\"') != 0.00001", "not count(hold) >= 1000000"]
    assert [parse_rule(through_the_builder(rule)) for rule in rules] == list(map(parse_rule, rules))


@pytest.mark.parametrize("rubric", SHIPPED, ids=lambda rubric: rubric.key)
def test_a_shipped_rubric_survives_export_and_import(rubric):
    assert read_rubric(write_rubric(rubric)) == rubric


def test_the_shipped_rubrics_agree_on_a_shared_tag_and_can_be_used_together():
    meanings = {(t.key, t.head, t.speaker, t.kind) for rubric in SHIPPED for t in rubric.tags}
    together = combined(STARTER, SHIPPED)
    check_rubric(together)
    assert len(meanings) == len(together.tags)


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ({"kind": "found"}, "Choose from the list"),
        ({"kind": "or"}, "A group is empty"),
        ({"kind": "metric", "key": "turns", "value": "1,5"}, "not “1,5”"),
        ({"kind": "metric", "key": "turns", "value": "inf"}, "Give a number"),
        ({"kind": "field", "key": "code", "value": 'it\'s "x"'}, "both kinds"),
    ],
)
def test_an_unfinished_row_says_what_it_lacks(row, message):
    with pytest.raises(BadRule, match=message):
        rule_of(Row(kind="and", rows=[row]))


def test_a_negated_group_reads_as_an_exception():
    assert as_clause("not profanity", STARTER) == "when “Swears” is not heard"
    assert as_clause("not (profanity and not greeting)", STARTER) == (
        "unless “Swears” is heard and “Greets” is not heard"
    )


def test_a_rule_reads_as_a_sentence():
    neither = "neither “Greets” nor “Swears” is heard"
    assert in_words("not (greeting or profanity)", STARTER) == neither
    rule = 'not greeting and (longest_hold <= 120 or field(outcome) != "refund")'
    assert in_words(rule, STARTER) == (
        "“Greets” is not heard and (“Longest hold” is at most 120 s"
        " or the call record's “outcome” is other than “refund”)"
    )


@pytest.mark.parametrize(
    ("title", "key"),
    [("Didn't say “olé”", "didnt_say_ole"), ("Hold", "hold_2"), ("Or", "or_2"), ("你好", "item")],
)
def test_a_key_is_made_from_any_title_and_is_free(title, key):
    assert new_key(title, {"hold"}) == key


def test_a_criterion_walks_from_one_section_to_the_next():
    criterion = STARTER.criterion("asks_reason")
    outside = stepped(STARTER, criterion, Step.OUT)
    assert [node.key for node in outside.children[:3]] == [
        "greeting",
        "asks_reason",
        "verification",
    ]
    moved = stepped(stepped(outside, criterion, Step.DOWN), criterion, Step.IN)
    assert parent_of(moved, "asks_reason") == "verification"
    [change] = differences(STARTER, moved)
    assert change.details == [Detail("Moved", ["Greeting"], ["Account verification"])]


def test_a_section_is_neither_dropped_into_itself_nor_emptied():
    greeting, closing = STARTER.children[0], SURVEY.children[-1]
    assert placed_before(STARTER, greeting, greeting.children[1]) == STARTER
    with pytest.raises(Flaw, match="“Closing” empty"):
        without(SURVEY, closing.children[0])


def test_a_tag_knows_the_rules_that_need_it_even_through_a_metric():
    users = {user.key for user in users_of(STARTER, STARTER.tag("hold"))}
    assert users == {"no_dead_air", "thanks_for_holding"}


def test_a_difference_names_only_what_changed():
    tag = STARTER.tag("greeting")
    new = changed(STARTER, tag, title="Says hello", phrases=(*tag.phrases[1:], "ahoy"))
    new = without(changed(new, new.criterion("greets"), weight=3), new.criterion("farewell"))
    assert [(c.what, c.title, c.details) for c in differences(STARTER, new)] == [
        ("changed", "Greeted the customer", [Detail("Weight", ["2"], ["3"])]),
        (
            "changed",
            "Says hello",
            [
                Detail("Title", ["Greets"], ["Says hello"]),
                Detail("Phrases", [tag.phrases[0]], ["ahoy"]),
            ],
        ),
        ("removed", "Said goodbye", []),
    ]


def test_a_difference_shows_a_head_an_alert_and_a_cap_of_zero():
    new = changed(SURVEY, SURVEY.tag("steering"), head="pressure", alert=True)
    assert [c.details for c in differences(SURVEY, changed(new, new, critical_cap=0))] == [
        [Detail("Highest score after a critical failure", ["60"], ["0"])],
        [
            Detail("Found by the reader as", [], ["Applies pressure"]),
            Detail("Raises an alert", [], ["yes"]),
        ],
    ]


def test_a_borrowed_tag_keeps_its_meaning_beside_a_word_list_of_the_same_name():
    own = with_part(SURVEY, Term(key="thank_you", phrases=("ta muchly",)))
    rubric = with_borrowed_tag(own, STARTER, "hold_thanks")
    check_rubric(rubric)
    hits = assess(call("A: Thanks for holding.", "C: Okay."), rubric).findings.hits
    assert "hold_thanks" in {hit.tag for hit in hits}


def test_combined_rubrics_keep_their_own_word_lists():
    main = with_part(STARTER, Term(key="survey", phrases=("land survey",)))
    both = combined(main, [SURVEY, main])
    check_rubric(both)
    hits = assess(call("A: It is a short questionnaire.", "C: Okay."), both).findings.hits
    assert "survey_purpose" in {hit.tag for hit in hits}
    assert len(both.criteria) == len(STARTER.criteria) + len(SURVEY.criteria)
