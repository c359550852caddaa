import numpy as np
import pytest

from ml.judge.decision import decide
from ml.judge.precedents import NO_PRECEDENTS, Precedent, Precedents, learn
from ml.judge.probes import STATE_SIZE
from ml.reader.lines import readable_lines
from ml.rubric.form import Criterion, Option, PlanPoint
from tests.factories import GOOD_CALL, POOR_CALL, dialogue

QUESTION = Criterion(key="kind", title="Was the agent kind?", method="judge")
GOOD, POOR = (readable_lines(dialogue(text)) for text in (GOOD_CALL, POOR_CALL))


def features(*odds):
    return np.column_stack([odds, np.zeros((len(odds), STATE_SIZE))]).astype(np.float16)


def decided(criterion, *odds, lines=GOOD, precedents=NO_PRECEDENTS):
    return decide(criterion, features(*odds), lines, [(0,), (1,)], precedents)


def test_the_question_and_its_plan_have_equal_say():
    plan = tuple(PlanPoint(title=title, description="It was so.") for title in ("Warm", "Patient"))
    found = decided(QUESTION.model_copy(update={"plan": plan}), 1, 1, -7)
    assert (found.value, found.synthesis) == ("no", "1 of 2 points met. Not: Patient.")
    assert found.confidence == pytest.approx(0.731, abs=0.001)


def test_a_graded_question_gets_its_likeliest_option():
    options = [Option(key=key, title=key, points=n) for n, key in enumerate(["bad", "ok", "good"])]
    assert decided(QUESTION.model_copy(update={"options": options}), -1, 2, 0).value == "ok"


def test_guidance_can_make_a_question_not_apply_unless_a_rule_decides_that():
    guided = QUESTION.model_copy(update={"guidance": "N/A if nobody was upset."})
    assert [decided(guided, 2, applies).value for applies in (1, -1)] == ["yes", "na"]
    assert decided(guided.model_copy(update={"na_when": "transfer"}), 2, -1).value == "yes"


def test_an_answer_without_evidence_is_unsure():
    assert decide(QUESTION, features(5), GOOD, [()], NO_PRECEDENTS).value == "unsure"


def test_precedents_correct_a_model_that_leans_and_store_no_word(tmp_path):
    taught = [(GOOD, "yes"), (POOR, "no")] * 10
    learn(Precedent(QUESTION, lines, features(3), value) for lines, value in taught).save(tmp_path)
    precedents = Precedents.load(tmp_path)
    good, poor = (decided(QUESTION, 3, lines=x, precedents=precedents) for x in (GOOD, POOR))
    assert (good.value, poor.value) == ("yes", "no")
    assert "tipped the balance" in poor.synthesis
    assert b"refund" not in next(tmp_path.iterdir()).read_bytes()
