from django.db import models

from callqa.accounts.models import User
from callqa.learning.gate import Figure
from callqa.trained.models import ModelKind, ModelVersion


class Run(models.Model):
    """One finished attempt to train a better model of some kind, and what came of it."""

    class Outcome(models.TextChoices):
        PROMOTED = "promoted"
        WORSE = "worse", "Not promoted"
        UNTESTED = "untested", "Too little to test on"
        TOO_LITTLE = "too_little", "Too little to learn from"
        OVERTAKEN = "overtaken", "Not promoted"
        FAILED = "failed"

    kind = models.CharField(max_length=20, choices=ModelKind)
    outcome = models.CharField(max_length=10, choices=Outcome)
    reason = models.TextField()
    # None for the schedule and the command line.
    started_by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    started_at = models.DateTimeField()
    finished_at = models.DateTimeField(auto_now_add=True)

    # Both are keyed by plain words, and shown as they are.
    data = models.JSONField(default=dict)
    settings = models.JSONField(default=dict)
    # The fields of each `Figure`.
    measured = models.JSONField(default=list)
    against = models.ForeignKey(ModelVersion, models.PROTECT, null=True, related_name="+")
    version = models.OneToOneField(ModelVersion, models.PROTECT, null=True, related_name="run")
    # Imported scores carry no time of arrival, so their number tells the schedule what is new.
    past_scores = models.PositiveIntegerField(default=0)

    class Meta:
        ordering = ["-pk"]

    def __str__(self) -> str:
        return f"{self.get_kind_display()}: {self.reason}"

    @property
    def figures(self) -> list[Figure]:
        return [Figure(**fields) for fields in self.measured]

    @property
    def seconds(self) -> float:
        return (self.finished_at - self.started_at).total_seconds()
