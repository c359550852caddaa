"""A rubric as a whole: its scope, its draft's way to a version, and its history."""

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.views.decorators.http import require_POST

from callqa.accounts import audit
from callqa.accounts.access import Request, for_roles
from callqa.editor.scope_form import ScopeForm
from callqa.editor.views.frame import page, series_or_404
from callqa.editor.views.previews import trial_of
from callqa.fields.scopes import scope_in_words
from callqa.rubrics import drafts
from callqa.rubrics.clarity import score_warning
from callqa.rubrics.forms import RubricFileForm
from callqa.rubrics.models import Series
from callqa.rubrics.scopes import scope_state, set_scope
from callqa.rubrics.views import as_file
from callqa.web.seen import require_unchanged, version_of
from ml.rubric.differences import differences
from ml.rubric.file import write_rubric
from ml.rubric.form import Rubric


@for_roles("admin")
def scope(request: Request, pk: int) -> HttpResponse:
    series = series_or_404(pk)
    form = ScopeForm(series, request.POST or None)
    if form.is_valid():
        set_scope(series, **form.scope())
        words = scope_in_words(series)
        audit.record(request.user, audit.Action.RUBRIC, f"The scope of {series}: {words}")
        messages.success(request, f"Saved the scope: {words}.")
        return redirect("rubrics:rubric" if series.newest else series)
    return page(request, "scope.html", series, form=form)


@for_roles("admin")
def publish(request: Request, pk: int) -> HttpResponse:
    series = series_or_404(pk)
    scope_seen = version_of(scope_state(series))
    if request.method == "POST":
        require_unchanged(request.POST.get("scope_seen"), scope_seen, "The scope")
        version = drafts.publish_draft(series, request.user, request.POST.get("seen", ""))
        messages.success(request, f"Published {version}. Open calls are being assessed again.")
        return redirect(series)
    context = {"scope_seen": scope_seen, "score_warning": score_warning(series.working)}
    return page(request, "publish.html", series, **context, **trial_of(request, series))


@for_roles("admin")
@require_POST
def discard(request: Request, pk: int) -> HttpResponse:
    drafts.discard_draft(series_or_404(pk), request.POST.get("seen", ""))
    messages.success(request, "Discarded the draft.")
    return redirect("rubrics:rubric")


@for_roles("admin")
def versions(request: Request, pk: int) -> HttpResponse:
    series = series_or_404(pk)
    form = RubricFileForm(request.POST or None, request.FILES or None)
    if form.is_valid():
        seen = request.POST.get("seen", "")
        drafts.replace_draft(series, request.user, form.cleaned_data["file"], seen)
        messages.success(request, "The file is now the draft. Nothing is published yet.")
        return redirect("editor:publish", pk)
    published = list(series.versions.select_related("published_by").defer("text"))
    names = ["draft"] * bool(series.draft) + [str(version.number) for version in published]
    new, old = (
        given if (given := request.GET.get(side, "")) in names else default
        for side, default in (("new", names[0]), ("old", names[:2][-1]))
    )
    context = {"form": form, "versions": published, "names": names, "old": old, "new": new}
    between = differences(_named(series, old), _named(series, new))
    return page(request, "versions.html", series, between=between, **context)


def _named(series: Series, name: str) -> Rubric:
    return series.working if name == "draft" else series.versions.get(number=name).rubric


@for_roles("admin")
@require_POST
def restore(request: Request, pk: int, number: int) -> HttpResponse:
    series = series_or_404(pk)
    version = get_object_or_404(series.versions, number=number)
    drafts.replace_draft(series, request.user, version.rubric, request.POST.get("seen", ""))
    messages.success(request, f"Version {number} is now the draft. Nothing is published yet.")
    return redirect("editor:publish", pk)


@for_roles("admin")
def export(request: Request, pk: int) -> HttpResponse:
    rubric = series_or_404(pk).working
    return as_file(write_rubric(rubric), f"{rubric.key}-draft.yaml")
