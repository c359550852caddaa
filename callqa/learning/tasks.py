from datetime import datetime, timedelta
from typing import Any

from django.utils import timezone

from callqa.accounts.models import User
from callqa.jobs.models import Job, State
from callqa.jobs.queue import enqueue
from callqa.jobs.registry import Lane, job
from callqa.judge import distilling
from callqa.learning import runs, schedule, speech_schedule
from callqa.learning.stale_vectors import drop_stale_vectors
from callqa.refusal import Refusal
from callqa.trained.models import WARNINGS, ModelKind


@job("learning.train", Lane.SLOW)
def train(this: Job, by: int | None = None) -> None:
    try:
        runs.train(progress=this.report, by=User.objects.filter(pk=by).first() if by else None)
    except Refusal as refusal:
        this.report(1, str(refusal))


@job(speech_schedule.JOB, Lane.SLOW)
def tune_speech(this: Job, by: int | None = None) -> None:
    from callqa.learning import speech_training

    speech_training.tune_speech(this.report, User.objects.filter(pk=by).first() if by else None)


def _has_just_failed(name: str) -> bool:
    """A run that was stopped leaves no record of its own, and must not start again at once."""
    return Job.objects.finished_within(schedule.REST).filter(name=name, state=State.FAILED).exists()


def _ask_for(name: str, **arguments: Any) -> None:
    if not _has_just_failed(name):
        enqueue(name, **arguments)


@job("learning.train_if_due", every=timedelta(minutes=30))
def train_if_due(_: Job) -> None:
    if not schedule.is_training() and schedule.is_due():
        _ask_for("learning.train")
    if speech_schedule.is_due():
        _ask_for(speech_schedule.JOB)
    for kind in filter(schedule.is_retraining_due, WARNINGS):
        _ask_for("live.train", kind=kind.value, by=None)
    is_held = distilling.unfinished().exists() or _has_just_failed(distilling.JOB)
    if not is_held and schedule.is_retraining_due(ModelKind.JUDGE):
        distilling.go_on_later(timezone.now(), None)


@job("learning.check_methods", Lane.SLOW, every=timedelta(hours=6))
def check_methods(_: Job) -> None:
    from callqa.learning import reliability

    reliability.check_methods()


@job("learning.drop_vectors", Lane.SLOW, every=timedelta(days=1))
def drop_vectors(_: Job) -> None:
    drop_stale_vectors()


@job(distilling.JOB, Lane.READING)
def distil(this: Job, until: str, by: int | None) -> None:
    from callqa.learning import judge_training

    asked_by = User.objects.filter(pk=by).first() if by else None
    judge_training.distil(this.report, datetime.fromisoformat(until), asked_by)
