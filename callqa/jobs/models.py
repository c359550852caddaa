"""A job's row: the only record of whether the work is waiting, running or over."""

import time
from datetime import timedelta
from typing import Self

from django.conf import settings
from django.db import connection, models
from django.db.models import Exists, OuterRef, Q
from django.utils import timezone

from callqa.jobs import deadlines
from callqa.jobs.errors import DATABASE_OUTAGE

REPORT_SECONDS = 1.0
# A worker that has said nothing for this long is taken for dead.
LEASE = timedelta(seconds=settings.LEASE_SECONDS)


class Lane(models.TextChoices):
    """A class of jobs with its own queue and process, so a two-hour call never delays a rescore."""

    SPEECH = "speech", "Transcribing"
    QUICK = "quick", "Scoring"
    # Sources and long files. One table can take many minutes, and calls are scored meanwhile.
    IMPORTING = "importing", "Importing"
    # All that needs the language model, so that only one process holds it in memory.
    READING = "reading", "Reading"
    # Mail and webhooks. It loads no model, and nothing else can delay an alert here.
    SENDING = "sending", "Sending"
    SLOW = "slow", "Training and upkeep"


class State(models.TextChoices):
    WAITING = "waiting"
    RUNNING = "running"
    DONE = "done"
    FAILED = "failed"


class LeaseLost(Exception):
    """This worker was given up for dead, and the job is no longer its own."""


class JobQuerySet(models.QuerySet["Job"]):
    def unfinished(self) -> Self:
        return self.filter(state__in=[State.WAITING, State.RUNNING])

    def finished_within(self, period: timedelta) -> Self:
        since = timezone.now() - period
        return self.filter(state__in=[State.DONE, State.FAILED], finished_at__gt=since)

    def due(self) -> Self:
        return self.filter(state=State.WAITING, run_at__lte=timezone.now())

    def unresolved(self) -> Self:
        """Failures after which the same job has not been asked for again."""
        later_twin = Job.objects.filter(key=OuterRef("key"), pk__gt=OuterRef("pk"))
        return self.filter(~Exists(later_twin), state=State.FAILED)

    def claimable(self, lane: Lane) -> Self:
        """The jobs that could start now, in the order they should."""
        running_twin = Job.objects.filter(key=OuterRef("key"), state=State.RUNNING)
        free = self.due().filter(~Exists(running_twin), lane=lane)
        return free.order_by("-priority", "run_at", "pk")


class Job(models.Model):
    name = models.CharField(max_length=100)
    arguments = models.JSONField(default=dict)
    # A digest of name and arguments. Jobs that share one are twins.
    key = models.CharField(max_length=64)
    lane = models.CharField(max_length=10, choices=Lane)
    priority = models.SmallIntegerField(default=0)
    state = models.CharField(max_length=10, choices=State, default=State.WAITING)
    attempts = models.PositiveSmallIntegerField(default=0)
    worker = models.CharField(max_length=300, blank=True)
    leased_until = models.DateTimeField(null=True)
    # An admin has asked for this attempt to be stopped.
    is_stopping = models.BooleanField(default=False)
    progress = models.FloatField(default=0)
    message = models.TextField(blank=True)
    error = models.TextField(blank=True)
    created_at = models.DateTimeField(default=timezone.now)
    run_at = models.DateTimeField(default=timezone.now)
    started_at = models.DateTimeField(null=True)
    finished_at = models.DateTimeField(null=True)

    objects = JobQuerySet.as_manager()

    _next_report = 0.0
    _last_report = (0.0, "")

    class Meta:
        indexes = [
            models.Index(fields=["state", "lane", "-priority", "run_at", "id"], name="job_turn"),
            models.Index(fields=["key", "state", "finished_at"], name="job_twins"),
            models.Index(fields=["state", "finished_at"], name="job_ends"),
        ]
        constraints = [
            models.UniqueConstraint(
                fields=["key"], condition=Q(state="running"), name="job_twins_run_in_turn"
            )
        ]

    def __str__(self) -> str:
        return f"{self.name} #{self.pk}"

    @property
    def log_fields(self) -> dict[str, object]:
        """The fields that identify this job in a log line.

        Of the arguments only a call's id is included, since others may be something that a person
        typed.
        """
        fields = {"job": self.pk, "kind": self.name, "lane": self.lane, "attempt": self.attempts}
        return fields | ({"call": self.arguments["call"]} if "call" in self.arguments else {})

    def still_held(self) -> JobQuerySet:
        """This job's row, unless the attempt that this object stands for is over."""
        return Job.objects.filter(
            pk=self.pk, state=State.RUNNING, worker=self.worker, started_at=self.started_at
        )

    def report(self, fraction: float, message: str = "") -> None:
        """Record progress from 0 to 1. Cheap enough for a tight loop: it writes once a second."""
        if (fraction, message) != self._last_report:
            self._last_report = (fraction, message)
            deadlines.note_progress()
        if time.monotonic() < self._next_report:
            return
        self._next_report = time.monotonic() + REPORT_SECONDS
        self.progress, self.message = min(max(fraction, 0), 1), message
        try:
            if not self.still_held().update(progress=self.progress, message=self.message):
                raise LeaseLost
        except DATABASE_OUTAGE:
            if connection.in_atomic_block:
                raise
            # An hour of transcribing is not thrown away for the sake of a progress bar.
            connection.close()


class WorkerQuerySet(models.QuerySet["Worker"]):
    def alive(self) -> Self:
        return self.filter(seen_at__gt=timezone.now() - LEASE)


class Worker(models.Model):
    """A worker process's sign of life, for people to see. No job depends on it."""

    name = models.CharField(max_length=300, unique=True)
    lane = models.CharField(max_length=10, choices=Lane)
    started_at = models.DateTimeField()
    seen_at = models.DateTimeField()

    objects = WorkerQuerySet.as_manager()

    def __str__(self) -> str:
        return self.name
