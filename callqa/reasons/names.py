"""The names that reasons get from their example calls."""

from django.db import transaction

from callqa.reasons.assigning import load_examples
from callqa.reasons.models import LONGEST_NAME, TEACHES, CallReason, Reason
from callqa.reasons.statements import current_encoder, statements_of
from ml.reasons.discovery import MOST_EXAMPLES
from ml.reasons.naming import Wording


def create_reason(**fields: object) -> Reason:
    reason = Reason.objects.create(**fields)
    reason.name = reason.plain_name
    reason.save(update_fields=["name"])
    return reason


def update_name(pk: int, *, afresh: bool = False) -> None:
    """Name a reason, unless a person has or its callers still say the name that it has."""
    unnamed = Reason.objects.live().filter(pk=pk, is_named=False)
    if not (reason := unnamed.first()) or _delete_if_empty(pk):
        return
    calls = (
        CallReason.objects.filter(TEACHES, reason=pk).order_by("pk").values_list("pk", flat=True)
    )
    wording = Wording(list(statements_of(list(calls[: 2 * MOST_EXAMPLES])).values()))
    if wording.allows(reason.name) and not afresh:
        return
    examples, name = load_examples(), ""
    if (is_own := examples.reasons == pk).any():
        taken = Reason.objects.exclude(pk=pk).values_list("name", flat=True)
        own, others = examples.vectors[is_own], examples.vectors[~is_own]
        name = wording.best_name(current_encoder(), own, others, list(taken))
    unnamed.update(name=name if 0 < len(name) <= LONGEST_NAME else reason.plain_name)


@transaction.atomic
def _delete_if_empty(pk: int) -> bool:
    is_awaited = Reason.objects.filter(merged_into=pk).exists()
    if is_awaited or CallReason.objects.filter(reason=pk).exists():
        return False
    return delete_unless_used(pk)


@transaction.atomic
def delete_unless_used(pk: int) -> bool:
    # The lock waits for whoever is giving the reason to a call.
    reason = Reason.objects.select_for_update().filter(pk=pk).first()
    if reason and reason.calls.exists():
        return False
    Reason.objects.filter(pk=pk).delete()
    return True
