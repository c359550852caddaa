from typing import Self

import numpy as np
from django.db import models
from django.db.models import Q
from django.dispatch import receiver
from django.urls import reverse
from django.utils import timezone
from numpy.typing import NDArray

from callqa.accounts.models import User
from callqa.calls.lifecycle import transcript_changed
from callqa.calls.models import Call
from callqa.rubrics.models import RubricVersion, Series
from ml.judge.probes import STATE_SIZE, probes_of
from ml.reader.reading import Reading
from ml.rubric.form import Criterion


class StoredReadingQuerySet(models.QuerySet["StoredReading"]):
    def settled_for(self, reader: str) -> Self:
        """All but the readings in doubt that another reader made, which this one should try."""
        return self.filter(Q(doubt="") | Q(reader=reader))


class StoredReading(models.Model):
    """The reader's `Reading` of a call. It is deleted when the transcript changes."""

    call = models.OneToOneField(Call, models.CASCADE, primary_key=True, related_name="reading")
    reader = models.CharField(max_length=300)
    basis = models.CharField(max_length=16, blank=True)
    doubt = models.CharField(max_length=200, blank=True)
    data = models.BinaryField()

    objects = StoredReadingQuerySet.as_manager()

    def __str__(self) -> str:
        return f"reading of call {self.call_id}"

    @property
    def value(self) -> Reading:
        return Reading.from_bytes(bytes(self.data), self.basis, self.doubt)


@receiver(transcript_changed)
def drop_outdated_reading(call: Call, is_first: bool, **_: object) -> None:
    if not is_first:
        StoredReading.objects.filter(call=call).delete()
        # Nobody should check the judge's answer against another transcript than it read.
        CheckedCall.objects.filter(call=call, value="").delete()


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
        return np.frombuffer(self.features or b"", np.float16).reshape(-1, 1 + STATE_SIZE)

    def has_features_for(self, criterion: Criterion) -> bool:
        """Whether it has a row for each probe. Adding or removing `na_when` can change those."""
        return len(self.feature_rows) == len(probes_of(criterion))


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


class QuestionCheck(models.Model):
    """An admin's check of one judge on one question. `checking.py` takes it through its stages."""

    class Stage(models.TextChoices):
        READING = "reading"
        ANSWERING = "answering"
        MEASURING = "measuring"
        DONE = "done"

    question = models.CharField(max_length=32)
    # The plain model's name, unless a distilled version had been taught the question.
    judge = models.CharField(max_length=300)
    # The `Criterion` as JSON, since a draft may change under the check.
    definition = models.JSONField()
    series = models.ForeignKey(Series, models.CASCADE, related_name="+")
    stage = models.CharField(max_length=10, choices=Stage, default=Stage.READING)
    # Of its latest round.
    started_by = models.ForeignKey(User, models.PROTECT, related_name="+")
    started_at = models.DateTimeField(default=timezone.now)

    # The fields of a `Tally` over all rounds so far, and why that is not enough.
    tally = models.JSONField(null=True)
    shortfall = models.TextField(blank=True)
    # What to add to the local model's score for each option.
    offset = models.JSONField(null=True)
    # Why blind reviews have overruled it, if they have.
    withdrawal = models.CharField(max_length=200, blank=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["judge", "question"], name="one_check_each")]

    def __str__(self) -> str:
        return f"check of {self.judge} on {self.question}"

    def get_absolute_url(self) -> str:
        return reverse("judge:check", args=[self.pk])

    @property
    def criterion(self) -> Criterion:
        return Criterion.model_validate(self.definition)

    @property
    def is_passed(self) -> bool:
        return self.tally is not None and not self.shortfall

    @property
    def counts(self) -> bool:
        return self.is_passed and not self.withdrawal


class CheckedCall(models.Model):
    """A call that a check asked its question of, and the person's answer if it was chosen."""

    SKIPPED = "(skipped)"

    question_check = models.ForeignKey(
        QuestionCheck, models.CASCADE, related_name="calls", db_index=False
    )
    call = models.ForeignKey(Call, models.CASCADE, related_name="+")

    # The judge's answer, empty until it is asked, and the ids of the utterances that it cited.
    machine = models.CharField(max_length=100, blank=True)
    evidence = models.JSONField(default=list)
    # The local model's score for each option, before any offset.
    scores = models.JSONField(null=True)
    # How well the judge expects the call to do, from 0 to 1.
    expected = models.FloatField(null=True)

    # Its place in the order of checking. None unless it was chosen.
    position = models.PositiveIntegerField(null=True)
    # An option's key, `na` or `SKIPPED`.
    value = models.CharField(max_length=100, blank=True)
    answered_by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    answered_at = models.DateTimeField(null=True)
    # The judge's answer as it was measured: under an offset that this call had no part in.
    measured = models.CharField(max_length=100, blank=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["question_check", "call"], name="checked_once")
        ]

    def __str__(self) -> str:
        return f"call {self.call_id} in check {self.question_check_id}"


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
