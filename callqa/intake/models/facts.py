"""What files, senders and call records say about calls. All of it is masked."""

from datetime import datetime, tzinfo
from typing import Self

from django.db import models
from django.db.models import Q
from django.utils import timezone

from callqa.accounts.models import User
from callqa.calls.keys import keyed
from callqa.calls.models import Call, Source


class Origin(models.IntegerChoices):
    """Who says something about a call, the most trusted first."""

    # The upload form, the command line or the API.
    SENDER = 1
    UPLOADED_RECORD = 2
    RECORD = 3
    # What a call said of itself before it had any statement.
    STORED = 4
    CONTENT = 5
    NAME = 6


class TimeBasis(models.IntegerChoices):
    """How a time is known, the most trusted first."""

    CHOSEN = 1
    # It names its zone, or comes from an epoch.
    EXACT = 2
    SOURCE_ZONE = 3
    # It was read in the zone of whoever sent the file.
    ASSUMED_ZONE = 4
    DAY = 5


class Statement(models.Model):
    """What one sender, file or call record says about a call. `facts/merging.py` weighs them."""

    call = models.ForeignKey(Call, models.CASCADE, related_name="statements", db_index=False)
    origin = models.PositiveSmallIntegerField(choices=Origin)
    # Of the file or record, so that reading it again replaces what it said before.
    digest = models.CharField(max_length=32)
    source = models.ForeignKey(Source, models.SET_NULL, null=True, related_name="+")
    # What it calls the agent: an id, a name or both.
    labels = models.JSONField(default=list)
    external_id = models.CharField(max_length=255, blank=True)
    # The file's name stands in for an id.
    id_is_name = models.BooleanField(default=False)
    started_at = models.DateTimeField(null=True)
    time_basis = models.PositiveSmallIntegerField(choices=TimeBasis, default=TimeBasis.EXACT)
    direction = models.CharField(max_length=10, choices=Call.Direction, blank=True)
    site = models.CharField(max_length=100, blank=True)
    fields = models.JSONField(default=dict)
    # Keyed hashes of its ids and names.
    keys = models.JSONField(default=list)
    phone_keys = models.JSONField(default=list)
    # It gives the customer's number or says that it was withheld. Else `phone_keys` are guesses.
    knows_phone = models.BooleanField(default=False)
    # By which a call record without an id finds the call.
    phone_key = models.CharField(max_length=32, blank=True, db_index=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["call", "digest"], name="each_statement_once")
        ]

    def __str__(self) -> str:
        return f"{self.get_origin_display()} of call {self.call_id}"

    @property
    def is_record(self) -> bool:
        return self.origin in (Origin.RECORD, Origin.UPLOADED_RECORD)


class CallRecord(models.Model):
    """A row from a phone system, kept because its call may come later."""

    # Of the source and `own_key`, so that a corrected record replaces the earlier one.
    fingerprint = models.CharField(max_length=32, unique=True)
    source = models.ForeignKey(Source, models.CASCADE, null=True, related_name="+")
    id_key = models.CharField(max_length=32, blank=True, db_index=True)
    file_key = models.CharField(max_length=32, blank=True, db_index=True)
    # Shared by the legs of one call.
    linked_key = models.CharField(max_length=32, blank=True, db_index=True)
    phone_key = models.CharField(max_length=32, blank=True, db_index=True)
    # Those by which the customer is found, with spaces between them.
    phone_keys = models.TextField(blank=True)
    external_id = models.CharField(max_length=255, blank=True)
    agent_label = models.CharField(max_length=100, blank=True)
    started_at = models.DateTimeField(null=True)
    time_basis = models.PositiveSmallIntegerField(choices=TimeBasis, default=TimeBasis.ASSUMED_ZONE)
    # The minutes by which the zone in which `started_at` was read is ahead of UTC.
    utc_offset = models.SmallIntegerField(default=0)
    direction = models.CharField(max_length=10, choices=Call.Direction, blank=True)
    site = models.CharField(max_length=100, blank=True)
    fields = models.JSONField(default=dict)
    received_at = models.DateTimeField(default=timezone.now, db_index=True)

    def __str__(self) -> str:
        return self.external_id

    @property
    def names_call(self) -> bool:
        return bool(self.id_key or self.file_key)

    @property
    def zone(self) -> tzinfo:
        return timezone.get_fixed_timezone(self.utc_offset)

    @property
    def clock_time(self) -> datetime | None:
        """The start as the table wrote it, in no zone."""
        if self.started_at is None:
            return None
        return self.started_at.astimezone(self.zone).replace(tzinfo=None)

    @property
    def own_key(self) -> str:
        """What tells it from the other records of its phone system."""
        return self.id_key or self.file_key or keyed("row", self.phone_key, self.clock_time)

    def fingerprint_in(self, source_id: int | None) -> str:
        return keyed("record", source_id, self.own_key)

    @property
    def tombstone(self) -> str:
        """What marks it as removed in every source: a call with this id and this customer."""
        return keyed("removed record", self.own_key, self.phone_key)


class AgentLabelQuerySet(models.QuerySet["AgentLabel"]):
    def of(self, label: str) -> Self:
        # SQLite ignores the case of ASCII letters only.
        return self.filter(Q(label__iexact=label) | Q(label=label.lower()))


class AgentLabel(models.Model):
    """Whom a phone system's label means, from `since` and before `until`. Either may be open."""

    label = models.CharField(max_length=100)
    # Empty for the number of a queue or a menu.
    agent = models.ForeignKey(User, models.CASCADE, null=True, related_name="agent_labels")
    since = models.DateTimeField(null=True)
    until = models.DateTimeField(null=True)
    # Empty if it follows from a change on the People page.
    chosen_by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")

    objects = AgentLabelQuerySet.as_manager()

    def __str__(self) -> str:
        return f"the label {self.label} for {self.agent or 'no person'}"

    def covers(self, moment: datetime) -> bool:
        has_begun = self.since is None or self.since <= moment
        return has_begun and (self.until is None or moment < self.until)
