"""Keeping a trained model, making one current, and deleting old ones."""

from collections.abc import Callable, Collection
from datetime import timedelta
from pathlib import Path

from django.db import transaction
from django.db.models import Max

from callqa.jobs.queue import enqueue
from callqa.refusal import Refusal
from callqa.storage.discarding import discard
from callqa.storage.scratch import scratch_folder
from callqa.trained.models import APART_FROM_ASSESSING, Lesson, ModelKind, ModelVersion

# Of each kind, besides the one in use and the starter.
KEPT_TO_ROLL_BACK = 5
# For a process that has just looked up the version, and has yet to load it.
LAST_READERS = timedelta(minutes=1)


def keep(
    kind: ModelKind,
    save: Callable[[Path], object],
    *,
    is_starter: bool = False,
    calls: Collection[int] | None = None,
) -> ModelVersion:
    """Store a trained model as the next version of its kind.

    `save` writes the files into a folder. The row is saved last, so it never lacks its files.
    """
    version = ModelVersion(kind=kind, is_starter=is_starter, lists_lessons=calls is not None)
    with scratch_folder() as scratch:
        save(scratch)
        version.stored.take_folder(scratch)
    with transaction.atomic():
        earlier = ModelVersion.ever.filter(kind=kind)
        version.number = earlier.aggregate(last=Max("number", default=0))["last"] + 1
        version.save()
        Lesson.objects.bulk_create(Lesson(version=version, call=call) for call in calls or ())
    return version


@transaction.atomic
def make_current(version: ModelVersion) -> None:
    """Promote a model or roll back to it, and have open calls assessed by it."""
    ModelVersion.objects.filter(kind=version.kind).update(is_current=False)
    if not ModelVersion.objects.filter(pk=version.pk).update(is_current=True):
        raise Refusal(f"{version} has been deleted.")
    version.is_current = True
    prune()
    if version.kind not in APART_FROM_ASSESSING:
        enqueue("scoring.reassess")


@transaction.atomic
def use_none(kind: ModelKind) -> None:
    """Roll back to having no model of a kind."""
    had_one = ModelVersion.objects.filter(kind=kind, is_current=True).update(is_current=False)
    prune()
    if had_one and kind not in APART_FROM_ASSESSING:
        enqueue("scoring.reassess")


def fallbacks(kind: ModelKind) -> list[ModelVersion | None]:
    """What may replace a version that needs retraining, the newest first. None is no model."""
    clean = list(ModelVersion.objects.filter(kind=kind, needs_retraining=False))
    return [*clean] if any(version.is_starter for version in clean) else [*clean, None]


@transaction.atomic
def prune() -> None:
    """Delete the versions that are too old to go back to, or hold what they must not."""
    idle = ModelVersion.objects.filter(is_current=False, is_starter=False)
    unwanted = []
    for kind in ModelKind:
        own = list(idle.select_for_update().filter(kind=kind))
        unwanted += [version for version in own if version.needs_retraining]
        unwanted += [version for version in own if not version.needs_retraining][KEPT_TO_ROLL_BACK:]
    idle.filter(pk__in=[version.pk for version in unwanted]).update(is_deleted=True)
    Lesson.objects.filter(version__in=unwanted).delete()
    discard([version.stored for version in unwanted], delay=LAST_READERS)
