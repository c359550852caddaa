from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.http import content_disposition_header
from django.views.decorators.http import require_POST

from callqa.accounts import audit
from callqa.accounts.access import Request, for_roles
from callqa.rubrics import scopes
from callqa.rubrics.drafts import keys_ever_used, replace_draft, start_rubric
from callqa.rubrics.forms import NewRubricForm
from callqa.rubrics.models import RubricVersion, Series
from callqa.rubrics.starter_offer import starter_offer
from callqa.rubrics.versions import current_version, shipped_rubrics


@for_roles("admin")
def rubrics(request: Request) -> HttpResponse:
    form = NewRubricForm(request.POST or None)
    if form.is_valid():
        model = form.starting_point(keys_ever_used())
        series = start_rubric(form.cleaned_data["title"], model, request.user)
        messages.success(request, "The draft is ready. First say which calls it is for.")
        return redirect("editor:scope", series.pk)
    every = Series.objects.select_related("drafted_by")
    context = {"form": form, "every": every, "offer": starter_offer()}
    return render(request, "rubrics/rubrics.html", context)


@for_roles("admin")
@require_POST
def draft_starter(request: Request) -> HttpResponse:
    main, starter = current_version().series, shipped_rubrics()[0]
    replace_draft(main, request.user, starter, request.POST.get("seen", ""))
    messages.success(request, "The new starter is now the draft. Nothing is published yet.")
    return redirect("editor:publish", main.pk)


@for_roles("admin")
@require_POST
def put_first(request: Request, pk: int) -> HttpResponse:
    series = get_object_or_404(Series, pk=pk)
    scopes.put_first(series)
    audit.record(request.user, audit.Action.RUBRIC, f"Put {series} first")
    return redirect("rubrics:rubric")


@for_roles("admin")
@require_POST
def make_main(request: Request, pk: int) -> HttpResponse:
    series = get_object_or_404(Series, pk=pk)
    former = scopes.make_main(series)
    audit.record(request.user, audit.Action.RUBRIC, f"Made {series} the main rubric")
    messages.success(request, f"“{series}” is now the main rubric, and “{former}” is retired.")
    return redirect("rubrics:rubric")


@for_roles("admin")
def download(request: Request, number: int) -> HttpResponse:
    version = get_object_or_404(RubricVersion, number=number)
    return as_file(version.text, f"{version.rubric.key}-{number}.yaml")


def as_file(text: str, name: str) -> HttpResponse:
    headers = {"Content-Disposition": content_disposition_header(True, name)}
    return HttpResponse(text, "application/yaml", headers=headers)
