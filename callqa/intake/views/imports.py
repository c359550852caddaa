from pathlib import Path

from django.contrib import messages
from django.core.paginator import Page, Paginator
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.template.defaultfilters import pluralize
from django.views.decorators.http import require_POST

from callqa.accounts.access import Request, for_roles
from callqa.calls.models import Call
from callqa.intake import uploads
from callqa.intake.formats import reading_order
from callqa.intake.forms import UploadForm
from callqa.intake.models import Import, ImportQuerySet, Outcome
from callqa.intake.retrying import stop_waiting
from callqa.intake.sources.collecting import retry_failed
from callqa.jobs.models import Job, State


@for_roles("supervisor", "admin")
def upload(request: Request) -> HttpResponse:
    sent = (request.POST, request.FILES) if request.method == "POST" else ()
    form = UploadForm(request.user, *sent)
    if form.is_valid():
        # Someone is watching an upload, so it goes ahead of any backlog.
        taking = uploads.Upload(form.start_import(), form.details(), priority=1)
        for file in sorted(form.cleaned_data["files"], key=lambda file: reading_order(file.name)):
            taking.take(Path(file.temporary_file_path()), file.name)
            file.close()
        return redirect(taking.batch)
    page = page_of_imports(request, Import.objects.visible_to(request.user))
    return render(request, "intake/upload.html", {"form": form, "page": page})


def page_of_imports(request: Request, imports: ImportQuerySet) -> Page[Import]:
    listed = imports.select_related("started_by").with_sizes()
    return Paginator(listed, 15).get_page(request.GET.get("page"))


@for_roles("supervisor", "admin")
def import_page(request: Request, pk: int) -> HttpResponse:
    batch = get_object_or_404(Import.objects.visible_to(request.user), pk=pk)
    files = batch.files.with_state().select_related("call__queue_entry", "call__agent")
    if (state := request.GET.get("state")) in Outcome.values:
        files = files.in_state(state)
    elif state == "doubted":
        files = files.exclude(doubts=[])
    page = Paginator(files, 100).get_page(request.GET.get("page"))
    running = Job.objects.filter(name="scoring.transcribe", state=State.RUNNING)
    progress = {stage.arguments["call"]: stage.progress for stage in running}
    reading = Job.objects.filter(name=uploads.JOB, state=State.RUNNING)
    readers = {job.arguments["file"]: job for job in reading}
    calls = [file.call_id for file in page if file.call_id]
    visible = Call.objects.visible_to(request.user).filter(pk__in=calls)
    tally = batch.tally()
    context = {
        "batch": batch,
        "tally": tally,
        "total": sum(tally.values()),
        "doubted": batch.files.exclude(doubts=[]).count(),
        "page": page,
        "rows": [(file, progress.get(file.call_id), readers.get(file.pk)) for file in page],
        "visible": set(visible.values_list("pk", flat=True)),
    }
    return render(request, "intake/import.html", context)


@require_POST
@for_roles("supervisor", "admin")
def retry(request: Request, pk: int, file: int | None = None) -> HttpResponse:
    batch = get_object_or_404(Import.objects.visible_to(request.user), pk=pk)
    files = batch.files.filter(pk=file) if file else batch.files.all()
    if file:
        stop_waiting(get_object_or_404(files))
    if lost := retry_failed(batch, files):
        advice = f"Correct {lost:,} file{pluralize(lost)} and import {pluralize(lost, 'it,them')}"
        messages.error(request, f"{advice} again: CallQA keeps no copy of what it cannot read.")
    return redirect(batch)
