"""Following a change to what calls are filtered by, without deriving their entries afresh."""

from collections.abc import Collection, Iterable
from datetime import timedelta

from django.db import transaction
from django.dispatch import Signal
from django.utils import timezone

from callqa.calls import lifecycle
from callqa.calls.models import Call
from callqa.fields.details import details_to_store, store_details
from callqa.fields.scopes import versions_for
from callqa.reviews.models import Prefill, QueueEntry, Review
from callqa.rubrics.models import Series
from callqa.rubrics.scopes import OUT_OF_SCOPE, versions_in_use

AT_ONCE = 500
# For so long after it came in, a call changes its rubric with its details.
FOLLOWS_FOR = timedelta(days=31)

# Sent with the calls' `details` by id. Reports follow it.
details_refreshed = Signal()


@transaction.atomic
def refresh_details(call_ids: Iterable[int], **_: object) -> None:
    ids = sorted(call_ids)
    for first in range(0, len(ids), AT_ONCE):
        some = ids[first : first + AT_ONCE]
        # In one order, and before their rows in the lists, as everywhere.
        list(Call.objects.filter(pk__in=some).order_by("pk").select_for_update().values_list("pk"))
        details = details_to_store(some)
        changed = store_details(QueueEntry, details)
        details_refreshed.send(QueueEntry, details=details)
        follow_rubrics(changed)


def follow_rubrics(ids: Collection[int]) -> None:
    """Have those calls assessed again whose details now lead to another rubric.

    A review that has begun keeps its form, and so do older calls.
    """
    if not ids or not Series.objects.filter(is_active=True).exclude(conditions={}).exists():
        return
    recent = Call.objects.filter(pk__in=ids, received_at__gte=timezone.now() - FOLLOWS_FOR)
    calls = list(recent.exclude(pk__in=Review.objects.live().filter(call__in=ids).values("call")))
    forms = Prefill.objects.filter(call__in=calls, is_current=True)
    scored_by = {
        call: None if unscorable == OUT_OF_SCOPE else series
        for call, series, unscorable in forms.values_list("call", "version__series", "unscorable")
    }
    due = versions_for(calls, versions_in_use())
    for call in calls:
        version = due[call.pk]
        if call.pk in scored_by and scored_by[call.pk] != (version.series_id if version else None):
            lifecycle.request_assessment(call)
