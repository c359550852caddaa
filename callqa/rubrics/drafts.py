"""A rubric's draft. It always passes the checks, so it can be tried or published at any time."""

import json
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from django.db import transaction
from django.utils import timezone

from callqa.accounts.models import User
from callqa.free_text import masked
from callqa.refusal import Refusal
from callqa.rubrics.clarity import check_answer_names
from callqa.rubrics.models import RubricVersion, Series
from callqa.rubrics.versions import current_version, publish
from ml.errors import UnreadableFile
from ml.rubric.checks import Flaw
from ml.rubric.editing import (
    Part,
    Shelf,
    all_parts,
    fingerprint,
    new_key,
    part_at,
    shelf_of,
    title_of,
    users_of,
    with_part,
    without,
)
from ml.rubric.file import MAX_CHARACTERS, checked_rubric, write_rubric
from ml.rubric.form import Rubric


class Conflict(Refusal):
    """The draft is no longer as the person saw it."""


class Unfit(Refusal):
    """An edit that the checks turned down, with the part at fault and the way to its field."""

    def __init__(self, flaw: Flaw, rubric: Rubric) -> None:
        self.part, self.path = part_at(rubric, flaw.path)
        self.sentence = str(flaw)
        super().__init__(f"That would break “{title_of(self.part)}”. {flaw}" if flaw.path else flaw)


@transaction.atomic
def edit(series: Series, by: User, change: Callable[[Rubric], Rubric]) -> Rubric:
    """Apply a change to the draft as it is now, so that others' edits elsewhere are kept."""
    series.lock()
    rubric = series.working
    try:
        earlier = rubric
        rubric = _with_examples_redacted(change(rubric), earlier)
        check_answer_names(rubric, earlier)
        stored = rubric.model_dump_json(exclude_defaults=True)
        if r"\u0000" in stored:
            raise Flaw((), "The rubric holds a null character, which cannot be stored.")
        if len(stored) > MAX_CHARACTERS // 2:
            raise Flaw((), "The rubric would be too long. Shorten it, or split it in two.")
        # A changed copy has not been validated, and a draft that does not load shuts the editor.
        rubric = checked_rubric(json.loads(stored))
    except Flaw as flaw:
        raise Unfit(flaw, rubric) from flaw
    newest = series.newest
    is_published = newest is not None and newest.rubric == rubric
    series.draft = None if is_published else rubric.model_dump(mode="json", exclude_defaults=True)
    series.drafted_by, series.drafted_at = by, timezone.now()
    series.save()
    return rubric


def _with_examples_redacted(rubric: Rubric, earlier: Rubric) -> Rubric:
    """The rubric with its tags' new examples and counterexamples redacted.

    Examples get pasted from real calls, and nothing can be taken out of a published version.
    """
    checked = {text for tag in earlier.tags for text in tag.examples + tag.counterexamples}

    def redacted(texts: tuple[str, ...]) -> tuple[str, ...]:
        return tuple(text if text in checked else masked(text) for text in texts)

    tags = tuple(
        tag.model_copy(
            update={name: redacted(getattr(tag, name)) for name in ("examples", "counterexamples")}
        )
        for tag in rubric.tags
    )
    return rubric.model_copy(update={"tags": tags})


def part_of(rubric: Rubric, shelf: Shelf, key: str) -> Part:
    if part := all_parts(rubric).get((shelf, key)):
        return part
    raise Conflict("Someone else has deleted this from the draft.")


def _require_as_seen(part: Part, seen: str, whole: bool) -> None:
    if fingerprint(part, whole) != seen:
        raise Conflict(f"“{title_of(part)}” was changed by someone else, or in another window.")


def update_part(
    series: Series, by: User, part: Part, seen: str, fields: dict[str, object]
) -> Rubric:
    """Change some fields of a part in the draft, unless someone else has changed the part.

    `seen` is the fingerprint of the part as the person saw it. `fields` are already valid.
    """

    def change(rubric: Rubric) -> Rubric:
        now = part_of(rubric, shelf_of(part), part.key)
        _require_as_seen(now, seen, whole=False)
        return with_part(rubric, now.model_copy(update=fields))

    return edit(series, by, change)


def add_part(series: Series, by: User, part: Part, parent: str = "") -> Rubric:
    def change(rubric: Rubric) -> Rubric:
        if (shelf_of(part), part.key) in all_parts(rubric):
            raise Conflict(f"“{title_of(part)}” has just been added.")
        if parent:
            part_of(rubric, Shelf.FORM, parent)
        return with_part(rubric, part, parent)

    return edit(series, by, change)


def delete_part(series: Series, by: User, part: Part, seen: str) -> None:
    def change(rubric: Rubric) -> Rubric:
        now = part_of(rubric, shelf_of(part), part.key)
        _require_as_seen(now, seen, whole=True)
        if users := users_of(rubric, now):
            names = ", ".join(f"“{title_of(user)}”" for user in users)
            raise Refusal(f"“{title_of(now)}” is used by {names}. Change those first.")
        return without(rubric, now)

    edit(series, by, change)


def replace_draft(series: Series, by: User, rubric: Rubric, seen: str) -> None:
    """Replace the whole draft with an imported file or an earlier version."""

    def change(working: Rubric) -> Rubric:
        _require_as_seen(working, seen, whole=True)
        return rubric.model_copy(update={"key": working.key})

    edit(series, by, change)


@contextmanager
def _as_seen(series: Series, seen: str) -> Iterator[None]:
    with transaction.atomic():
        series.lock()
        _require_as_seen(series.working, seen, whole=True)
        yield


def discard_draft(series: Series, seen: str) -> None:
    """Discard a rubric's draft, and the rubric itself if it was never published."""
    with _as_seen(series, seen):
        if series.newest:
            series.draft = None
            series.save()
        else:
            series.delete()


def publish_draft(series: Series, by: User, seen: str) -> RubricVersion:
    with _as_seen(series, seen):
        try:
            version = publish(write_rubric(series.working), by, series)
        except UnreadableFile as error:
            raise Refusal(error.naming("The draft")) from error
        series.draft = None
        series.save()
    return version


def start_rubric(title: str, model: Rubric, by: User) -> Series:
    """A new rubric, first in precedence. It scores nothing until it is published."""
    current_version()
    every = list(Series.objects.all())
    key = new_key(title, {series.working.key for series in every})
    draft = model.model_copy(update={"key": key, "title": title})
    return Series.objects.create(
        precedence=every[0].precedence + 1,
        draft=draft.model_dump(mode="json", exclude_defaults=True),
        drafted_by=by,
        drafted_at=timezone.now(),
    )


def keys_ever_used() -> set[str]:
    """Every key that a part has in a draft or had in any published version.

    Answers and labels refer to keys, so a new part must never take a deleted part's.
    """
    keys = {key for series in Series.objects.all() for _, key in all_parts(series.working)}
    # Parsing every version would take seconds, and a stray match only costs a key its first choice.
    for text in RubricVersion.objects.values_list("text", flat=True).iterator(20):
        keys.update(re.findall(r"""key["']?\s*:\s*["']?(\w+)""", text))
    return keys
