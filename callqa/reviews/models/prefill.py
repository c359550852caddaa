"""The machine's evaluation of a call."""

from typing import TypedDict

from django.db import models
from django.db.models import Q

from callqa.calls.models import Call
from callqa.rubrics.models import RubricVersion
from ml.assessment import UNSURE
from ml.rubric.arithmetic import Score

# An utterance's id, and the first and last character of a stretch of its text.
StoredSpan = list[int]


def section_scores(result: Score) -> dict[str, float]:
    return {line.node.key: line.value for line in result.lines if line.value is not None}


class MachineAnswer(TypedDict):
    value: str
    method: str
    confidence: float | None
    evidence: list[StoredSpan]
    # The words in the evidence that weighed most with a learned model.
    key_words: list[StoredSpan]
    stretch: list[float] | None
    note: str


class Prefill(models.Model):
    """The machine's evaluation of a call. A review keeps the one that it was made beside."""

    call = models.ForeignKey(Call, models.CASCADE, related_name="prefills")
    version = models.ForeignKey(RubricVersion, models.PROTECT, related_name="+")
    # The number of each kind of trained model that had a part in it.
    model_versions = models.JSONField(default=dict)
    is_current = models.BooleanField(default=True)
    # A `MachineAnswer` for each criterion's key. One column, because it is written and read whole.
    answers = models.JSONField()
    # [tag, detector, spans] for each tag found.
    hits = models.JSONField()
    metrics = models.JSONField()
    score = models.FloatField(null=True)
    # Each top-level section's own score, by key, where it has one.
    sections = models.JSONField(default=dict)
    coverage = models.FloatField()
    question_score = models.FloatField(null=True)
    taablm_score = models.FloatField(null=True)
    taablm_sections = models.JSONField()
    suspected_auto_fails = models.JSONField()
    p_bad = models.FloatField(null=True)
    risk = models.FloatField(null=True)
    reasons = models.JSONField()
    unscorable = models.CharField(max_length=100, blank=True)
    # The rubric relies on the reader, which had yet to read the call. There is no score then.
    awaits_reading = models.BooleanField(default=False)
    # What has been announced of this call, which a form that awaits a new reading must remember.
    was_scored = models.BooleanField(default=False)
    was_suspected = models.BooleanField(default=False)
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["call"], condition=Q(is_current=True), name="one_current_prefill_per_call"
            )
        ]
        # Proof reads these for a year of reviews, and the rows are too wide for that.
        indexes = [
            models.Index(fields=["id", "version", "score", "taablm_score"], name="prefill_scores")
        ]

    def __str__(self) -> str:
        return f"pre-filled form of call {self.call_id}"

    @property
    def values(self) -> dict[str, str]:
        return {key: answer["value"] for key, answer in self.answers.items()}

    @property
    def awaits_bots_rubric(self) -> bool:
        """Whether it is a bot's call on the agents' form, where a review would skew averages."""
        return bool(self.unscorable) and self.call.is_bot and not self.version.series.is_for_bots

    @property
    def starting_values(self) -> dict[str, str]:
        """What a reviewer starts from. A disputed answer cannot be left standing."""
        disputed = self.call.disputes.open().values_list("criterion", flat=True)
        return self.values | dict.fromkeys(disputed, UNSURE)
