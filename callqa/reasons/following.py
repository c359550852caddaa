"""Asking for the work that a new, changed or removed call makes necessary, in its transaction."""

from collections.abc import Collection, Sequence
from datetime import timedelta

from callqa.calls.models import Call
from callqa.jobs.queue import enqueue
from callqa.reasons.models import TEACHES, CallReason, Reason
from callqa.summaries.models import Summary

FEWEST_CALLS = 50
# So that an import has brought in more than its first few calls.
BEFORE_DISCOVERY = timedelta(minutes=1)
# Ahead of assessing, since a masked word may be in the name.
NAMING_PRIORITY = 3


def has_enough_calls() -> bool:
    return Summary.objects.all()[FEWEST_CALLS - 1 :].exists()


def follow_summaries(call_ids: Sequence[int], **_: object) -> None:
    if Reason.objects.exists():
        enqueue("reasons.assign", calls=list(call_ids))
    elif has_enough_calls():
        enqueue("reasons.discover", delay=BEFORE_DISCOVERY)


def follow_transcript(call: Call, is_first: bool, removes_words: bool, **_: object) -> None:
    row = CallReason.objects.filter(call=call)
    if removes_words:
        check_names_from([call.pk])
        row.update(vector=None, encoder="", is_example=False)
    if not is_first and row.exists():
        enqueue("reasons.assign", calls=[call.pk])


def check_names_from(calls: Collection[int]) -> None:
    """These calls are about to lose words, on which a reason's name may rest."""
    examples = CallReason.objects.filter(TEACHES, call__in=calls, reason__is_named=False)
    for pk, merged_into in set(examples.values_list("reason", "reason__merged_into")):
        enqueue("reasons.name", reason=merged_into or pk, priority=NAMING_PRIORITY)
