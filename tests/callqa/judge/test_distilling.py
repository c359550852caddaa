import json

import pytest
from django.urls import reverse
from django.utils import timezone

from callqa.jobs.worker import run_pending
from callqa.judge import distilling
from callqa.judge.backends import current_judge
from callqa.judge.models import Opinion
from callqa.learning import judge_training
from callqa.learning.gate import Figure, is_held_out
from callqa.learning.models import Run
from callqa.reviews.transcript_edits import mask_words
from tests.callqa.judge.steps import (
    finished_check,
    machine_answer,
    started_check,
    truthfully,
)
from tests.factories import GOOD_CALL, POOR_CALL, reviewed, scored_call
from tests.ml.judge.samples import chat_server, lines_in, reply


@pytest.fixture
def teacher(model, monkeypatch):
    """It teaches a local model that says yes to everything."""
    model.lean = 6
    with chat_server() as running:
        running.usually = truthfully
        monkeypatch.setenv("CALLQA_TEACHER_URL", running.url)
        monkeypatch.setenv("CALLQA_TEACHER_MODEL", "large")
        monkeypatch.setenv("CALLQA_TEACHER_REQUESTS_A_MINUTE", "1000000")
        yield running


@pytest.fixture
def calls(agent):
    """Every other one had no refund. Their ids decide which are held out."""
    return [scored_call(agent, [GOOD_CALL, POOR_CALL][n % 2], pk=n + 1) for n in range(36)]


def distil(by):
    distilling.start(by)
    run_pending()
    return Run.objects.first()


def test_a_distilled_judge_passes_the_gate_answers_and_rolls_back(
    teacher, model, calls, admin, client_of, monkeypatch
):
    monkeypatch.setattr(judge_training, "should_give_way", lambda: len(teacher.requests) < 4)
    client, untuned = client_of(admin), current_judge().name
    client.post(reverse("judge:distil"))
    run_pending()

    run = Run.objects.get()
    assert (run.outcome, run.figures[0].candidate, len(teacher.requests)) == ("promoted", 1, 36)
    learned = json.loads((run.version.folder / "origin.json").read_text())["calls"]
    assert learned == [call.pk for call in calls if not is_held_out(call.pk)]
    said = Opinion.objects.filter(judge=f"{untuned}, version 1").order_by("call_id")
    assert [opinion.value for opinion in said] == ["yes", "no"] * 18
    assert len(model.read) == 36
    assert "Macro-F1 against the teacher" in client.get(reverse("judge:overview")).text

    client.post(reverse("judge:use_untuned"))
    assert current_judge().name == untuned


def test_a_checked_question_goes_on_counting_under_a_distilled_judge(teacher, calls, checker):
    finished_check(checker)
    run = distil(checker)
    # The judge in use is measured with its offset.
    assert (run.outcome, run.figures[0].current) == ("promoted", 1)
    assert run.data["reviewers' answers"] > 10
    assert [machine_answer(call)["value"] for call in calls[:2]] == ["yes", "no"]


def test_a_distilled_judge_is_checked_only_on_calls_that_it_did_not_learn_from(
    teacher, calls, checker
):
    distil(checker)
    check = started_check(checker)
    assert check.judge == current_judge().name
    checked = {(row.call_id, row.scores) for row in check.calls.all()}
    assert checked == {(call.pk, None) for call in calls if is_held_out(call.pk)}


def test_a_judge_that_a_poor_teacher_made_worse_is_not_promoted(
    teacher, model, calls, admin, supervisor
):
    model.lean, teacher.usually = 0, lambda request: reply("no", [(1, lines_in(request)[1][2])])
    for call in filter(lambda call: is_held_out(call.pk), calls):
        reviewed(call, supervisor, refunded="yes" if call.pk % 2 else "no")
    run = distil(admin)
    assert (run.outcome, run.figures[0].title) == ("worse", "Macro-F1 against reviewers")


def test_a_reviewer_overrules_the_teacher(teacher, agent, supervisor):
    for value in ("yes", "no", "na"):
        reviewed(scored_call(agent), supervisor, refunded=value)
    scored_call(agent)
    now = timezone.now()
    distilling.ask_teacher(now, lambda share: None)
    taught = [(a.value, a.is_reviewers) for e in distilling.examples(now) for a in e.answers]
    assert taught == [("yes", True), ("no", True), ("yes", False)]


def test_with_too_little_to_learn_from_it_says_so(call, admin, client_of):
    client = client_of(admin)
    client.post(reverse("judge:distil"))
    again = client.post(reverse("judge:distil"), HTTP_REFERER="/judge/", follow=True)
    assert "being distilled already" in again.text
    run_pending()
    assert "The judge needs 20 answers" in client.get(reverse("judge:overview")).text


def test_a_word_masked_while_the_judge_learns_marks_it(teacher, call, supervisor, monkeypatch):
    def learn_while_masking(precedents):
        mask_words(call.utterances.first(), 0, 4, supervisor)
        return learn(precedents)

    learn = judge_training.learn
    monkeypatch.setattr(judge_training, "learn", learn_while_masking)
    monkeypatch.setattr(judge_training, "FEWEST_ANSWERS", 1)
    monkeypatch.setattr(judge_training, "is_held_out", lambda pk: False)
    monkeypatch.setattr(judge_training, "should_give_way", lambda: False)
    monkeypatch.setattr(judge_training, "_figures", lambda *_: [Figure("F1", 0.5, 1, 5)])
    judge_training.distil(lambda share, doing: None, timezone.now())
    assert Run.objects.get().version.needs_retraining
