"""Looking for new reasons among the latest calls."""

from collections import Counter
from collections.abc import Sequence
from datetime import timedelta

import numpy as np
from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from callqa.intake.results import in_chunks
from callqa.jobs.queue import enqueue
from callqa.reasons.assigning import assign_calls, encoded, labels_of, load_examples, move_calls
from callqa.reasons.changes import join
from callqa.reasons.following import has_enough_calls
from callqa.reasons.models import TEACHES, CallReason, Reason
from callqa.reasons.names import create_reason, update_name
from callqa.reasons.statements import current_encoder, stacked
from callqa.rubrics.models import Series
from callqa.summaries.models import Summary
from ml.reasons.discovery import Discovery, Group, discover, successors
from ml.reasons.examples import NO_REASON

SAMPLE = 2000
EVERY = timedelta(days=1)
# Behind the assessing of open calls after a new model.
REASSIGNING_PRIORITY = -2


def outgrown_reasons() -> QuerySet[Reason]:
    """Those found among half as many calls as there are now, and which nobody relies on yet."""
    calls = Summary.objects.all()[:SAMPLE].count()
    scopes = Series.objects.filter(is_active=True).values_list("conditions", flat=True)
    in_scopes = [pk for scope in scopes for pk in scope.get("reason", ()) if pk.isdecimal()]
    unsettled = Reason.objects.live().filter(is_settled=False).exclude(pk__in=in_scopes)
    return unsettled.filter(found_among__lte=calls // 2)


def discover_reasons() -> None:
    if not has_enough_calls():
        return
    latest = list(Summary.objects.order_by("-pk").values_list("pk", flat=True)[:SAMPLE])
    teaching = CallReason.objects.filter(TEACHES)
    stale = list(teaching.exclude(encoder=current_encoder().name).values_list("pk", flat=True))
    for ids in in_chunks([*stale, *latest]):
        assign_calls(ids)
    seen, outgrown = _state(Reason.objects.all()), {each.pk for each in outgrown_reasons()}
    rows = list(encoded().filter(pk__in=latest).order_by("pk"))
    if not rows:
        return
    is_taken = np.array(
        [bool(r.corrected_by_id) or (r.is_example and r.reason_id not in outgrown) for r in rows]
    )
    found = discover(stacked(row.vector for row in rows), load_examples(outgrown), is_taken)
    with transaction.atomic():
        if _state(Reason.objects.locked()) != seen:
            # Somebody changed the reasons meanwhile.
            enqueue("reasons.discover")
            return
        new = _store(found, rows, outgrown, len(latest))
        is_taught = teaching.filter(corrected_at__gt=timezone.now() - EVERY).exists()
        is_behind = Summary.objects.filter(call__reason_found=None).exists()
        if new or stale or is_taught or is_behind:
            enqueue("reasons.reassign", priority=REASSIGNING_PRIORITY)
    # The largest first, so that it gets the first choice of name.
    for pk in new:
        update_name(pk, afresh=True)
    for reason in Reason.objects.live():
        if reason.name == reason.plain_name and reason.pk not in new:
            update_name(reason.pk)


def _state(reasons: QuerySet[Reason]) -> set[tuple[object, ...]]:
    return set(reasons.values_list("pk", "is_settled", "merged_into", "is_splitting"))


def _store(
    found: Discovery, rows: Sequence[CallReason], outgrown: set[int], among: int
) -> list[int]:
    """Give the reasons their examples, and return the ids of those that are new or found afresh."""

    def make_examples(group: Group, reason: int) -> None:
        chosen = encoded().filter(pk__in=[rows[at].pk for at in group], corrected_by=None)
        move_calls(chosen, reason, is_example=True)

    before = labels_of(row.reason_id if row.reason_id in outgrown else None for row in rows)
    continued, new = successors(found.new, before), []
    CallReason.objects.filter(TEACHES, reason__in=outgrown).update(is_example=False)
    for at, group in enumerate(found.new):
        new.append(continued.get(at) or create_reason().pk)
        make_examples(group, new[-1])
    for reason, group in found.more.items():
        make_examples(group, reason)
    Reason.objects.filter(pk__in=[*new, *outgrown]).update(found_among=among)
    examples = load_examples()
    for pk in outgrown - set(new):
        now = examples.classify(stacked(row.vector for row in rows if row.reason_id == pk))
        if heirs := Counter(now[now != NO_REASON]).most_common(1):
            join(pk, int(heirs[0][0]))
        else:
            enqueue("reasons.name", reason=pk)
    return new
