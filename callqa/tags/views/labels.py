"""The admin's pages for conflicts, and for labels in files."""

from django.core.paginator import Paginator
from django.http import Http404, HttpResponse, StreamingHttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from callqa.accounts.access import Request, for_roles
from callqa.refusal import Refusal
from callqa.rubrics.scopes import all_rubrics
from callqa.tags import labelling
from callqa.tags.conflicts import conflicts_of, disputed_tags
from callqa.tags.files import exporting
from callqa.tags.files.importing import accept_file
from callqa.tags.forms import LabelFileForm, posted_label
from callqa.tags.models import LabelFile, Sentence
from callqa.tags.views.workbench import send_clip
from callqa.web.downloads import send_csv, send_export

CONFLICTS_A_PAGE = 10
FILES_A_PAGE = 10
JSON_LINES = "application/jsonl; charset=utf-8"


@for_roles("admin")
def conflicts(request: Request) -> HttpResponse:
    sentences = Sentence.objects.decidable_by(request.user).order_by("pk")
    sentences = sentences.select_related("utterance__call__agent").prefetch_related("labels__by")
    page = Paginator(sentences, CONFLICTS_A_PAGE).get_page(request.GET.get("page"))
    shown = conflicts_of(list(page), all_rubrics().tags)
    return render(request, "tags/conflicts.html", {"page": page, "shown": shown})


@require_POST
@for_roles("admin")
def decide(request: Request, pk: int) -> HttpResponse:
    if (sentence := Sentence.objects.decidable_by(request.user).filter(pk=pk).first()) is None:
        raise Refusal("This sentence is no longer in conflict.")
    disputed = disputed_tags(sentence, all_rubrics().tags)
    labelling.decide(sentence, request.user, *posted_label(request.POST, disputed))
    return redirect("tags:conflicts")


@for_roles("admin")
def conflict_clip(request: Request, pk: int) -> HttpResponse:
    sentence = get_object_or_404(Sentence.objects.decidable_by(request.user), pk=pk)
    if sentence.utterance is None:
        raise Http404
    return send_clip(request, sentence.utterance)


@for_roles("admin")
def files(request: Request) -> HttpResponse:
    form = LabelFileForm(request.POST or None, request.FILES or None)
    if form.is_valid():
        accept_file(form.cleaned_data["file"], request.user)
        return redirect("tags:files")
    every = LabelFile.objects.select_related("by", "job")
    page = Paginator(every, FILES_A_PAGE).get_page(request.GET.get("page"))
    context = {
        "form": form,
        "page": page,
        "is_busy": any(not file.is_finished for file in page),
        "labelled": Sentence.objects.count(),
    }
    return render(request, "tags/files.html", context)


@for_roles("admin")
def export(request: Request, suffix: str) -> StreamingHttpResponse:
    tags = all_rubrics().tags
    if suffix == "csv":
        return send_csv(request.user, "labels", exporting.csv_rows(tags))
    if suffix == "jsonl":
        return send_export(request.user, "labels", suffix, JSON_LINES, exporting.json_lines(tags))
    raise Http404
