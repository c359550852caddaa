from django.contrib import messages
from django.db import transaction
from django.db.models import F
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils import timezone
from django.views.decorators.http import require_POST

from callqa.accounts import audit
from callqa.accounts.access import Request, for_roles
from callqa.calls.models import Source
from callqa.intake.models import Import
from callqa.intake.sources.collecting import ask_to_collect, collections_of
from callqa.intake.sources.forms import SourceForm
from callqa.intake.sources.locations import Unreachable
from callqa.intake.sources.preview import preview
from callqa.intake.views.imports import page_of_imports
from callqa.web.seen import locked_for_saving


@for_roles("admin")
def sources(request: Request) -> HttpResponse:
    return render(request, "intake/sources.html", {"sources": Source.objects.all()})


@for_roles("admin")
def source(request: Request, pk: int) -> HttpResponse:
    shown = get_object_or_404(Source, pk=pk)
    due = collections_of(shown).unfinished().filter(run_at__lte=timezone.now())
    context = {
        "source": shown,
        "collection": due.order_by("state").first(),
        "page": page_of_imports(request, Import.objects.filter(source=shown)),
    }
    return render(request, "intake/source.html", context)


@for_roles("admin")
def edit(request: Request, pk: int | None = None) -> HttpResponse:
    # No transaction yet: the form looks at the folder, whose file server may not answer.
    with locked_for_saving(request, Source):
        edited = get_object_or_404(Source, pk=pk) if pk else Source()
        form = SourceForm(request.POST or None, instance=edited)
        if form.is_valid():
            revision = edited.revision
            with transaction.atomic():
                form.save()
                changed = "set " + (", ".join(form.changed_data) or "nothing")
                audit.record(request.user, audit.Action.SETTINGS, f"Source {edited}: {changed}")
                if edited.minutes_between or edited.revision > revision:
                    ask_to_collect(edited)
            again = " Its files will be read again." if edited.revision > revision else ""
            messages.success(request, f"Saved {edited}.{again}")
            return redirect(edited)
    return render(request, "intake/source_form.html", {"form": form, "source": edited})


@require_POST
@for_roles("admin")
def preview_names(request: Request) -> HttpResponse:
    form = SourceForm(request.POST)
    needed = ("location", "own_pattern", "time_zone")
    problems = [problem for field in needed for problem in form.errors.get(field, ())]
    samples = None
    if not request.POST.get("location", "").strip():
        problems = []
    elif not problems:
        try:
            samples = preview(form.instance)
        except Unreachable as error:
            problems = [str(error)]
    context = {"samples": samples, "problems": problems, "source": form.instance}
    return render(request, "intake/preview.html", context)


@require_POST
@for_roles("admin")
def collect(request: Request, pk: int) -> HttpResponse:
    asked = get_object_or_404(Source, pk=pk)
    ask_to_collect(asked)
    return redirect(asked)


@require_POST
@for_roles("admin")
@transaction.atomic
def read_all_again(request: Request, pk: int) -> HttpResponse:
    asked = get_object_or_404(Source, pk=pk)
    Source.objects.filter(pk=pk).update(revision=F("revision") + 1)
    ask_to_collect(asked)
    return redirect(asked)


@require_POST
@for_roles("admin")
def delete(request: Request, pk: int) -> HttpResponse:
    deleted = get_object_or_404(Source, pk=pk)
    deleted.delete()
    audit.record(request.user, audit.Action.SETTINGS, f"Removed the source {deleted}")
    messages.success(request, f"Removed {deleted}. Its calls remain.")
    return redirect("intake:sources")
