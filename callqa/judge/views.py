from datetime import timedelta

from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST
from django_htmx.http import trigger_client_event

from callqa.accounts.access import Request, for_roles
from callqa.calls.models import Call
from callqa.jobs.models import Job, State
from callqa.judge import backlog, checking, distilling, plans
from callqa.judge.backends import Server, current_judge, teacher
from callqa.judge.explanations import explanations_of
from callqa.judge.models import Usage, Waiting
from callqa.judge.opinions import problem_of
from callqa.judge.questions import judged_versions
from callqa.judge.trust import checks_of, trust_in
from callqa.learning.models import Run
from callqa.learning.views.training import switch_off
from callqa.reviews.models import Prefill, blind_calls_of
from callqa.trained.models import ModelKind, ModelVersion, current
from ml.judge.judgement import questions_in
from ml.reader.reading import ReaderUnavailable

DAYS_SHOWN = 14
MOST_COUNTED = 100_000
LONGEST_QUESTION, LONGEST_GUIDANCE = 200, 4000


@for_roles("admin")
def overview(request: Request) -> HttpResponse:
    judge, server = current_judge(), teacher()
    names = {judge.name, server.name} if server else {judge.name}
    ended = Job.objects.finished_within(timedelta(days=1)).filter(name=distilling.JOB).last()
    context = {
        "judge": judge,
        "is_remote": isinstance(judge, Server),
        "teacher": server,
        "teacher_calls": distilling.MOST_TEACHER_CALLS,
        "problems": [problem for name in sorted(names) if (problem := problem_of(name))],
        "waiting": Waiting.objects.all()[:MOST_COUNTED].count(),
        "most_counted": MOST_COUNTED,
        "pace": backlog.seconds_a_call(),
        "checks": [
            check
            for check in checks_of(judge).values()
            if check.stage != check.Stage.DONE and checking.is_current(check)
        ],
        "rubrics": [(v, trust_in([*questions_in(v.rubric).values()])) for v in judged_versions()],
        "days": Usage.objects.all()[:DAYS_SHOWN],
        "distilling": distilling.unfinished().first(),
        "failure": ended.error if ended and ended.state == State.FAILED else "",
        "run": Run.objects.filter(kind=ModelKind.JUDGE).first(),
        "versions": ModelVersion.objects.filter(kind=ModelKind.JUDGE),
        "in_use": current(ModelKind.JUDGE),
    }
    return render(request, "judge/overview.html", context)


@require_POST
@for_roles("admin")
def distil(request: Request) -> HttpResponse:
    distilling.start(request.user)
    return redirect("judge:overview")


@require_POST
@for_roles("admin")
def use_untuned(request: Request) -> HttpResponse:
    return switch_off(
        request,
        ModelKind.JUDGE,
        audited="Switched off the tuned judge",
        told="The local judge is untuned again. Open calls will follow.",
        back="judge:overview",
    )


@require_POST
def awaited_reading(request: Request, pk: int) -> HttpResponse:
    """Polled from the page of a call that is not read yet, which also puts that call first."""
    call = get_object_or_404(Call.objects.reviewable_by(request.user), pk=pk)
    backlog.hurry(call)
    context = {
        "call": call,
        "is_supervisor": True,
        "is_polled": True,
        "is_read": call.prefills.filter(is_current=True, awaits_reading=False).exists(),
        "is_delayed": problem_of(current_judge().name) is not None,
    }
    return render(request, "judge/unread.html", context)


@require_POST
def awaited(request: Request, pk: int, key: str) -> HttpResponse:
    """Polled from the review page, which also tells the judge that somebody is waiting."""
    call = get_object_or_404(Call.objects.reviewable_by(request.user), pk=pk)
    if pk in blind_calls_of(request.user):
        return HttpResponse()
    prefill = get_object_or_404(Prefill, call=call, is_current=True)
    explanation = explanations_of(prefill, call.reviews.live().first(), is_supervisor=True).get(key)
    if explanation and not explanation.opinion:
        backlog.hurry(call)
        return HttpResponse(status=204)
    response = render(request, "judge/reasoning.html", {"explanation": explanation})
    # An answer that counts has changed the form around it too.
    has_counted = explanation and explanation.counts
    return trigger_client_event(response, "refresh") if has_counted else response


@require_POST
@for_roles("admin")
def draft_plan(request: Request) -> HttpResponse:
    question, guidance = (request.POST.get(name, "").strip() for name in ("title", "guidance"))
    context: dict[str, object] = {"plan": request.POST.get("plan", "")}
    if not question:
        context["problem"] = "Write the question first."
    elif len(question) > LONGEST_QUESTION or len(guidance) > LONGEST_GUIDANCE:
        context["problem"] = "The question or its guidance is too long to draft a plan from."
    else:
        try:
            context = {"plan": plans.draft_plan(question, guidance), "teacher": teacher()}
        except ReaderUnavailable as error:
            context["problem"] = f"{error} Try again, or write the plan yourself."
    return render(request, "judge/plan.html", context)
