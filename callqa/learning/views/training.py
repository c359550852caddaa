"""The admin's Models page."""

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from callqa.accounts import audit
from callqa.accounts.access import Request, for_roles
from callqa.jobs.queue import enqueue
from callqa.learning import overview, schedule
from callqa.learning.models import Run
from callqa.trained.models import ModelKind, ModelVersion
from callqa.trained.versions import make_current, use_none

RUNS_A_PAGE = 10


@for_roles("admin")
def models(request: Request) -> HttpResponse:
    runs = Run.objects.select_related("version", "against", "started_by")
    in_full, features = "all" in request.GET, overview.ranker_features()
    strongest = features if in_full else features[: overview.FEATURES_SHOWN]
    context = {
        "work": overview.work_under_way(),
        "shelves": overview.shelves(in_full=in_full),
        "features": strongest,
        "weaker_features": len(features) - len(strongest),
        "ranker_predates_reader": overview.ranker_predates_reader(),
        "silenced": overview.silenced_criteria(),
        "news": schedule.news(),
        "enough_calls": schedule.ENOUGH_CALLS,
        "enough_sentences": schedule.ENOUGH_SENTENCES,
        "page": Paginator(runs, RUNS_A_PAGE).get_page(request.GET.get("page")),
    }
    return render(request, "learning/models.html", context)


@require_POST
@for_roles("admin")
def train(request: Request) -> HttpResponse:
    if not schedule.is_training():
        enqueue("learning.train", by=request.user.pk)
    return redirect("learning:models")


@require_POST
@for_roles("admin")
def use(request: Request, pk: int) -> HttpResponse:
    version = get_object_or_404(ModelVersion, pk=pk)
    make_current(version)
    audit.record(request.user, audit.Action.SETTINGS, f"Model in use: {version}")
    calls = "New recordings" if version.kind == ModelKind.SPEECH else "Open calls"
    messages.success(request, f"Now using {str(version).lower()}. {calls} will follow.")
    return redirect("learning:models")


@require_POST
@for_roles("admin")
def use_no_ranker(request: Request) -> HttpResponse:
    return switch_off(
        request,
        ModelKind.RANKER,
        audited="Switched off the ranker",
        told="Now using no ranker. Open calls will follow.",
    )


@require_POST
@for_roles("admin")
def use_shipped_heads(request: Request) -> HttpResponse:
    return switch_off(
        request,
        ModelKind.READER,
        audited="Went back to the reader's shipped heads",
        told="Now using the shipped heads. Open calls will follow.",
    )


@require_POST
@for_roles("admin")
def use_shipped_mood(request: Request) -> HttpResponse:
    return switch_off(
        request,
        ModelKind.MOOD,
        audited="Went back to the shipped mood model",
        told="Now using the shipped mood model. Open calls will follow.",
    )


def switch_off(
    request: Request, kind: ModelKind, *, audited: str, told: str, back: str = "learning:models"
) -> HttpResponse:
    """Use no trained version of this kind, and go back to the page that asked."""
    use_none(kind)
    audit.record(request.user, audit.Action.SETTINGS, audited)
    messages.success(request, told)
    return redirect(back)
