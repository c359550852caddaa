"""The admin's page on what CallQA has learned of the centre's speech."""

from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from callqa.accounts.access import Request, for_roles
from callqa.jobs.queue import enqueue
from callqa.learning import speech_schedule
from callqa.learning.models import Run
from callqa.learning.views.training import switch_off
from callqa.refusal import Refusal
from callqa.rubrics.scopes import versions_in_use
from callqa.scoring.hints import accusing_in
from callqa.trained.models import ModelKind, current
from callqa.tuning import tuned, vocabulary
from callqa.tuning.corrections import recorded_corrections
from ml.speech.vocabulary import CALLS_FOR_A_NAME, CALLS_FOR_A_WORD, Term


@for_roles("admin")
def speech(request: Request) -> HttpResponse:
    learned = _learned()
    context = {
        "terms": [each.term for each in learned if not each.is_removed],
        "removed": [each.term for each in learned if each.is_removed],
        "calls_for_a_name": CALLS_FOR_A_NAME,
        "calls_for_a_word": CALLS_FOR_A_WORD,
        "most_terms": vocabulary.MOST_TERMS,
        "model": tuned.speech_model(),
        "obstacle": tuned.why_not_tunable(),
        "current": current(ModelKind.SPEECH),
        "in_use": tuned.version_in_use(),
        "lines": recorded_corrections().count(),
        "enough": speech_schedule.ENOUGH_LINES,
        "job": speech_schedule.under_way(),
        "run": Run.objects.filter(kind=ModelKind.SPEECH).first(),
    }
    return render(request, "tuning/speech.html", context)


@require_POST
@for_roles("admin")
def tune(request: Request) -> HttpResponse:
    if obstacle := tuned.why_not_tunable():
        raise Refusal(obstacle)
    if not speech_schedule.under_way():
        enqueue(speech_schedule.JOB, by=request.user.pk)
    return redirect("tuning:speech")


@require_POST
@for_roles("admin")
def use_untuned(request: Request) -> HttpResponse:
    return switch_off(
        request,
        ModelKind.SPEECH,
        audited="Went back to the untuned speech model",
        told="New recordings will be heard by the untuned speech model.",
    )


@require_POST
@for_roles("admin")
def remove_term(request: Request) -> HttpResponse:
    vocabulary.remove_term(_chosen_term(request), request.user)
    return redirect("tuning:speech")


@require_POST
@for_roles("admin")
def restore_term(request: Request) -> HttpResponse:
    vocabulary.restore_term(_chosen_term(request), request.user)
    return redirect("tuning:speech")


def _learned() -> list[vocabulary.Learned]:
    return vocabulary.learned_terms(accusing_in(each.rubric for each in versions_in_use()))


def _chosen_term(request: Request) -> Term:
    for each in _learned():
        if each.term.text == request.POST.get("term"):
            return each.term
    raise Refusal("That term has changed since the page was loaded, so nothing was done.")
