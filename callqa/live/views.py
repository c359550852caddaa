from typing import Any

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from callqa.accounts.access import Request, for_roles
from callqa.learning.views.training import switch_off
from callqa.live import charts, schedule
from callqa.live.forecasts import advice_for, load_trial, load_warning, policy_of
from callqa.live.forms import BusinessModelForm, LogForm
from callqa.live.logs import import_later
from callqa.live.models import BusinessModel, LiveDialogue, Log, LogImport
from callqa.trained.models import WARNINGS, ModelKind, current
from callqa.web.seen import locked_for_saving
from ml.escalation.wording import sentence

MOST_ON_THE_BOARD = 200
IMPORTS_A_PAGE = 20


@for_roles("supervisor")
def board(request: Request) -> HttpResponse:
    going = LiveDialogue.objects.visible_to(request.user).in_progress()
    rows = going.riskiest_first().select_related("agent", "team")
    context = {
        "dialogues": rows.defer("turns", "answers", "digests", "secrets")[:MOST_ON_THE_BOARD],
        "count": going.count(),
    }
    return render(request, "live/board.html", context)


@for_roles("supervisor")
def dialogue(request: Request, pk: int) -> HttpResponse:
    found = get_object_or_404(LiveDialogue.objects.visible_to(request.user), pk=pk)
    turns = list(zip(found.said, found.answers, strict=False))
    context = {"dialogue": found, "turns": turns, "answer": found.answers[-1]}
    return render(request, "live/dialogue.html", context)


@for_roles("admin")
def escalation(request: Request) -> HttpResponse:
    business = BusinessModel.current()
    with locked_for_saving(request, BusinessModel):
        form = BusinessModelForm(request.POST or None, instance=BusinessModel.current())
        if form.is_valid():
            form.save()
            if "scheme" in form.changed_data and Log.objects.exists():
                schedule.train_later(ModelKind.BOT_WARNING, request.user)
            messages.success(request, "Saved.")
            return redirect("live:escalation")
    context = _state(ModelKind.BOT_WARNING)
    context.update(form=form, prices=business.prices)
    if version := context["version"]:
        trial = load_trial(version.folder)
        context |= {"policy": policy_of(version), "charts": [charts.accuracy_chart(trial)]}
        if business.prices and (advice := advice_for(version.folder, business.prices)):
            context["advice"] = advice
            context["results"] = [("One decision", advice.fixed), ("Dynamic", advice.dynamic)]
            context["charts"].append(charts.cost_chart(trial, business.prices, advice))
    return render(request, "live/escalation.html", context)


@for_roles("admin")
def rules(request: Request) -> HttpResponse:
    shelves = [_state(kind) for kind in WARNINGS]
    for shelf in shelves:
        by_turn = load_warning(shelf["version"].folder).by_turn if shelf["version"] else ()
        shelf["turns"] = [
            [(sentence(rule), rule.odds_ratio) for rule in each.rules] for each in by_turn
        ]
    context = {"shelves": shelves, "work": schedule.work_under_way()}
    return render(request, "live/rules.html", context)


@for_roles("admin")
def logs(request: Request) -> HttpResponse:
    form = LogForm(request.POST or None, request.FILES or None)
    if form.is_valid():
        import_later(form.cleaned_data["file"])
        return redirect("live:logs")
    page = Paginator(LogImport.objects.all(), IMPORTS_A_PAGE).get_page(request.GET.get("page"))
    context = {"form": form, "page": page} | _state(ModelKind.BOT_WARNING)
    return render(request, "live/logs.html", context)


@require_POST
@for_roles("admin")
def delete_import(request: Request, pk: int) -> HttpResponse:
    get_object_or_404(LogImport.objects.exclude(summary=""), pk=pk).delete()
    messages.success(request, "Deleted, with its dialogues. The next model will not have them.")
    return redirect("live:logs")


@require_POST
@for_roles("admin")
def train(request: Request, kind: str) -> HttpResponse:
    schedule.train_later(ModelKind(kind), request.user)
    return redirect("live:rules")


@require_POST
@for_roles("admin")
def use_no_warning(request: Request, kind: str) -> HttpResponse:
    return switch_off(
        request,
        ModelKind(kind),
        audited=f"Switched off: {ModelKind(kind).label}",
        told="Switched off. The Models page can put any version back in use.",
        back="live:rules",
    )


def _state(kind: ModelKind) -> dict[str, Any]:
    return {
        "kind": kind,
        "version": current(kind),
        "run": schedule.last_run(kind),
        "work": schedule.work_under_way(),
    }
