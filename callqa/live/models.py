from datetime import timedelta
from typing import Any, Self

from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models
from django.db.models import F, Q
from django.dispatch import receiver
from django.urls import reverse
from django.utils import timezone

from callqa.accounts.models import Team, User
from callqa.calls.lifecycle import transcript_changed
from callqa.calls.models import Call, supervised_by
from ml.escalation import revenue
from ml.escalation.turns import Outcome, Scheme, Turn

# Longer than a caller stays on hold.
ABANDONED_AFTER = timedelta(minutes=15)
MONEY = [MinValueValidator(0), MaxValueValidator(1_000_000)]


class BusinessModel(models.Model):
    """What a bot's calls cost and earn, and which of them count as failed. There is one row."""

    SCHEMES = [
        (Scheme.L1.value, "Not automated (L1)"),
        (Scheme.L2.value, "Not or only partly automated (L2)"),
    ]

    per_minute = models.FloatField("cost per minute", null=True, validators=MONEY)
    automated = models.FloatField("revenue if automated", null=True, validators=MONEY)
    partly_automated = models.FloatField("if partly automated", default=0, validators=MONEY)
    scheme = models.CharField("calls to escalate", max_length=2, choices=SCHEMES, default="L1")

    def __str__(self) -> str:
        return "business model"

    @classmethod
    def current(cls) -> Self:
        return cls.objects.first() or cls(pk=1)

    @property
    def prices(self) -> revenue.Prices | None:
        if self.per_minute is None or self.automated is None:
            return None
        return revenue.Prices(self.per_minute, self.automated, self.partly_automated)


class LogImport(models.Model):
    """A file of bots' dialogues, and what came of it."""

    name = models.CharField(max_length=255)
    started_at = models.DateTimeField(auto_now_add=True)
    # Empty until it has been read.
    summary = models.TextField(blank=True)
    problems = models.JSONField(default=list)

    class Meta:
        ordering = ["-pk"]

    def __str__(self) -> str:
        return self.name


class Log(models.Model):
    """A bot's finished dialogue, redacted, to learn from."""

    # A keyed hash of its id, which also settles whether it is held out.
    key = models.CharField(max_length=32, unique=True)
    outcome = models.CharField(max_length=20, choices=[(o.value, o.value) for o in Outcome])
    turns = models.JSONField()
    batch = models.ForeignKey(LogImport, models.CASCADE, null=True, related_name="logs")
    # For one that came through the API, so that it is erased with its call.
    call = models.ForeignKey(Call, models.CASCADE, null=True, related_name="+")
    stored_at = models.DateTimeField(auto_now=True, db_index=True)

    def __str__(self) -> str:
        return self.key


@receiver(transcript_changed)
def drop_outdated_log(call: Call, is_first: bool, **_: Any) -> None:
    """Delete a call's log when its transcript changes.

    Words that a reviewer masks in the call must not live on in its log.
    """
    if not is_first:
        Log.objects.filter(call=call).delete()


class LiveDialogueQuerySet(models.QuerySet["LiveDialogue"]):
    def visible_to(self, user: User) -> Self:
        return self.filter(supervised_by(user))

    def in_progress(self) -> Self:
        return self.filter(is_open=True, heard_at__gt=timezone.now() - ABANDONED_AFTER)

    def abandoned(self) -> Self:
        return self.filter(is_open=True, heard_at__lte=timezone.now() - ABANDONED_AFTER)

    def riskiest_first(self) -> Self:
        return self.order_by(F("risk").desc(nulls_last=True), "pk")


class LiveDialogue(models.Model):
    """A call in progress. Once closed it keeps only what makes a repeated request harmless."""

    sender = models.ForeignKey(User, models.PROTECT, related_name="+")
    # A keyed hash of the sender and their id for it, which is stored only masked.
    key = models.CharField(max_length=32, unique=True)
    external_id = models.CharField(max_length=255)
    # Empty for a bot.
    agent = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    team = models.ForeignKey(Team, models.PROTECT, null=True, related_name="+")
    started_at = models.DateTimeField(auto_now_add=True)
    heard_at = models.DateTimeField(auto_now=True, db_index=True)
    is_open = models.BooleanField(default=True)
    call = models.ForeignKey(Call, models.CASCADE, null=True, related_name="+")

    # The fields of each redacted `Turn`, and the answer that it got.
    turns = models.JSONField(default=list)
    answers = models.JSONField(default=list)
    # Keyed hashes: of each turn as it was sent, and of secret words that could be read back.
    digests = models.JSONField(default=list)
    secrets = models.JSONField(default=dict)
    # The last answer's, for the board.
    risk = models.FloatField(null=True)
    reason = models.TextField(blank=True)
    turn_count = models.PositiveSmallIntegerField(default=0)
    escalated_at_turn = models.PositiveSmallIntegerField(null=True)

    objects = LiveDialogueQuerySet.as_manager()

    class Meta:
        indexes = [
            models.Index(fields=["heard_at"], condition=Q(is_open=True), name="open_dialogues")
        ]

    def __str__(self) -> str:
        return self.external_id

    def get_absolute_url(self) -> str:
        return reverse("live:dialogue", args=[self.pk])

    @property
    def said(self) -> list[Turn]:
        return [Turn(**fields) for fields in self.turns]

    @property
    def seconds(self) -> float:
        return (timezone.now() - self.started_at).total_seconds()
