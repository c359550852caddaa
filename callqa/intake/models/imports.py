"""Files that came in, and what became of each."""

from datetime import tzinfo
from functools import cached_property
from typing import Self

from django.db import models
from django.db.models import Case, Count, F, OuterRef, Q, Subquery, Value, When
from django.urls import reverse
from django.utils import timezone

from callqa.accounts.models import Centre, User
from callqa.calls.models import AWAITING_SPEECH, Call, Source
from ml.tables.dates import DateOrder


class TableKind(models.TextChoices):
    RECORDS = "records", "Call records"
    UTTERANCES = "utterances", "Utterances or chat messages"
    SCORES = "scores", "Past scores"
    SURVEYS = "surveys", "Survey answers"
    PEOPLE = "people", "People and teams"


class ImportQuerySet(models.QuerySet["Import"]):
    def visible_to(self, user: User) -> Self:
        return self if user.is_admin else self.filter(started_by=user)

    def with_sizes(self) -> Self:
        """Annotate each import with its number of files, `size`, and of `failures`.

        Subqueries count only for the rows that are shown, where a join would count every import
        ever.
        """
        files = ImportedFile.objects.filter(batch=OuterRef("pk")).order_by().values("batch")
        failed = files.filter(Q(outcome=Outcome.FAILED) | Q(call__state=Call.State.FAILED))
        return self.annotate(
            size=Subquery(files.annotate(count=Count("pk")).values("count")),
            failures=Subquery(failed.annotate(count=Count("pk")).values("count")),
        )


class Import(models.Model):
    """Files that came in together, and how they are to be read."""

    title = models.CharField(max_length=255)
    # Empty for the command line and for a source, which act for the whole centre.
    started_by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    started_at = models.DateTimeField(auto_now_add=True)
    source = models.ForeignKey(Source, models.SET_NULL, null=True, related_name="imports")
    # The source has more files, which its next turn adds to this import.
    is_unfinished = models.BooleanField(default=False)
    # If empty, each table's columns say what it holds.
    table_kind = models.CharField(max_length=10, choices=TableKind, blank=True)
    date_order = models.CharField(max_length=3, choices=Source.DATE_ORDERS, blank=True)
    # In a table of utterances, the column that tells calls apart, if its name does not show it.
    id_column = models.CharField(max_length=200, blank=True)

    objects = ImportQuerySet.as_manager()

    class Meta:
        ordering = ["-pk"]
        indexes = [
            models.Index(fields=["source"], condition=Q(is_unfinished=True), name="open_imports")
        ]

    def __str__(self) -> str:
        return self.title

    def get_absolute_url(self) -> str:
        return reverse("intake:import", args=[self.pk])

    @cached_property
    def centre(self) -> Centre:
        return Centre.current()

    @property
    def zone(self) -> tzinfo:
        return self.source.zone if self.source else timezone.get_current_timezone()

    @property
    def order_of_dates(self) -> DateOrder | None:
        chosen = self.date_order or (self.source.date_order if self.source else "")
        return DateOrder(chosen) if chosen else None

    @property
    def is_by_admin(self) -> bool:
        return self.started_by is None or self.started_by.is_admin

    def tally(self) -> dict[str, int]:
        return self.files.tally()


class Outcome(models.TextChoices):
    IMPORTED = "imported"
    DUPLICATE = "duplicate"
    WAITING = "waiting"
    FAILED = "failed"


class ImportedFileQuerySet(models.QuerySet["ImportedFile"]):
    def with_state(self) -> Self:
        """Annotate each file with its `state`.

        A file that was taken in is waiting, failed or imported according to its call.
        """
        awaits_audio = Q(call__recording_state__in=AWAITING_SPEECH)
        return self.annotate(
            state=Case(
                When(~Q(outcome=Outcome.IMPORTED) | Q(call=None), then=F("outcome")),
                When(call__state=Call.State.FAILED, then=Value(Outcome.FAILED)),
                When(Q(call__queue_entry=None) | awaits_audio, then=Value(Outcome.WAITING)),
                default=F("outcome"),
                output_field=models.CharField(),
            )
        )

    def in_state(self, state: str) -> Self:
        return self.with_state().filter(Q(state=state))

    def tally(self) -> dict[str, int]:
        """How many files are in each state. Every file is in exactly one."""
        counts = self.with_state().values_list("state").annotate(Count("pk")).order_by()
        return dict.fromkeys(Outcome.values, 0) | dict(counts)


class ImportedFile(models.Model):
    batch = models.ForeignKey(Import, models.CASCADE, related_name="files")
    name = models.CharField(max_length=255)
    is_recording = models.BooleanField(default=False)
    outcome = models.CharField(max_length=10, choices=Outcome)
    # Why it failed or waits, or what it gave.
    reason = models.TextField(blank=True)
    # A message for each row or conversation that was left out.
    problems = models.JSONField(default=list)
    # What its reader was unsure of, such as who speaks or the unit of its times.
    doubts = models.JSONField(default=list)
    # Of a file with several, the last. The row outlives the call, or a source would bring it back.
    call = models.ForeignKey(Call, models.SET_NULL, null=True, related_name="+")
    # How a source knows the file again: a keyed hash of its path, and its size and time.
    # An upload that had to wait has only a stamp, which is a keyed hash of what was sent.
    path_key = models.CharField(max_length=32, blank=True, db_index=True)
    stamp = models.CharField(max_length=100, blank=True)
    source_revision = models.PositiveIntegerField(default=0)

    objects = ImportedFileQuerySet.as_manager()

    class Meta:
        ordering = ["pk"]
        indexes = [
            models.Index(fields=["batch"], condition=Q(outcome="waiting"), name="unread_files")
        ]

    def __str__(self) -> str:
        return self.name

    @property
    def can_be_retried(self) -> bool:
        """Whether something went wrong, and the source or the call still has what a retry needs."""
        is_stuck = self.call and self.call.recording_state == Call.RecordingState.STUCK
        if is_stuck and self.is_recording and self.outcome == Outcome.FAILED:
            return True
        call = self.call if self.call and self.call.state == Call.State.FAILED else None
        if self.path_key:
            return bool(call or self.problems or self.outcome == Outcome.FAILED)
        return bool(call and (call.has_recording or call.has_transcript))
