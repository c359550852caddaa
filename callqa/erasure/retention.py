"""Removing what is older than the centre keeps."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from django.db import transaction
from django.db.models import Q, QuerySet
from django.template.defaultfilters import pluralize

from callqa.accounts.audit import record
from callqa.accounts.models import Action, User
from callqa.calls.models import Call
from callqa.calls.removed import NAME_OF_REMOVED_FILE
from callqa.erasure.losses import Losses, losses_with
from callqa.erasure.models import Retention
from callqa.erasure.removal import (
    AT_ONCE,
    blank,
    locked,
    remove_audio,
    remove_calls,
)
from callqa.intake.models import CallRecord, Import, ImportedFile, Outcome
from callqa.jobs.queue import enqueue
from callqa.live.models import LiveDialogue, Log, LogImport
from callqa.notices.models import Delivery, Notice
from callqa.outcomes.models import Survey
from callqa.reviews.models import Dispute
from callqa.trained.forgetting import mark
from callqa.trained.models import ModelVersion

ROWS_AT_ONCE = 500
# Then other slow work gets a turn.
BATCHES_A_TURN = 20


@dataclass(frozen=True)
class Preview:
    whole: Losses
    # Of calls that stay.
    recordings: int
    logs: int
    spared: int


def preview(policy: Retention) -> Preview:
    expired, cutoff = expired_calls(policy), policy.call_cutoff
    old = _older_than(cutoff) | _older_than(policy.audio_cutoff).filter(has_audio=True)
    return Preview(
        whole=losses_with(expired),
        recordings=expired_audio(policy).count(),
        logs=_old_logs(cutoff).count() if cutoff else 0,
        spared=old.filter(_is_disputed()).count(),
    )


@transaction.atomic
def set_retention(policy: Retention, by: User) -> None:
    policy.save()
    record(by, Action.SETTINGS, f"Retention: {policy}")
    enqueue("erasure.apply_retention")


def expired_calls(policy: Retention) -> QuerySet[Call]:
    return _older_than(policy.call_cutoff).exclude(_is_disputed())


def expired_audio(policy: Retention) -> QuerySet[Call]:
    """The undisputed calls whose audio is due for deletion, unless the whole call is due too."""
    calls = _older_than(policy.audio_cutoff).filter(has_audio=True).exclude(_is_disputed())
    return calls.exclude(_began_before(policy.call_cutoff)) if policy.call_cutoff else calls


def _older_than(cutoff: datetime | None) -> QuerySet[Call]:
    return Call.objects.filter(_began_before(cutoff)) if cutoff else Call.objects.none()


def _began_before(cutoff: datetime) -> Q:
    return Q(started_at__lt=cutoff) | Q(started_at=None, received_at__lt=cutoff)


def _is_disputed() -> Q:
    return Q(pk__in=Dispute.objects.open().values("call"))


def apply_for_a_turn() -> bool:
    """Remove a limited number of batches of expired data, and say whether there may be more."""
    policy = Retention.current()
    for done, _ in enumerate(_batches(policy), 1):
        # An admin who sees that they mistyped the period stops it with the next batch.
        if done == BATCHES_A_TURN or str(Retention.current()) != str(policy):
            return True
    return False


def _batches(policy: Retention) -> Iterator[None]:
    yield from _in_batches(expired_calls(policy), remove_calls, "call")
    yield from _in_batches(expired_audio(policy), remove_audio, "recording")
    if cutoff := policy.call_cutoff:
        for rows in _old_rows(cutoff):
            while some := _some(rows, ROWS_AT_ONCE):
                rows.filter(pk__in=some).delete()
                yield
        named = _old_files(cutoff).exclude(name=NAME_OF_REMOVED_FILE)
        while some := _some(named, ROWS_AT_ONCE):
            blank(named.filter(pk__in=some))
            yield
        # All that these learned from has expired. Marking a model for each call that expires
        # would take every day's training past the gate.
        mark(ModelVersion.objects.filter(created_at__lt=cutoff))


def _in_batches(
    due: QuerySet[Call], remove: Callable[[Sequence[Call]], None], noun: str
) -> Iterator[None]:
    last = 0
    while ids := _some(due.filter(pk__gt=last), AT_ONCE):
        last = ids[-1]
        with transaction.atomic():
            # Asked again under the calls' locks, which raising a dispute takes too.
            if calls := list(due.filter(pk__in=[call.pk for call in locked(ids)])):
                remove(calls)
                count = len(calls)
                record(None, Action.ERASED, f"{count} {noun}{pluralize(count)}, by retention")
        yield


def _some(rows: QuerySet[Any], count: int) -> list[int]:
    return list(rows.order_by("pk").values_list("pk", flat=True)[:count])


def _old_rows(cutoff: datetime) -> list[QuerySet[Any]]:
    """What belongs to no call, or has outlived one."""
    return [
        _old_logs(cutoff),
        LogImport.objects.filter(started_at__lt=cutoff, logs=None).exclude(summary=""),
        LiveDialogue.objects.filter(call=None, heard_at__lt=cutoff),
        CallRecord.objects.filter(received_at__lt=cutoff),
        Survey.objects.waiting().filter(received_at__lt=cutoff),
        _old_files(cutoff).filter(path_key=""),
        Import.objects.filter(started_at__lt=cutoff, files=None, is_unfinished=False),
        Notice.objects.filter(at__lt=cutoff),
        Delivery.objects.filter(created_at__lt=cutoff),
    ]


def _old_logs(cutoff: datetime) -> QuerySet[Log]:
    return Log.objects.filter(call=None, stored_at__lt=cutoff)


def _old_files(cutoff: datetime) -> QuerySet[ImportedFile]:
    files = ImportedFile.objects.filter(call=None, batch__started_at__lt=cutoff)
    return files.exclude(outcome=Outcome.WAITING)
