from callqa.judge.backends import current_judge
from callqa.judge.models import QuestionCheck
from callqa.rubrics import drafts
from callqa.rubrics.models import Series
from ml.judge.judgement import question_digest
from ml.rubric.form import Criterion
from tests.callqa.permissions.cases import Case, the_call


def a_question(world):
    return [world.call.pk, "resolved"]


def an_own_question(world, key="was_kind"):
    series, criterion = Series.main(), Criterion(key=key, title="Was it kind?", method="judge")
    drafts.add_part(series, world.admin, criterion, "")
    return [series.pk, key]


def a_check(world):
    pk, key = an_own_question(world, "was_checked")
    criterion = Series.main().working.criterion(key)
    check = QuestionCheck.objects.create(
        question=question_digest(criterion),
        judge=current_judge().name,
        definition=criterion.model_dump(mode="json"),
        series_id=pk,
        stage="answering",
        started_by=world.admin,
    )
    check.calls.create(call=world.call, machine="yes", expected=0.9, position=1)
    return [check.pk]


CASES = {
    "judge:question": Case({"admin"}, an_own_question),
    "judge:question_trust": Case({"admin"}, an_own_question),
    "judge:check": Case({"admin"}, a_check),
    "judge:answer": Case({"admin"}, a_check, "post"),
    "judge:undo": Case({"admin"}, a_check, "post"),
    "judge:finish": Case({"admin"}, a_check, "post"),
    "judge:go_on": Case({"admin"}, a_check, "post"),
    "judge:overview": Case({"admin"}),
    "judge:distil": Case({"admin"}, method="post"),
    "judge:use_untuned": Case({"admin"}, method="post"),
    "judge:awaited_reading": Case({"supervisor"}, the_call, "post"),
    "judge:awaited": Case({"supervisor"}, a_question, "post"),
    "judge:draft_plan": Case({"admin"}, method="post"),
}
