"""The calls that wait for the reader, and working through them when nothing else needs doing."""

import time
from collections.abc import Iterable
from datetime import timedelta
from typing import Any

from django.db import transaction
from django.db.models import Q
from django.utils import timezone

from callqa.calls.models import Call
from callqa.jobs.models import Job, Lane, Worker
from callqa.jobs.queue import enqueue
from callqa.judge.backends import current_judge
from callqa.judge.models import Usage, Waiting
from callqa.judge.opinions import ask, problem_of
from callqa.reviews.models import Prefill, Review
from callqa.reviews.queue import DEFAULT_DAYS
from callqa.rubrics.models import RubricVersion
from callqa.rubrics.scopes import OUT_OF_SCOPE
from ml.judge.chat import Unfinished
from ml.judge.judgement import asked_in
from ml.reader.reading import ReaderUnavailable

# Among waiting calls. A recent call's priority is its risk, and an older one's is 2 less. Reviewed
# calls come between those, since any recent call may hold an alert that nobody has seen.
OPENED, DEALT, TRIAL = 3.0, 2.0, -0.5
# Among the slow lane's jobs.
JOB_PRIORITY = -10
TURN_SECONDS = 60
REST_AFTER_A_PROBLEM = timedelta(minutes=2)
LONGEST_DELAY_MINUTES = 60
DAYS_OF_PACE = 3


def add_calls(prefills: Iterable[Prefill]) -> None:
    """Queue the calls of these forms, which lack a reading or an answer of the judge's."""
    recent = timezone.now() - timedelta(days=DEFAULT_DAYS)
    rows = [
        Waiting(call=p.call, version=p.version, priority=(p.risk or 0) - 2 * (p.call.date < recent))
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
            row.priority = kept.get(row.pk, row.priority)
        Waiting.objects.bulk_create(
            [row for row in rows if row.pk in there],
            update_conflicts=True,
            unique_fields=["call"],
            update_fields=["version", "priority"],
        )
        enqueue("judge.answer", priority=JOB_PRIORITY)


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


def is_other_work_waiting() -> bool:
    return Job.objects.claimable(Lane.SLOW).exclude(name__startswith="judge.").exists()


def should_give_way() -> bool:
    """Whether a check or a distillation should end its turn, and queue itself again.

    If somebody is waiting for a call, this queues the reading first, so that it runs next.
    """
    awaited = Q(priority__gte=DEALT) | Q(call__in=Review.objects.waiting().values("call"))
    if Waiting.objects.filter(awaited, due_at__lte=timezone.now()).exists():
        enqueue("judge.answer", priority=JOB_PRIORITY)
        return True
    return is_other_work_waiting()


def seconds_a_call() -> float | None:
    """The time from one call to the next, with all workers reading at the latest days' pace."""
    days = Usage.objects.filter(judge=current_judge().name, calls__gt=0)[:DAYS_OF_PACE]
    if not days:
        return None
    return sum(day.seconds for day in days) / sum(day.calls for day in days) / _workers()


def _workers() -> int:
    return max(Worker.objects.alive().filter(lane=Lane.SLOW).count(), 1)


def work_for_a_turn(slot: int = 0) -> None:
    """Read waiting calls, giving way after any call to whatever else wants the slow lane."""
    backend = current_judge()
    problem = problem_of(backend.name)
    if problem and problem.tried_at > timezone.now() - REST_AFTER_A_PROBLEM:
        return
    dealt = Waiting.objects.filter(call__in=Review.objects.waiting().values("call"))
    dealt.filter(priority__lt=DEALT).update(priority=DEALT)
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
            pass  # It has been put off already, and is tried again later.
        except ReaderUnavailable:
            return
        else:
            _finish(waiting)
        if time.monotonic() > end or is_other_work_waiting():
            arguments: dict[str, Any] = {"slot": slot} if slot else {}
            enqueue("judge.answer", priority=JOB_PRIORITY, **arguments)
            return


@transaction.atomic
def _take_next() -> Waiting | None:
    """Take the most urgent call, and put it off first, so that a crash on it holds up no other."""
    due = Waiting.objects.filter(due_at__lte=timezone.now()).order_by("-priority")
    if waiting := due.select_for_update(skip_locked=True).first():
        waiting.tries += 1
        minutes = min(waiting.tries**2 + 1, LONGEST_DELAY_MINUTES)
        waiting.due_at = timezone.now() + timedelta(
            minutes=minutes, seconds=waiting.call.duration or 0
        )
        waiting.save()
    return waiting


@transaction.atomic
def _finish(waiting: Waiting) -> None:
    Waiting.objects.filter(pk=waiting.pk).delete()
    # If the call or its rubric changed meanwhile, assessing it puts it back.
    enqueue("scoring.assess", call=waiting.pk)
    if waiting.call.reviews.submitted().filter(is_blind=True).exists():
        enqueue("judge.check_trust", delay=timedelta(minutes=1))
