"""The calls that wait for the reader, and working through them."""

import time
from collections.abc import Container, Iterable
from datetime import datetime, timedelta
from typing import Any

from django.db import transaction
from django.db.models import F, OuterRef, Q, Subquery
from django.db.models.functions import Coalesce
from django.utils import timezone

from callqa.calls.models import Call
from callqa.jobs.models import Lane, Worker
from callqa.jobs.queue import enqueue
from callqa.judge.backends import current_judge
from callqa.judge.models import StoredReading, Usage, Waiting
from callqa.judge.opinions import ask, problem_of
from callqa.reviews.alerts import warn_at_once
from callqa.reviews.models import Prefill, Review
from callqa.reviews.queue import DEFAULT_DAYS
from callqa.rubrics.models import RubricVersion
from callqa.rubrics.scopes import OUT_OF_SCOPE
from ml.judge.chat import Unfinished
from ml.judge.judgement import asked_in
from ml.reader.reading import ReaderUnavailable

# Among waiting calls. Any call may hold an alert that nobody has seen, and the newer it is, the
# more can still be done. So calls that have just come in go first, the latest leading. Then come
# the last day's, the month's, and reviewed and older ones, each with half of its risk added.
OPENED, URGENT, DEALT = 5.0, 4.0, 3.0
JUST_IN, NEW, RECENT, TRIAL, OLD = 2.0, 1.0, 0.0, -0.5, -2.0
JUST_IN_FOR = timedelta(minutes=5)
# Among the reading lane's jobs.
JOB_PRIORITY = -10
TURN_SECONDS = 60
REST_AFTER_A_PROBLEM = timedelta(minutes=2)
LONGEST_DELAY_MINUTES = 60
DAYS_OF_PACE = 3


def add_calls(prefills: Iterable[Prefill], urgent: Container[int] = ()) -> None:
    """Queue the calls of these forms, which lack a reading or an answer of the judge's."""
    rows = [
        Waiting(call=p.call, version=p.version, priority=_priority(p, p.call_id in urgent))
        for p in prefills
    ]
    if not rows:
        return
    with transaction.atomic():
        calls = Call.objects.select_for_update().filter(pk__in=[row.pk for row in rows])
        there = set(calls.order_by("pk").values_list("pk", flat=True))
        hurried = Waiting.objects.filter(pk__in=there, priority__gte=DEALT)
        kept = dict(hurried.values_list("pk", "priority"))
        for row in rows:
            row.priority = max(kept.get(row.pk, OLD), row.priority)
        Waiting.objects.bulk_create(
            [row for row in rows if row.pk in there],
            update_conflicts=True,
            unique_fields=["call"],
            update_fields=["version", "priority"],
        )
        enqueue("judge.answer", priority=JOB_PRIORITY)


def _priority(prefill: Prefill, is_urgent: bool) -> float:
    if is_urgent:
        return URGENT
    now, call = timezone.now(), prefill.call
    days = (now - call.date).days
    if days < 1 and now - call.received_at < JUST_IN_FOR:
        return JUST_IN
    return (NEW if days < 1 else RECENT if days < DEFAULT_DAYS else OLD) + (prefill.risk or 0) / 2


def _update_priorities() -> None:
    form = Prefill.objects.filter(call=OuterRef("pk"), is_current=True)
    no_longer = Waiting.objects.filter(
        priority=JUST_IN, call__received_at__lt=timezone.now() - JUST_IN_FOR
    )
    no_longer.update(priority=NEW + Coalesce(Subquery(form.values("risk")), 0.0) / 2)
    dealt = Waiting.objects.filter(call__in=Review.objects.waiting().values("call"))
    dealt.filter(priority__lt=DEALT).update(priority=DEALT)


def add_trials(calls: Iterable[int], version: RubricVersion) -> None:
    """For reviewed calls, on which the judge can show how well it does."""
    rows = [Waiting(call_id=call, version=version, priority=TRIAL) for call in calls]
    Waiting.objects.bulk_create(rows, ignore_conflicts=True)


@transaction.atomic
def hurry(call: Call) -> None:
    """Put first a call that somebody is looking at."""
    if Waiting.objects.filter(call=call, priority__lt=OPENED).update(priority=OPENED):
        # One that failed in an outage would otherwise wait out its delay.
        Waiting.objects.filter(call=call, tries__gt=1).update(due_at=timezone.now())
        enqueue("judge.answer", priority=JOB_PRIORITY)


