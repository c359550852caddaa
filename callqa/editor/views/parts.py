"""Adding, editing and deleting one part of a draft."""

from typing import Any

from django.contrib import messages
from django.db import transaction
from django.http import Http404, HttpResponse, JsonResponse
from django.shortcuts import redirect
from django.urls import reverse
from django.views.decorators.http import require_POST
from django_htmx.http import trigger_client_event

from callqa.accounts.access import Request, for_roles
from callqa.editor.additions import ADDITIONS, BorrowedTag, NewOption, NewPart, NewTag
from callqa.editor.fields import RuleField
from callqa.editor.forms import PartForm, form_for
from callqa.editor.samples import field_values
from callqa.editor.views.frame import page, part_or_404, series_or_404, url_of
from callqa.editor.views.outline import entries_of
from callqa.refusal import Refusal
from callqa.rubrics import drafts
from callqa.rubrics.models import Series
from ml.rubric.combining import with_borrowed_tag
from ml.rubric.differences import NOUNS
from ml.rubric.editing import (
    Part,
    Shelf,
    all_parts,
    fingerprint,
    new_key,
    shelf_of,
    title_of,
    users_of,
)
from ml.rubric.form import Criterion, Option, Rubric, Section
from ml.rubric.metrics import METRICS
from ml.rubric.sentences import OPERATORS, UNITS, in_words


@for_roles("admin")
def edit(request: Request, pk: int, shelf: str, key: str) -> HttpResponse:
    series = series_or_404(pk)
    rubric = series.working
    if request.method == "POST":
        return _save(request, series, shelf, key)
    part = part_or_404(rubric, shelf, key)
    context = _entry(series, rubric, part, form_for(rubric, part))
    context["users"] = _linked(series, users_of(rubric, part))
    if isinstance(part, Criterion):
        context |= {"criterion": part, "vocabulary": _vocabulary(series, rubric)}
    return page(request, f"{type(part).__name__.lower()}.html", series, **context)


def _save(request: Request, series: Series, shelf: str, key: str) -> HttpResponse:
    """Save a part's form to the draft, unless it is invalid or someone else changed the part.

    The response holds what surrounds the fields and never the fields, so no typing is lost.
    """
    rubric = series.working
    try:
        part = part_or_404(rubric, shelf, key)
    except Http404:
        return page(request, "part.html#gone", series)
    form = form_for(rubric, part, request.POST)
    seen = request.POST.get("overwrite") or request.POST.get("seen", "")
    if form.is_valid() and part.model_copy(update=form.values()) == part:
        # It changes nothing: it may be a second try at a save whose reply was lost.
        seen = fingerprint(part)
    is_conflict = seen != fingerprint(part)
    if not is_conflict and form.is_valid():
        try:
            rubric = drafts.update_part(series, request.user, part, seen, form.values())
        except drafts.Unfit as unfit:
            form.add_refusal(unfit)
        except drafts.Conflict:
            is_conflict = True
    is_saved = not (is_conflict or form.errors)
    if is_saved:
        part = all_parts(rubric)[shelf_of(part), key]
    context = _entry(series, rubric, part, form) | {"is_conflict": is_conflict, "oob": True}
    response = page(request, "part.html#saved", series, is_saved=is_saved, **context)
    return trigger_client_event(response, "saved" if is_saved else "unsaved")


def _entry(series: Series, rubric: Rubric, part: Part, form: PartForm) -> dict[str, Any]:
    rules = [name for name, field in form.fields.items() if isinstance(field, RuleField)]
    texts = form.cleaned_data if form.is_bound and not form.errors else {}
    if not form.is_bound:
        texts = {name: form[name].initial for name in rules}
    is_entry = isinstance(part, Section | Criterion)
    entries = entries_of(rubric) if is_entry else []
    return {
        "part": part,
        "title": title_of(part),
        "noun": NOUNS[type(part)],
        "shelf": shelf_of(part).value,
        "form": form,
        "seen": fingerprint(part),
        "sentences": {name: in_words(texts.get(name, ""), rubric) for name in rules}.items(),
        "share": next((e["share"] for e in entries if e["node"].key == part.key), None),
    }


def _linked(series: Series, parts: list[Part]) -> list[tuple[str, str]]:
    return [(title_of(part), url_of(series, part)) for part in parts]


