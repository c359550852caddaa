"""Models must not keep the words or vectors of a call that was erased, or masked since."""

from collections.abc import Collection
from datetime import datetime

from django.db import transaction
from django.db.models import F, Q, QuerySet

from callqa.trained.models import Lesson, ModelKind, ModelVersion, Withdrawals
from callqa.trained.versions import prune


@transaction.atomic
def withdraw(
    calls: Collection[int], kinds: Collection[ModelKind], since: datetime | None = None
) -> None:
    """Mark for retraining every model version that learned from these calls.

    `kinds` are those that could have learned from the calls, none of which predates `since`. A
    version that does not list its calls is taken to have learned from all that it could.
    """
    for kind in sorted(kinds):
        Withdrawals.objects.get_or_create(kind=kind)
        Withdrawals.objects.filter(kind=kind).update(count=F("count") + 1)
    listing = Q(pk__in=Lesson.objects.filter(call__in=calls).values("version"))
    could_have = Q(lists_lessons=False, kind__in=kinds)
    if since:
        could_have &= Q(created_at__gte=since)
    mark(ModelVersion.objects.filter(listing | could_have))


@transaction.atomic
def mark(versions: QuerySet[ModelVersion]) -> None:
    """Mark these versions as needing retraining, unless they are starter models.

    A version in use serves until the next run replaces it. Any other is deleted.
    """
    if versions.filter(is_starter=False, needs_retraining=False).update(needs_retraining=True):
        prune()


@transaction.atomic
def withdrawals_from(kind: ModelKind) -> int:
    """How many times calls have been withdrawn from a kind of model.

    Within a transaction this locks the count, so that it cannot rise until the transaction ends.
    """
    return Withdrawals.objects.select_for_update().get_or_create(kind=kind)[0].count
