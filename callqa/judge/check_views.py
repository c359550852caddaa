"""The pages on which an admin checks the judge's answers to a question."""

from typing import Any

from django.contrib import messages
from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from callqa.accounts.access import Request, for_roles
from callqa.accounts.models import User
from callqa.jobs.models import Job, State
from callqa.jobs.queue import job_key
from callqa.judge import backlog, checking
from callqa.judge.backends import current_judge
from callqa.judge.models import CheckedCall, QuestionCheck
from callqa.judge.opinions import problem_of
from callqa.judge.questions import judged_versions
from callqa.judge.trust import trust_in
from callqa.refusal import Refusal
from callqa.rubrics.models import Series
from ml.assessment import UNSURE, Method
from ml.judge.judgement import questions_in
from ml.rubric.form import Criterion

Stage = QuestionCheck.Stage

# Each answer has a digit for a key, as on the review page.
DIGITS = "123456789"
LONGEST_ID = 18


def _criterion_or_404(request: Request, series: Series, key: str) -> Criterion:
    """The criterion as the editor shows it or, with `?published`, as it was last published."""
    newest = series.newest if "published" in request.GET else None
    rubric = newest.rubric if newest else series.working
    if criterion := next((each for each in rubric.criteria if each.key == key), None):
        return criterion
    raise Http404


@for_roles("admin")
def question_trust(request: Request, pk: int, key: str) -> HttpResponse:
    """Whether the question counts. The editor asks again after each edit."""
    series = get_object_or_404(Series, pk=pk)
    context = {"series": series, "criterion": _criterion_or_404(request, series, key)}
    return render(request, "judge/trust.html", context)


@for_roles("admin")
def question(request: Request, pk: int, key: str) -> HttpResponse:
    """Lead to the question's check, or offer to start one."""
    series = get_object_or_404(Series, pk=pk)
    criterion = _criterion_or_404(request, series, key)
    if criterion.method != Method.JUDGE:
        raise Refusal("Only a question that the judge answers can be checked.")
    if request.method == "POST":
        return redirect(checking.start(series, criterion, request.user))
    if found := trust_in([criterion])[0].check:
        return redirect(found)
    context = {
        "series": series,
        "criterion": criterion,
        "calls": checking.CALLS_AT_FIRST,
        "answers": checking.ANSWERS_A_ROUND,
        "pace": backlog.seconds_a_call(),
    }
    return render(request, "judge/check_start.html", context)


@for_roles("admin")
def check(request: Request, pk: int) -> HttpResponse:
    found = get_object_or_404(QuestionCheck.objects.select_related("series"), pk=pk)
    criterion = found.criterion
    context = {"check": found, "series": found.series, "criterion": criterion}
    if not checking.is_current(found):
        return render(request, "judge/check_outdated.html", context)
    if found.stage == Stage.ANSWERING:
        return render(request, "judge/check_call.html", context | _next_call(found, request.user))
    if found.stage == Stage.DONE:
        return render(request, "judge/check_result.html", context | _result(found, request.user))
    return render(request, "judge/check_progress.html", context | _progress(found))


def _progress(check: QuestionCheck) -> dict[str, Any]:
    name = checking.READ_JOB if check.stage == Stage.READING else "judge.measure_check"
    job = Job.objects.filter(key=job_key(name, {"check": check.pk})).order_by("pk").last()
    total, left = check.calls.count(), check.calls.filter(machine="").count()
    return {
        "total": total,
        "asked": total - left,
        "left": left,
        "pace": backlog.seconds_a_call(),
        "problem": problem_of(current_judge().name),
        "job": job,
        # The job may have ended since the check was fetched, so the page goes on polling.
        "has_stopped": job is None or job.state in (State.DONE, State.FAILED),
    }


def _next_call(check: QuestionCheck, user: User) -> dict[str, Any]:
    """All that the page holds of the judge's answer is the lines that it cited."""
    pending, done = checking.pending(check), checking.answered_this_round(check)
    row = pending.filter(call__in=checking.calls_open_to(user)).select_related("call").first()
    lines = list(row.call.utterances.defer("words")) if row else []
    titles = check.criterion.answer_titles.items()
    return {
        "call": row.call if row else None,
        "lines": lines,
        "cited": [line for line in lines if row and line.pk in row.evidence],
        "options": [(*each, DIGITS[at : at + 1]) for at, each in enumerate(titles)],
        "skipped": CheckedCall.SKIPPED,
        "done": done,
        "left": pending.count(),
        "can_undo": checking.last_answer(check, user) is not None,
        "unsure": check.calls.filter(machine=UNSURE).count(),
    }


def _result(check: QuestionCheck, user: User) -> dict[str, Any]:
    titles, compared = check.criterion.answer_titles, checking.compared(check)
    differing = [row for row in compared if row.measured != row.value]
    visible = checking.calls_open_to(user).in_bulk([row.call_id for row in differing])
    shown = [
        {
            "call": (call := visible[row.call_id]),
            "person": titles[row.value],
            "judge": titles.get(row.measured),
            "lines": call.utterances.filter(pk__in=row.evidence).defer("words"),
        }
        for row in differing
        if row.call_id in visible
    ]
    return {
        "question": trust_in([check.criterion])[0],
        "is_published": any(check.question in questions_in(v.rubric) for v in judged_versions()),
        "disagreements": shown,
        "hidden": len(differing) - len(shown),
        "asked": check.calls.count(),
        "unsure": check.calls.filter(machine=UNSURE).count(),
        "left_out": check.calls.exclude(value="").count() - len(compared),
        "answers": checking.ANSWERS_A_ROUND,
    }


@require_POST
@for_roles("admin")
def answer(request: Request, pk: int) -> HttpResponse:
    found, call = get_object_or_404(QuestionCheck, pk=pk), request.POST.get("call", "")
    if not call.isdecimal() or len(call) > LONGEST_ID:
        raise Refusal("The answer names no call.")
    checking.answer(found, int(call), request.POST.get("value", ""), request.user)
    return redirect(found)


@require_POST
@for_roles("admin")
def undo(request: Request, pk: int) -> HttpResponse:
    if call := checking.undo(found := get_object_or_404(QuestionCheck, pk=pk), request.user):
        messages.success(request, f"Took back your answer about {call}.")
    return redirect(found)


@require_POST
@for_roles("admin")
def finish(request: Request, pk: int) -> HttpResponse:
    checking.finish(found := get_object_or_404(QuestionCheck, pk=pk))
    return redirect(found)


@require_POST
@for_roles("admin")
def go_on(request: Request, pk: int) -> HttpResponse:
    """Start the next round, or take up one whose job has stopped."""
    found = get_object_or_404(QuestionCheck, pk=pk)
    # As it is now: it may have gained a rule for N/A, which leaves it the same question.
    criterion = checking.questions_asked().get(found.question, found.criterion)
    return redirect(checking.start(found.series, criterion, request.user))
