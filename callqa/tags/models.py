import secrets
import uuid
from datetime import datetime
from typing import Self

from django.db import models
from django.db.models import Q
from django.utils import timezone

from callqa.accounts.models import User
from callqa.calls.models import Utterance
from callqa.jobs.models import Job
from callqa.storage.stored import Stored
from ml.dialogue import Speaker

# The letter keeps a spreadsheet from reading a key as a number.
KEY_FORM = r"s[0-9a-f]{20}"


def new_key() -> str:
    return "s" + secrets.token_hex(10)


class SentenceQuerySet(models.QuerySet["Sentence"]):
    def labelled_since(self, time: datetime | None) -> Self:
        """The sentences whose settled label is newer than `time`, or all of them with None."""
        return self.filter(settled_at__gt=time) if time else self.all()

    def decidable_by(self, user: User) -> Self:
        if not user.is_admin:
            return self.none()
        conflicts = self.filter(in_conflict=True)
        # Few admins take calls, and looking up each sentence's call is most of the query's cost.
        return conflicts.exclude(utterance__call__agent=user) if user.calls.exists() else conflicts


class Sentence(models.Model):
    """A labelled sentence, with what its labels settle on."""

    # Names it in exported files, so that importing one again adds nothing.
    key = models.CharField(max_length=64, unique=True, default=new_key)
    utterance = models.OneToOneField(Utterance, models.CASCADE, null=True, related_name="labelled")

    # Only a sentence from a file has these. A call's is read from its utterance, masked as it is.
    text = models.TextField(blank=True)
    before = models.TextField(blank=True)
    speaker = models.CharField(
        max_length=8, choices=[(s.value, s.title()) for s in Speaker], blank=True
    )
    # A keyed hash of the file's name for the call, whose sentences are held out together.
    group = models.CharField(max_length=64, blank=True)
    transcriber = models.CharField(max_length=255, blank=True)

    # As in `ml.tagging.examples.Example`. A tag in dispute is in neither.
    tags = models.JSONField(default=dict)
    known = models.JSONField(default=list)
    in_conflict = models.BooleanField(default=False)
    settled_at = models.DateTimeField(default=timezone.now, db_index=True)

    objects = SentenceQuerySet.as_manager()

    class Meta:
        indexes = [models.Index(fields=["id"], condition=Q(in_conflict=True), name="conflicts")]

    def __str__(self) -> str:
        return self.key


class LabelQuerySet(models.QuerySet["Label"]):
    def given_by(self, user: User) -> Self:
        """A person's own opinions, without the files they imported or conflicts they decided."""
        return self.filter(by=user).exclude(origin__in=[Label.Origin.FILE, Label.Origin.DECISION])


class Label(models.Model):
    """One person's or one file's word on a sentence."""

    class Origin(models.TextChoices):
        WORKBENCH = "workbench"
        # Given without seeing the first, so the two measure agreement.
        SECOND = "second", "Second opinion"
        REVIEW = "review", "Review page"
        FILE = "file", "Imported file"
        DECISION = "decision"

    sentence = models.ForeignKey(Sentence, models.CASCADE, related_name="labels")
    by = models.ForeignKey(User, models.PROTECT, related_name="labels", db_index=False)
    origin = models.CharField(max_length=10, choices=Origin, db_index=True)
    # Each tag that the sentence has, with "good", "bad" or None.
    tags = models.JSONField(default=dict)
    # The tags that were on offer.
    known = models.JSONField(default=list)
    at = models.DateTimeField(default=timezone.now)

    objects = LabelQuerySet.as_manager()

    class Meta:
        ordering = ["pk"]
        indexes = [models.Index(fields=["by", "at"])]

    def __str__(self) -> str:
        return f"label of sentence {self.sentence_id}"


class OfferQuerySet(models.QuerySet["Offer"]):
    def dealt_to(self, user: User) -> Self:
        """The offers dealt to an annotator, which are all that they may see or hear of any call."""
        return self.filter(annotator=user).exclude(utterance__call__agent=user)


class Offer(models.Model):
    """A sentence in the workbench's pool, waiting for an annotator or dealt to one."""

    class State(models.TextChoices):
        OPEN = "open"
        LABELLED = "labelled"
        SKIPPED = "skipped"

    utterance = models.ForeignKey(Utterance, models.CASCADE, related_name="offers")
    # The lowest is dealt first.
    rank = models.PositiveIntegerField()
    is_second = models.BooleanField(default=False)
    state = models.CharField(max_length=8, choices=State, default=State.OPEN)
    annotator = models.ForeignKey(
        User, models.CASCADE, null=True, related_name="offers", db_index=False
    )
    changed_at = models.DateTimeField(default=timezone.now)

    objects = OfferQuerySet.as_manager()

    class Meta:
        indexes = [
            models.Index(fields=["state", "rank"]),
            models.Index(fields=["annotator", "state"]),
        ]

    def __str__(self) -> str:
        return f"offer of utterance {self.utterance_id}"


class Filling(models.Model):
    """What the pool was last filled from, which tells when it is stale. There is one row."""

    at = models.DateTimeField()
    # The number of the sentence models, if there were any.
    model = models.PositiveIntegerField(null=True)
    newest_call = models.PositiveBigIntegerField(null=True)
    # False if the calls held nothing more that is worth labelling.
    has_more = models.BooleanField()

    def __str__(self) -> str:
        return f"pool filled at {self.at}"


class LabelFile(models.Model):
    """An imported file of labels, and what came of it."""

    name = models.CharField(max_length=255)
    storage_key = models.UUIDField(default=uuid.uuid4, unique=True, editable=False)
    by = models.ForeignKey(User, models.PROTECT, related_name="+")
    at = models.DateTimeField(auto_now_add=True)
    job = models.ForeignKey(Job, models.SET_NULL, null=True, related_name="+")
    is_finished = models.BooleanField(default=False)
    added = models.PositiveIntegerField(default=0)
    changed = models.PositiveIntegerField(default=0)
    unchanged = models.PositiveIntegerField(default=0)
    rejected = models.PositiveIntegerField(default=0)
    # Why the file, or the first of the rejected rows, could not be used.
    problems = models.JSONField(default=list)

    class Meta:
        ordering = ["-pk"]

    def __str__(self) -> str:
        return self.name

    @property
    def stored(self) -> Stored:
        """Where the upload is stored. It is not redacted, so it stays only until it is read."""
        return Stored(f"label-files/{self.storage_key.hex}")
