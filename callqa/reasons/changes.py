"""What people change: a reason's name, which reasons there are, and the reason of one call."""

import numpy as np
from django.db import transaction
from django.db.models import Q
from django.utils import timezone

from callqa.accounts import audit
from callqa.accounts.models import User
from callqa.calls.models import Call
from callqa.calls.signals import details_changed
from callqa.fields.scopes import replace_value
from callqa.free_text import masked
from callqa.jobs.queue import enqueue
from callqa.reasons.assigning import CALLS_AT_ONCE, encoded, move_calls
from callqa.reasons.following import check_names_from
from callqa.reasons.models import LONGEST_NAME, TEACHES, CallReason, FormerReason, Reason
from callqa.reasons.names import create_reason, delete_unless_used
from callqa.reasons.statements import stacked
from callqa.refusal import Refusal
from callqa.summaries.corrections import is_hidden_from
from callqa.web.seen import require_unchanged, version_of
from ml.reasons.clustering import halve
from ml.reasons.discovery import FEWEST_EXAMPLES, MOST_EXAMPLES, evenly

GONE = "That reason has been merged into another. Please choose again."


@transaction.atomic
def rename(reason: Reason, name: str, by: User, seen: str | None = None) -> None:
    [now] = _settle(reason)
    require_unchanged(seen, now.version, "The reason")
    name = masked(" ".join(name.split()))[:LONGEST_NAME]
    others = Reason.objects.live().exclude(pk=reason.pk)
    if name.casefold() in {other.name.casefold() for other in others}:
        raise Refusal(f'There is a reason called "{name}" already. You can merge the two.')
    Reason.objects.filter(pk=reason.pk).update(name=name, is_named=True)
    reason.refresh_from_db()
    audit.record(by, audit.Action.SETTINGS, f"{reason.plain_name}: renamed")


@transaction.atomic
def merge(reason: Reason, into: Reason, by: User) -> None:
    if reason == into:
        raise Refusal("Choose another reason to merge it into.")
    _refuse_if_splitting(*_settle(reason, into))
    join(reason.pk, into.pk)
    audit.record(by, audit.Action.SETTINGS, f"{reason.plain_name}: merged into {into.plain_name}")


def join(reason: int, into: int) -> None:
    Reason.objects.filter(Q(pk=reason) | Q(merged_into=reason)).update(merged_into=into)
    # Until its calls have moved, they are under either.
    replace_value("reason", str(reason), [str(reason), str(into)])
    enqueue("reasons.merge", reason=reason, priority=1)


@transaction.atomic
def merge_some(pk: int) -> bool:
    """Move a batch of a merged reason's calls, and say whether there may be more."""
    if not (reason := Reason.objects.filter(pk=pk).first()) or not reason.merged_into_id:
        return False
    if ids := list(reason.calls.values_list("pk", flat=True)[:CALLS_AT_ONCE]):
        move_calls(reason.calls.filter(pk__in=ids), reason.merged_into_id)
        return True
    replace_value("reason", str(pk), [str(reason.merged_into_id)])
    FormerReason.objects.record(reason)
    return not delete_unless_used(pk)


@transaction.atomic
def request_split(reason: Reason, by: User, seen: str | None = None) -> None:
    [now] = _settle(reason)
    _refuse_if_splitting(now)
    require_unchanged(seen, now.version, "The reason")
    if _halves(reason.pk) is None:
        raise Refusal(
            f'"{reason}" cannot be split: its calls do not fall into two kinds with at least'
            f" {FEWEST_EXAMPLES} calls each."
        )
    Reason.objects.filter(pk=reason.pk).update(is_splitting=True)
    enqueue("reasons.split", reason=reason.pk, priority=1)
    audit.record(by, audit.Action.SETTINGS, f"{reason.plain_name}: split")


@transaction.atomic
def split(pk: int) -> None:
    """Make a new reason of the smaller kind of a reason's calls."""
    is_wanted = Reason.objects.filter(pk=pk, is_splitting=True).update(is_splitting=False)
    if not (is_wanted and (halves := _halves(pk))):
        return
    new = create_reason(is_settled=True)
    calls = CallReason.objects.filter(reason=pk)
    move_calls(calls.filter(pk__in=halves[1]), new.pk)
    for half in halves:
        CallReason.objects.filter(pk__in=half).update(is_example=False)
        chosen = evenly(np.array(half), MOST_EXAMPLES).tolist()
        encoded().filter(pk__in=chosen).update(is_example=True)
    replace_value("reason", str(pk), [str(pk), str(new.pk)])
    enqueue("reasons.reassign")
    for each in (pk, new.pk):
        enqueue("reasons.name", reason=each, afresh=True, priority=1)


def _halves(pk: int) -> tuple[list[int], list[int]] | None:
    """The ids of a reason's examples and latest calls, as the larger kind and the smaller."""
    calls = encoded().filter(reason=pk).values_list("pk", "vector")
    rows = dict([*calls.filter(TEACHES), *calls.order_by("-pk")[:CALLS_AT_ONCE]])
    if len(rows) < 2 * FEWEST_EXAMPLES:
        return None
    ids, is_apart = np.array(list(rows)), halve(stacked(rows.values()))
    if is_apart.sum() < FEWEST_EXAMPLES:
        return None
    return ids[~is_apart].tolist(), ids[is_apart].tolist()


def _settle(*reasons: Reason) -> list[Reason]:
    """Lock the reasons, and keep them from being found afresh."""
    live = Reason.objects.live().filter(pk__in=[reason.pk for reason in reasons])
    if len(now := list(live.locked())) < len(reasons):
        raise Refusal(GONE)
    live.update(is_settled=True)
    return now


def _refuse_if_splitting(*reasons: Reason) -> None:
    for reason in reasons:
        if reason.is_splitting:
            raise Refusal(f'"{reason}" is being split. Try again when that is done.')


def correction_version(row: CallReason | None) -> str:
    return version_of(row and row.corrected_at)


@transaction.atomic
def correct_reason(call: Call, reason: Reason | None, by: User, seen: str | None = None) -> None:
    """Say why a call was made, or that no reason fits. Calls like it then follow."""
    if reason:
        _settle(reason)
    call.lock()
    if is_hidden_from(by, call):
        raise Refusal("You can correct the reason once you have submitted your blind review.")
    earlier = CallReason.objects.filter(call=call).first()
    require_unchanged(seen, correction_version(earlier), "The reason")
    check_names_from([call.pk])
    said = {"reason": reason, "corrected_by": by, "corrected_at": timezone.now()}
    CallReason.objects.update_or_create(call=call, defaults=said | {"is_example": False})
    details_changed.send(CallReason, call_ids=[call.pk])
    if not (earlier and earlier.encoder):
        enqueue("reasons.assign", calls=[call.pk])
    call.history.create(actor=by, action="corrected the reason for the call")
    audit.record(by, audit.Action.SCORE, "Corrected the reason for the call", call.pk)
