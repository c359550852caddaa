"""Moving and marking calls by hand."""

from collections.abc import Sequence
from datetime import timedelta
from itertools import islice

from django.db import transaction
from django.db.models import Max, Min, Q
from django.utils import timezone

from callqa.accounts.models import User
from callqa.calls.models import Call, supervised_by
from callqa.refusal import Refusal
from callqa.reviews.models import QueueEntry, Reranking, of_call
from callqa.reviews.queue import DEFAULT_DAYS
from callqa.reviews.queue_entries import refresh_entries, refresh_entry
from callqa.reviews.scale import NUDGE, TOP, Scale, apart

Kind = Reranking.Kind
# The share of calls that a mark puts below its call.
MARK_SHARES = {Kind.BAD: 1.0, Kind.FINE: 0.5, Kind.EXEMPLARY: 0.0}


def move(row: QueueEntry, past: QueueEntry, by: User) -> None:
    """Put a call right beside another, on the far side from where it is."""
    if row == past:
        return
    if row.urgency or past.urgency:
        # Its place in the list says nothing of its risk, so the move would mislead the ranker.
        raise Refusal("A call with an open alert stays on top until the alert is acknowledged.")
    nearby = QueueEntry.objects.filter(date__gte=past.date - timedelta(days=DEFAULT_DAYS))
    if row.sort_key < past.sort_key:
        kind, edge = Kind.UP, past.sort_key + NUDGE
        neighbour = nearby.filter(sort_key__range=(past.sort_key, edge)).exclude(pk=past.pk)
        beyond = neighbour.aggregate(sort_key=Min("sort_key", default=edge))["sort_key"]
    else:
        kind, edge = Kind.DOWN, past.sort_key - NUDGE
        neighbour = nearby.filter(sort_key__range=(edge, past.sort_key)).exclude(pk=past.pk)
        beyond = neighbour.aggregate(sort_key=Max("sort_key", default=edge))["sort_key"]
    sort_key = (past.sort_key + beyond) / 2
    _record(row.call, by, kind, sort_key, Scale().share_below(sort_key), past.call)


def mark(call: Call, kind: Reranking.Kind, by: User) -> None:
    share = MARK_SHARES[kind]
    sort_key = _sort_key_at(share, call.pk, Scale())
    if kind == Kind.BAD:
        # A suspected auto-fail is higher up already.
        sort_key = max(
            [sort_key, *QueueEntry.objects.filter(call=call).values_list("sort_key", flat=True)]
        )
    _record(call, by, kind, sort_key, share)


def _sort_key_at(share: float, call: int, scale: Scale) -> float:
    # The ends lie beyond every risk, so that no later call pushes past them.
    return apart({0.0: -2 * NUDGE, 1.0: TOP}.get(share) or scale.sort_key_above(share), call)


@transaction.atomic
def _record(
    call: Call, by: User, kind: str, sort_key: float, share: float, past: Call | None = None
) -> None:
    call.lock()
    if call.reviews.submitted().exists():
        raise Refusal("A reviewed call is ranked by its score. Reopen the review to change that.")
    call.rerankings.create(by=by, kind=kind, past=past, sort_key=sort_key, share_below=share)
    refresh_entry(call)


@transaction.atomic
def undo_last(by: User) -> Reranking:
    if (last := by.rerankings.filter(of_call(supervised_by(by))).last()) is None:
        raise Refusal("You have no move or mark to undo.")
    last.call.lock()
    last.delete()
    refresh_entry(last.call)
    return last


def follow_new_risks() -> None:
    """After a new model or rubric, put calls that people ranked back at their percentiles."""
    since = timezone.now() - timedelta(days=DEFAULT_DAYS + 1)
    by_people = Q(state=QueueEntry.State.REVIEWED) | ~Q(reranked="")
    ids = iter(QueueEntry.objects.filter(by_people, date__gte=since).values_list("pk", flat=True))
    scale = Scale()
    while some := list(islice(ids, 200)):
        _rank_again(some, scale)


@transaction.atomic
def _rank_again(ids: Sequence[int], scale: Scale) -> None:
    calls = list(Call.objects.select_for_update().filter(pk__in=ids).order_by("pk"))
    # Those among the suspected auto-fails have no risks around them that could have shifted.
    rerankings = list(Reranking.objects.filter(call__in=ids, sort_key__lt=TOP))
    for each in rerankings:
        each.sort_key = _sort_key_at(each.share_below, each.call_id, scale)
    Reranking.objects.bulk_update(rerankings, ["sort_key"])
    refresh_entries(calls)
