"""Fragments that show a draft at work on real calls."""

from typing import Any

from django.http import Http404, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_POST

from callqa.accounts.access import Request, for_roles
from callqa.calls.models import Call
from callqa.editor.comparison import Comparison
from callqa.editor.forms import TagForm
from callqa.editor.lookalikes import sentences_of
from callqa.editor.samples import search, search_with_reader
from callqa.editor.trials import basis_of_trial, start_trial
from callqa.editor.views.frame import part_or_404, series_or_404
from callqa.reviews.models import blind_calls_of
from callqa.rubrics.models import Series
from ml.assessment import Method
from ml.judge.judgement import needs_confirming
from ml.patterns.heads import HEADS
from ml.patterns.phrases import BadPhrase
from ml.patterns.tags import Tag
from ml.rubric.editing import Shelf, fingerprint


@for_roles("admin")
@require_POST
def matches(request: Request, pk: int) -> HttpResponse:
    """What a tag's head and phrases find as they are typed, saved or not."""
    rubric, blank = series_or_404(pk).working, Tag(key="unsaved__", title="Unsaved")
    typed = request.POST.copy()
    for name, value in (("title", blank.title), ("good", ""), ("bad", ""), ("examples", "")):
        typed[name] = value
    form = TagForm(rubric, blank, typed)
    context: dict[str, Any] = {"errors": [e for each in form.errors.values() for e in each]}
    if form.is_valid():
        tag = blank.model_copy(update=form.values())
        try:
            if tag.head:
                context |= {"head": HEADS[tag.head], "search": search_with_reader(tag, rubric)}
            elif tag.phrases or tag.regexes:
                context["search"] = search(tag, rubric.terms)
        except BadPhrase as error:
            context["errors"] = [str(error)]
    return render(request, "editor/matches.html", context)


@for_roles("admin")
@require_POST
def lookalikes(request: Request, pk: int, key: str) -> HttpResponse:
    """Show the sentences that resemble a tag's examples.

    It starts a search if the tag has changed since the last one, and is polled until that ends.
    """
    series = series_or_404(pk)
    tag = part_or_404(series.working, Shelf.TAGS, key)
    if not isinstance(tag, Tag):
        raise Http404
    found = series.trials.filter(tag=key).first() if tag.examples else None
    is_fresh = found and found.tried == fingerprint(tag) and found.result is not None
    if tag.examples and not is_fresh and not (found and "polling" in request.POST):
        found = start_trial(series, key)
    sentences = sentences_of(found.result) if found and found.result else []
    context = {"series": series, "part": tag, "trial": found, "sentences": sentences}
    return render(request, "editor/lookalikes.html", context)


@for_roles("admin")
def trial(request: Request, pk: int) -> HttpResponse:
    series = series_or_404(pk)
    if request.method == "POST":
        start_trial(series)
    return render(request, "editor/trial.html", {"series": series, **trial_of(request, series)})


def trial_of(request: Request, series: Series) -> dict[str, Any]:
    found, rubric = series.trials.filter(tag="").select_related("job").first(), series.working
    context = {
        "trial": found,
        "is_judged": any(c.method == Method.JUDGE for c in rubric.criteria),
        "needs_confirming": any(needs_confirming(c, rubric) for c in rubric.criteria),
    }
    if found is None or found.result is None:
        return context
    result = Comparison.model_validate(found.result)
    # Being an admin shows nobody a call, so only those that this person may open are named.
    theirs = Call.objects.visible_to(request.user).exclude(pk__in=blind_calls_of(request.user))
    visible = theirs.in_bulk([each.call for each in result.most_changed])
    return context | {
        "result": result,
        "is_outdated": found.tried != basis_of_trial(series),
        "calls": [(each, visible.get(each.call)) for each in result.most_changed],
    }
