import numpy as np
from django.db import models
from django.dispatch import receiver
from django.utils import timezone
from numpy.typing import NDArray

from callqa.calls.lifecycle import transcript_changed
from callqa.calls.models import Call
from callqa.rubrics.models import RubricVersion
from ml.reader.heads import COMPONENTS
from ml.reader.reading import Reading


class StoredReading(models.Model):
    """The reader's `Reading` of a call. It is deleted when the transcript changes."""

    call = models.OneToOneField(Call, models.CASCADE, primary_key=True, related_name="reading")
    reader = models.CharField(max_length=300)
    basis = models.CharField(max_length=16, blank=True)
    doubt = models.CharField(max_length=200, blank=True)
    data = models.BinaryField()

    def __str__(self) -> str:
        return f"reading of call {self.call_id}"

    @property
    def value(self) -> Reading:
        return Reading.from_bytes(bytes(self.data), self.basis, self.doubt)


@receiver(transcript_changed)
def drop_outdated_reading(call: Call, is_first: bool, **_: object) -> None:
    if not is_first:
        StoredReading.objects.filter(call=call).delete()


class Opinion(models.Model):
    """One judge's answer to one question about one revision of a call."""

    call = models.ForeignKey(Call, models.CASCADE, related_name="opinions", db_index=False)
    revision = models.PositiveIntegerField()
    # A `question_digest`, so that an answer outlives every version that leaves its question alone.
    question = models.CharField(max_length=32)
    judge = models.CharField(max_length=300)
    # Asked for only to teach the local judge, and shown to nobody.
    is_lesson = models.BooleanField(default=False)
    value = models.CharField(max_length=100)
    confidence = models.FloatField(null=True)
    # [met, utterance ids] for each point of the plan.
    findings = models.JSONField()
    synthesis = models.TextField()
    # A local model's `Judgement.features`, and the `basis` of the heads that gave them.
    features = models.BinaryField(null=True)
    basis = models.CharField(max_length=16, blank=True)
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["call", "question", "judge"], name="one_opinion_each")
        ]

    def __str__(self) -> str:
        return f"{self.judge} on call {self.call_id}"

    @property
    def feature_rows(self) -> NDArray[np.float16]:
        return np.frombuffer(self.features or b"", np.float16).reshape(-1, 1 + COMPONENTS)


class Waiting(models.Model):
    """A call that the reader has yet to read, or to answer a rubric version's questions about."""

    call = models.OneToOneField(Call, models.CASCADE, primary_key=True, related_name="+")
    version = models.ForeignKey(RubricVersion, models.CASCADE, related_name="+", db_index=False)
    # Highest first. See `backlog.py`.
    priority = models.FloatField(db_index=True)
    tries = models.PositiveIntegerField(default=0)
    due_at = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return f"call {self.call_id}"


class Trust(models.Model):
    """How one judge has done on one question, against blind reviews."""

    question = models.CharField(max_length=32)
    judge = models.CharField(max_length=300)
    is_trusted = models.BooleanField()
    # Why not, in plain words.
    shortfall = models.CharField(max_length=200, blank=True)
    reviews = models.PositiveIntegerField()
    # The fields of an `Agreement`.
    agreement = models.JSONField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["judge", "question"], name="one_trust_each")]

    def __str__(self) -> str:
        return f"{self.judge} on {self.question}"


class Usage(models.Model):
    """One judge's work on one day."""

    day = models.DateField()
    judge = models.CharField(max_length=300)
    calls = models.PositiveIntegerField(default=0)
    seconds = models.FloatField(default=0)
    requests = models.PositiveIntegerField(default=0)
    tokens_read = models.PositiveBigIntegerField(default=0)
    tokens_written = models.PositiveBigIntegerField(default=0)
    # Why its latest attempt failed, if it did.
    problem = models.TextField(blank=True)
    tried_at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["-day", "judge"]
        constraints = [models.UniqueConstraint(fields=["judge", "day"], name="one_usage_a_day")]

    def __str__(self) -> str:
        return f"{self.judge} on {self.day}"