def should_give_way() -> bool:
    """Whether a check or a distillation should end its turn, and queue itself again.

    It should if a call is new or somebody waits for one. The reading is queued first, and so runs
    next.
    """
    urgent = Q(priority__gte=NEW) | Q(call__in=Review.objects.waiting().values("call"))
    if is_needed := Waiting.objects.filter(urgent, due_at__lte=timezone.now()).exists():
        enqueue("judge.answer", priority=JOB_PRIORITY)
    return is_needed


def put_off_tried_calls() -> None:
    """After a hang, or the call that caused it would be due again and hold up the rest."""
    later = timezone.now() + timedelta(minutes=LONGEST_DELAY_MINUTES)
    # Counted as a try, so that opening the call brings it forward.
    Waiting.objects.filter(tries__gt=0).update(due_at=later, tries=F("tries") + 1)


def seconds_a_call() -> float | None:
    """The time from one call to the next, with all workers reading at the latest days' pace."""
    days = Usage.objects.filter(judge=current_judge().name, calls__gt=0)[:DAYS_OF_PACE]
    if not days:
        return None
    return sum(day.seconds for day in days) / sum(day.calls for day in days) / _workers()


def _workers() -> int:
    return max(Worker.objects.alive().filter(lane=Lane.READING).count(), 1)


def work_for_a_turn(slot: int = 0) -> None:
    """Read waiting calls for a minute, after which a check or a distillation may have a turn."""
    backend = current_judge()
    problem = problem_of(backend.name)
    if problem and problem.tried_at > timezone.now() - REST_AFTER_A_PROBLEM:
        return
    _update_priorities()
    if slot == 0 and Waiting.objects.filter(due_at__lte=timezone.now())[1:].exists():
        # Equal jobs run in turn, so each further worker needs one that differs.
        for other in range(1, _workers()):
            enqueue("judge.answer", priority=JOB_PRIORITY, slot=other)
    end = time.monotonic() + TURN_SECONDS
    while waiting := _take_next():
        # A call that no rubric covers is read only for its alerts.
        uncovered = waiting.call.prefills.filter(is_current=True, unscorable=OUT_OF_SCOPE)
        questions = {} if uncovered.exists() else asked_in(waiting.version.rubric)
        try:
            ask(backend, waiting.call, questions)
        except Unfinished:
            _warn_at_once(waiting.call)
            _put_off(waiting)
        except ReaderUnavailable:
            _put_off(waiting)
            return
        else:
            _warn_at_once(waiting.call)
            _finish(waiting)
        if time.monotonic() > end:
            arguments: dict[str, Any] = {"slot": slot} if slot else {}
            enqueue("judge.answer", priority=JOB_PRIORITY, **arguments)
            return


@transaction.atomic
def _take_next() -> Waiting | None:
    """Take the most urgent call, and put it off first, so that a crash on it holds up no other."""
    due = Waiting.objects.filter(due_at__lte=timezone.now()).order_by("-priority", "-pk")
    if waiting := due.select_for_update(skip_locked=True).first():
        waiting.tries += 1
        # The call's length keeps other workers off it while it is read.
        waiting.due_at = _next_try(waiting) + timedelta(seconds=waiting.call.duration or 0)
        waiting.save()
    return waiting


def _next_try(waiting: Waiting) -> datetime:
    return timezone.now() + timedelta(minutes=min(waiting.tries**2 + 1, LONGEST_DELAY_MINUTES))


def _put_off(waiting: Waiting) -> None:
    Waiting.objects.filter(pk=waiting.pk).update(due_at=_next_try(waiting))


def _warn_at_once(call: Call) -> None:
    rows = list(call.utterances.all())
    # Asked after the rows: if the revision still stands, they are the ones that were read.
    if stored := StoredReading.objects.filter(call=call, call__revision=call.revision).first():
        warn_at_once(call, rows, stored.value)


@transaction.atomic
def _finish(waiting: Waiting) -> None:
    Waiting.objects.filter(pk=waiting.pk).delete()
    # If the call or its rubric changed meanwhile, assessing it puts it back.
    enqueue("scoring.assess", call=waiting.pk, priority=1)
    if waiting.call.reviews.submitted().filter(is_blind=True).exists():
        enqueue("judge.check_trust", delay=timedelta(minutes=1))
