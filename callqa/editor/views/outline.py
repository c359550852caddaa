"""The lists: sections and criteria in their order, and the tags."""

from collections.abc import Iterator, Sequence
from typing import Any

from django import forms
from django.core.exceptions import BadRequest
from django.http import HttpResponse
from django.views.decorators.http import require_POST

from callqa.accounts.access import Request, for_roles
from callqa.editor.fields import WeightField
from callqa.editor.views.frame import page, part_or_404, series_or_404
from callqa.refusal import Refusal
from callqa.rubrics import drafts
from callqa.rubrics.starter_offer import starter_offer
from ml.patterns.tags import Tag
from ml.rubric.arithmetic import NodeScore, full_marks
from ml.rubric.differences import METHODS, condition_in_words, where
from ml.rubric.editing import Entry, Shelf, Step, fingerprint, placed_before, stepped, users_of
from ml.rubric.form import Criterion, Rubric, Section
from ml.rubric.rows import plain_number
from ml.rubric.sentences import as_clause

DEEPEST_INDENT = 6


def entries_of(rubric: Rubric) -> list[dict[str, Any]]:
    """Each section and criterion, with its share of the score when every question applies."""

    def rows(lines: Sequence[NodeScore], depth: int) -> Iterator[dict[str, Any]]:
        for line in lines:
            node = line.node
            row: dict[str, Any] = {
                "node": node,
                "share": line.share,
                "depth": min(depth, DEEPEST_INDENT),
                "weight": plain_number(node.weight),
                "seen": fingerprint(node),
            }
            if isinstance(node, Criterion):
                row |= {
                    "method": METHODS[node.method],
                    "rule": as_clause(node.rule, rubric),
                    "condition": condition_in_words(node, rubric),
                }
            yield row
            yield from rows(line.children, depth + 1)

    return list(rows(full_marks(rubric), 0))


@for_roles("admin")
def outline(request: Request, pk: int) -> HttpResponse:
    series = series_or_404(pk)
    offer = starter_offer() if series.is_main else None
    return page(request, "outline.html", series, entries=entries_of(series.working), offer=offer)


@for_roles("admin")
@require_POST
def move(request: Request, pk: int, key: str) -> HttpResponse:
    series, step, before = series_or_404(pk), request.POST.get("step"), request.POST.get("before")
    if not before and step not in tuple(Step):
        raise BadRequest

    def change(rubric: Rubric) -> Rubric:
        if before:
            return placed_before(rubric, _entry(rubric, key), _entry(rubric, before))
        return stepped(rubric, _entry(rubric, key), Step(str(step)))

    rubric = drafts.edit(series, request.user, change)
    return page(request, "outline.html#moved", series, entries=entries_of(rubric))


def _entry(rubric: Rubric, key: str) -> Entry:
    entry = drafts.part_of(rubric, Shelf.FORM, key)
    assert isinstance(entry, Section | Criterion)
    return entry


@for_roles("admin")
@require_POST
def weigh(request: Request, pk: int, key: str) -> HttpResponse:
    series = series_or_404(pk)
    entry = part_or_404(series.working, Shelf.FORM, key)
    try:
        weight = WeightField().clean(request.POST.get("weight"))
    except forms.ValidationError:
        raise Refusal("A weight is a number from 0 to 1,000,000. It was not changed.") from None
    seen = request.POST.get("seen", "")
    rubric = drafts.update_part(series, request.user, entry, seen, {"weight": weight})
    return page(request, "outline.html#weighed", series, entries=entries_of(rubric), key=key)


@for_roles("admin")
def tags(request: Request, pk: int) -> HttpResponse:
    series = series_or_404(pk)
    rubric = series.working

    def within(parent: Tag | None, depth: int) -> Iterator[dict[str, Any]]:
        for tag in rubric.tags:
            if tag.parent == (parent.key if parent else None):
                uses = sum(not isinstance(user, Tag) for user in users_of(rubric, tag))
                indent = min(depth, DEEPEST_INDENT)
                yield {"tag": tag, "depth": indent, "where": where(tag.position), "uses": uses}
                yield from within(tag, depth + 1)

    scripts = [(m, [rubric.tag(step).title for step in m.steps]) for m in rubric.modules]
    return page(request, "tags.html", series, tags=list(within(None, 0)), scripts=scripts)