def _vocabulary(series: Series, rubric: Rubric) -> dict[str, Any]:
    """What the rule builder's lists offer."""
    tags = sorted(rubric.tags, key=lambda tag: tag.title.casefold())
    return {
        "tags": [(tag.key, tag.title) for tag in tags],
        "judged": [tag.key for tag in tags if tag.quality],
        "modules": [(module.key, module.title) for module in rubric.modules],
        "metrics": [(key, metric.title) for key, metric in METRICS.items()],
        "units": {key: UNITS[metric.unit] for key, metric in METRICS.items()},
        "operators": list(OPERATORS.items()),
        "fields": field_values(),
        "matchesUrl": reverse("editor:matches", args=[series.pk]),
        "phraseUrl": reverse("editor:phrase", args=[series.pk]),
    }


@for_roles("admin")
def add(request: Request, pk: int, kind: str) -> HttpResponse:
    series = series_or_404(pk)
    if kind not in ADDITIONS:
        raise Http404
    form = ADDITIONS[kind](series.working, request.POST or None, request.GET.dict())
    if part := _added(request, series, form):
        return redirect(url_of(series, part.children[0] if isinstance(part, Section) else part))
    return page(request, "add.html", series, form=form, noun=kind.replace("-", " "))


@for_roles("admin")
@require_POST
@transaction.atomic
def add_phrase(request: Request, pk: int) -> HttpResponse:
    """The rule builder's way to a phrase's tag, which is made if the draft has none."""
    series = series_or_404(pk)
    # Or two presses at once would both find none.
    series.lock()
    form = NewTag(series.working, request.POST, {})
    if part := form.twin() or _added(request, series, form):
        return JsonResponse({"key": part.key, "title": title_of(part)})
    return JsonResponse({"error": " ".join(str(e) for each in form.errors.values() for e in each)})


@for_roles("admin")
def borrow(request: Request, pk: int) -> HttpResponse:
    series = series_or_404(pk)
    form = BorrowedTag(series.working, request.POST or None)
    if form.is_valid():
        key = form.cleaned_data["tag"]
        drafts.edit(
            series, request.user, lambda own: with_borrowed_tag(own, form.lenders[key], key)
        )
        return redirect("editor:part", pk, Shelf.TAGS.value, key)
    return page(request, "add.html", series, form=form, noun="tag from another rubric")


def _added(request: Request, series: Series, form: NewPart) -> Part | None:
    if not form.is_valid():
        return None
    part = form.part()
    try:
        drafts.add_part(series, request.user, part, form.cleaned_data.get("parent", ""))
    except Refusal as refusal:
        form.add_error(
            None, refusal.sentence if isinstance(refusal, drafts.Unfit) else str(refusal)
        )
        return None
    return part


@for_roles("admin")
def delete(request: Request, pk: int, shelf: str, key: str) -> HttpResponse:
    series = series_or_404(pk)
    rubric = series.working
    part = part_or_404(rubric, shelf, key)
    if isinstance(part, Rubric):
        raise Http404
    if request.method == "POST":
        drafts.delete_part(series, request.user, part, request.POST.get("seen", ""))
        messages.success(request, f"Deleted “{title_of(part)}” from the draft.")
        return redirect("editor:outline" if shelf == Shelf.FORM else "editor:tags", pk)
    users, seen = _linked(series, users_of(rubric, part)), fingerprint(part, whole=True)
    context = {"part": part, "title": title_of(part), "users": users, "seen": seen}
    return page(request, "delete.html", series, **context)


@for_roles("admin")
@require_POST
def change_options(request: Request, pk: int, key: str) -> HttpResponse:
    series = series_or_404(pk)
    criterion = part_or_404(series.working, Shelf.FORM, key)
    if not isinstance(criterion, Criterion):
        raise Http404
    if removed := request.POST.get("remove"):
        options = tuple(option for option in criterion.options if option.key != removed)
        if len(options) < 2:
            raise Refusal("A criterion needs at least two answers.")
    else:
        options = (*criterion.options, _new_option(NewOption(request.POST), criterion, series))
    seen = request.POST.get("seen", "")
    drafts.update_part(series, request.user, criterion, seen, {"options": options})
    return redirect(url_of(series, criterion))


def _new_option(form: NewOption, criterion: Criterion, series: Series) -> Option:
    if not form.is_valid():
        raise Refusal("A new answer needs a name, and points of 0 or more.")
    title = form.cleaned_data["title"]
    if title.casefold() in (option.title.casefold() for option in criterion.options):
        raise Refusal(f"There is already an answer “{title}”.")
    taken = {option.key for option in criterion.options}
    published = series.newest.rubric.criteria if series.newest else ()
    earlier = {o.title: o.key for c in published if c.key == criterion.key for o in c.options}
    # An answer that is put back is the same one. No other may inherit a removed one's reviews.
    key = earlier.get(title)
    if key is None or key in taken:
        key = new_key(title, {*taken, *earlier.values(), *drafts.keys_ever_used()})
    return Option(key=key, **form.cleaned_data)
