"""Catching up with the calls that were stored before there were summaries, newest first."""

import time

from django.utils import timezone

from callqa.calls.models import Call
from callqa.jobs.models import Job, Lane
from callqa.jobs.queue import enqueue
from callqa.judge.backends import Local, current_judge
from callqa.judge.backlog import TURN_SECONDS
from callqa.judge.models import Waiting
from callqa.judge.opinions import ask
from callqa.summaries.models import Summary
from callqa.summaries.storing import summarise_calls
from ml.reader.reading import ReaderUnavailable

CALLS_AT_ONCE = 100
# Behind even the assessing of open calls after a new model.
PRIORITY = -2


def summarise_earlier_calls(below: int | None) -> None:
    """Summarise one batch and queue the next, so that other work never waits for more than one."""
    lacking = Call.objects.with_transcript().filter(summary=None).order_by("-pk")
    lacking = lacking if below is None else lacking.filter(pk__lt=below)
    ids = list(lacking.values_list("pk", flat=True)[:CALLS_AT_ONCE])
    if len(ids) == CALLS_AT_ONCE:
        # First, so that a batch which fails does not end the chain.
        enqueue("summaries.catch_up", below=ids[-1], priority=PRIORITY)
    summarise_calls(ids)


def read_earlier_calls() -> None:
    """While the reader is idle, have it read old calls for their outcome and mood.

    They are not assessed again, so no old score changes and no old alert is raised. A server
    never gets them, since nobody has agreed to pay for the whole history.
    """
    backend, end = current_judge(), time.monotonic() + TURN_SECONDS
    if not isinstance(backend, Local):
        return
    unread = Summary.objects.filter(is_read=False, was_tried=False, call__state=Call.State.READY)
    unread = unread.exclude(pk__in=Waiting.objects.values("pk")).select_related("call")
    while time.monotonic() < end and _is_idle() and (summary := unread.order_by("-pk").first()):
        # Marked first, so that a call on which the reader crashes holds up no other.
        this = Summary.objects.filter(pk=summary.pk)
        this.update(was_tried=True)
        try:
            ask(backend, summary.call, {})
        except ReaderUnavailable:
            this.update(was_tried=False)
            return
        summarise_calls([summary.pk])


def _is_idle() -> bool:
    is_due = Waiting.objects.filter(due_at__lte=timezone.now()).exists()
    return not (is_due or Job.objects.claimable(Lane.READING).exclude(name="judge.answer").exists())
