from collections.abc import Iterable
from typing import Any

from django.conf import settings
from django.contrib import messages
from django.http import Http404, HttpResponse
from django.http.response import HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST

from callqa.accounts.access import Request, for_roles
from callqa.digests.watching import set_watch
from callqa.reports import exports, saved_filters
from callqa.reports.catalogue import REPORTS
from callqa.reports.drawing import Drawing
from callqa.reports.field_values import suggestions
from callqa.reports.forms import ReportForm, SaveForm, SearchForm
from callqa.reports.models import SavedFilter
from callqa.reports.search.results import Search
from callqa.reports.tallies import Tally
from callqa.reviews.forms import QueueForm
from callqa.web.downloads import send_csv, send_xlsx
from callqa.web.middleware import back

# On a page. An export holds them all.
MOST_GROUPS = 100


@for_roles("supervisor", "agent")
def search(request: Request) -> HttpResponse:
    user, form = request.user, SearchForm(request.user, request.GET)
    found = Search(user, form.selection(), request.GET.get("page")) if form.is_valid() else None
    saved = saved_filters.filters_for(user)
    context = {
        "form": form,
        "found": found,
        "saved": saved,
        "current": next((each for each in saved if each.query == form.query), None),
        "watched": set(user.watches.values_list("saved", flat=True)),
    }
    return render(request, "reports/search.html", context)


@require_POST
@for_roles("supervisor", "agent")
def save_filter(request: Request) -> HttpResponse:
    user, given = request.user, SaveForm(request.POST).values()
    form = SearchForm(user, request.GET)
    form.selection()
    saved = saved_filters.save_filter(user, given["name"], form.query, is_shared=given["is_shared"])
    set_watch(saved, user, is_wanted=given["notifies"])
    messages.success(request, f'Saved the filter "{saved}".')
    return redirect(f"{reverse('reports:search')}?{form.query}")


def usable_filter(request: Request, pk: int) -> SavedFilter:
    for saved in saved_filters.filters_for(request.user):
        if saved.pk == pk:
            return saved
    raise Http404


def saved_filter(request: Request, pk: int) -> HttpResponse:
    """Where notices lead, so that they need not hold a search's words."""
    return redirect(f"{reverse('reports:search')}?{usable_filter(request, pk).query}")


@require_POST
def delete_filter(request: Request, pk: int) -> HttpResponse:
    saved_filters.delete_filter(get_object_or_404(request.user.saved_filters, pk=pk))
    return back(request)


@for_roles("supervisor", "admin")
def report(request: Request, name: str = "scores") -> HttpResponse:
    if name not in REPORTS:
        raise Http404
    form = ReportForm(request.user, request.GET)
    context: dict[str, Any] = {"form": form, "name": name, "names": REPORTS}
    if form.is_valid():
        tally = context["tally"] = _tally(request, form, MOST_GROUPS)
        context["drawings"] = [Drawing(panel, form.links()) for panel in REPORTS[name](tally)]
    return render(request, "reports/report.html", context)


def _tally(request: Request, form: ReportForm, most_groups: int | None = None) -> Tally:
    selection, by = form.selection(), form.cleaned_data["by"]
    return Tally(request.user, selection, is_totals=form.is_totals, by=by, most_groups=most_groups)


@for_roles("supervisor", "agent", "admin")
def field_values(request: Request) -> HttpResponse:
    return render(request, "reports/field_values.html", {"suggestions": suggestions(request.user)})


@for_roles("supervisor", "admin")
def export_report(request: Request, name: str, suffix: str) -> HttpResponseBase:
    if name not in REPORTS:
        raise Http404
    panels = list(REPORTS[name](_tally(request, ReportForm(request.user, request.GET))))
    return _download(request, exports.report_rows(panels), name, suffix)


@for_roles("supervisor", "agent")
def export_search(request: Request, suffix: str) -> HttpResponseBase:
    found = SearchForm(request.user, request.GET).selection().calls_of(request.user)
    ids = found.values_list("pk", flat=True).iterator()
    return _download(
        request, exports.call_rows(ids, request.user, _site_url(request)), "calls", suffix
    )


@for_roles("supervisor")
def export_queue(request: Request, suffix: str) -> HttpResponseBase:
    form = QueueForm(request.user, request.GET)
    form.require_valid()
    ids = form.queue().rows().values_list("pk", flat=True)
    rows = exports.call_rows(ids.iterator(), request.user, _site_url(request))
    return _download(request, rows, "queue", suffix)


def _site_url(request: Request) -> str:
    if settings.HAS_PUBLIC_URL:
        return settings.PUBLIC_URL
    return request.build_absolute_uri("/").removesuffix("/")


def _download(
    request: Request, rows: Iterable[exports.Row], name: str, suffix: str
) -> HttpResponseBase:
    if suffix == "xlsx":
        return send_xlsx(request.user, name, rows)
    return send_csv(request.user, name, rows)
