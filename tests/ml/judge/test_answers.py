import pytest

from ml.assess import assess
from ml.dialogue import Span
from ml.judge.judgement import Finding, Judgement
from ml.rubric.file import read_rubric
from tests.ml.judge.samples import CALL

RUBRIC = """
key: refunds
title: Refunds
children:
  - {key: refunded, title: Refunded, method: judge, %s}
  - {key: timely, title: In time, rule: sorry, condition: {criterion: refunded}}
tags:
  - {key: sorry, title: Sorry, phrases: [so sorry]}
"""


def answers(settings, value, is_trusted):
    said = Judgement(value, 0.8, (Finding(False, (3,)),), is_trusted=is_trusted)
    found = assess(CALL, read_rubric(RUBRIC % settings), judgements={"refunded": said})
    return found.findings.answers


@pytest.mark.parametrize(
    ("settings", "value", "is_trusted", "expected"),
    [
        ("weight: 1", "no", False, ("unsure", "judge")),
        ("weight: 1", "no", True, ("no", "judge")),
        ("rule: sorry", "no", False, ("yes", "rule")),
        ("rule: sorry", "unsure", True, ("yes", "rule")),
        ("rule: sorry", "no", True, ("no", "judge")),
        ("na_when: sorry", "no", True, ("na", "judge")),
        ("na_when: duration > 5", "no", True, ("unsure", "judge")),
        ("na_when: duration > 5", "yes", True, ("yes", "judge")),
    ],
)
def test_the_judge_answers_only_when_trusted_and_sure_and_the_question_applies(
    settings, value, is_trusted, expected
):
    found = answers(settings, value, is_trusted)["refunded"]
    assert (found.value, found.method) == expected


@pytest.mark.parametrize(
    ("said", "expected"), [(None, "unsure"), ("yes", "unsure"), ("unsure", "unsure"), ("no", "no")]
)
def test_an_auto_fail_on_a_phrase_stands_only_if_the_reader_agrees(said, expected):
    rule = "rule: not sorry, auto_fail: form"
    rubric = read_rubric(RUBRIC.replace("method: judge, %s", rule))
    judgements = {"refunded": Judgement(said, 0.8, (Finding(False, (2,)),))} if said else {}
    found = assess(CALL, rubric, judgements=judgements)
    assert found.findings.answers["refunded"].value == expected
    assert bool(found.suspected_auto_fails) == (expected == "no")


def test_a_trusted_answer_has_evidence_and_opens_the_questions_that_depend_on_it():
    found = answers("weight: 1", "yes", True)
    assert (found["refunded"].evidence, found["timely"].value) == ((Span(3, 0, 34),), "yes")
    assert answers("weight: 1", "yes", False)["timely"].value == "unsure"
