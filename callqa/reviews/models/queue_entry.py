"""Where a call stands in the lists."""

from typing import Self

from django.db import models
from django.db.models import Q
from django.utils import timezone

from callqa.accounts.models import Team, User
from callqa.calls.models import Call, seen_by, supervised_by
from callqa.fields.models import Details
from callqa.reviews.models.review import PICKS, blind_calls_of


class Reranking(models.Model):
    """A supervisor's own placing of a call. The latest one holds, and each is a training label."""

    class Kind(models.TextChoices):
        UP = "up", "Moved up"
        DOWN = "down", "Moved down"
        BAD = "bad", "Marked bad"
        FINE = "fine", "Marked fine"
        EXEMPLARY = "exemplary", "Marked exemplary"

    call = models.ForeignKey(Call, models.CASCADE, related_name="rerankings")
    by = models.ForeignKey(User, models.PROTECT, related_name="rerankings")
    kind = models.CharField(max_length=10, choices=Kind)
    # The call that it was moved past: up says that it is worse than that one, down better.
    past = models.ForeignKey(Call, models.SET_NULL, null=True, related_name="+")
    sort_key = models.FloatField()
    # The share of calls then below it, by which it keeps its spot when a new model shifts risks.
    share_below = models.FloatField()
    at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return f"call {self.call_id} {self.get_kind_display().lower()}"


class QueueEntryQuerySet(models.QuerySet["QueueEntry"]):
    def visible_to(self, user: User) -> Self:
        return self.filter(seen_by(user)).exclude(pk__in=blind_calls_of(user))

    def reviewable_by(self, user: User) -> Self:
        return self.filter(supervised_by(user)).exclude(pk__in=blind_calls_of(user))

    def scorable(self) -> Self:
        return self.exclude(state=QueueEntry.State.NOT_SCORABLE)

    def alerted(self) -> Self:
        """The calls with an open alert."""
        # Naming the values makes SQLite prefer their index to a team's, which holds all its calls.
        return self.filter(urgency__isnull=False, urgency__in=QueueEntry.Urgency.values)

    def free(self) -> Self:
        return self.filter(is_free())


def is_free() -> Q:
    """Still to be reviewed, and in nobody's hands."""
    abandoned = Q(state=QueueEntry.State.IN_REVIEW, held_until__lte=timezone.now())
    return Q(state=QueueEntry.State.OPEN) | abandoned


class QueueEntry(Details):
    """A call's row in every list. `queue_entries.py` derives all of it but the draw."""

    class State(models.TextChoices):
        OPEN = "open", "To review"
        IN_REVIEW = "in_review", "In review"
        REVIEWED = "reviewed", "Reviewed"
        NOT_SCORABLE = "not_scorable", "Not scorable"

    class Urgency(models.IntegerChoices):
        ALERT = 1
        SELF_HARM = 2

    call = models.OneToOneField(Call, models.CASCADE, primary_key=True, related_name="queue_entry")
    agent = models.ForeignKey(User, models.PROTECT, null=True, related_name="+", db_index=False)
    team = models.ForeignKey(Team, models.PROTECT, null=True, related_name="+", db_index=False)
    site = models.CharField(max_length=100, blank=True)
    external_id = models.CharField(max_length=255)
    date = models.DateTimeField()
    date_is_known = models.BooleanField()

    state = models.CharField(max_length=12, choices=State)
    reviewer = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    held_until = models.DateTimeField(null=True)

    score = models.FloatField(null=True)
    # The same as `score` until the call is reviewed.
    automatic_score = models.FloatField(null=True)
    is_passed = models.BooleanField(null=True)
    risk = models.FloatField(null=True)
    has_auto_fail = models.BooleanField()
    # The gravest failed criterion: 0 for none, then 1 (low) to 4 (critical).
    severity = models.PositiveSmallIntegerField()
    reasons = models.JSONField()
    # What lists sort by, worst highest. See `scale.py`.
    sort_key = models.FloatField()
    reranked = models.CharField(max_length=10, choices=Reranking.Kind, blank=True)
    # That of its gravest open alert, if it has one. It puts the call above every sort key.
    urgency = models.PositiveSmallIntegerField(choices=Urgency, null=True)

    # Whether a random draw took this call. `chances.py` holds how likely that was.
    drawn = models.CharField(max_length=10, choices=PICKS, blank=True)

    objects = QueueEntryQuerySet.as_manager()

    class Meta:
        indexes = [
            # The later columns are there so that a month's totals, its order and an agent's
            # averages are read from an index alone.
            models.Index(
                fields=["date", "state", "score", "is_passed", "has_auto_fail", "agent", "call"],
                name="queue_totals",
            ),
            models.Index(fields=["sort_key", "date", "state", "agent", "call"], name="queue_order"),
            models.Index(
                fields=["agent", "date", "state", "automatic_score", "team", "call"],
                name="queue_of_agent",
            ),
            models.Index(
                fields=[
                    *("team", "date", "state", "sort_key"),
                    *("score", "is_passed", "has_auto_fail", "agent", "call"),
                ],
                name="queue_of_team",
            ),
            # A deal reads all of a month's calls from this alone.
            models.Index(
                fields=[
                    "date",
                    "sort_key",
                    "drawn",
                    "state",
                    "held_until",
                    "agent",
                    "team",
                    "call",
                ],
                name="queue_draws",
            ),
            models.Index(
                fields=["date", "team", "agent", "call"],
                condition=Q(state="reviewed"),
                name="queue_reviewed",
            ),
            models.Index(
                fields=["urgency", "team", "date", "agent", "state", "sort_key", "call"],
                condition=Q(urgency__isnull=False),
                name="queue_alerts",
            ),
        ]

    def __str__(self) -> str:
        return self.external_id

    @property
    def can_be_reranked(self) -> bool:
        return self.state in (self.State.OPEN, self.State.IN_REVIEW)

    @property
    def is_reviewed(self) -> bool:
        return self.state == self.State.REVIEWED

    @property
    def is_held(self) -> bool:
        return self.held_until is not None and self.held_until > timezone.now()
