import uuid
from pathlib import Path

from django.db import models
from django.db.models import Q

from callqa.storage.stored import Stored
from ml.assessment import Method
from ml.tagging.hybrid import Detector


class ModelKind(models.TextChoices):
    SENTENCES = "sentences", "Sentence models"
    RANKER = "ranker", "Ranker"
    READER = "reader", "Reader's heads"
    MOOD = "mood", "Mood model"
    JUDGE = "judge", "Judge"
    SPEECH = "speech", "Speech model"
    BOT_WARNING = "bot_warning", "Early warning for bots"
    AGENT_WARNING = "agent_warning", "Early warning for agents"


# These read calls in progress, and have no part in assessing or ranking finished ones.
WARNINGS = (ModelKind.BOT_WARNING, ModelKind.AGENT_WARNING)
# A change of these leaves the open calls as they are.
APART_FROM_ASSESSING = (*WARNINGS, ModelKind.SPEECH)


class KeptVersions(models.Manager["ModelVersion"]):
    def get_queryset(self) -> models.QuerySet["ModelVersion"]:
        return super().get_queryset().filter(is_deleted=False)


class ModelVersion(models.Model):
    """A trained model's files. They never change, so rolling back is only a matter of the flag."""

    kind = models.CharField(max_length=20, choices=ModelKind)
    number = models.PositiveIntegerField()
    storage_key = models.UUIDField(default=uuid.uuid4, unique=True, editable=False)
    is_current = models.BooleanField(default=False)
    # Trained on the shipped sentences alone.
    is_starter = models.BooleanField(default=False)
    created_at = models.DateTimeField(auto_now_add=True)
    # Whether its `lessons` name every call that it learned from.
    lists_lessons = models.BooleanField(default=False)
    # It learned from words that have since been erased, masked or outlived their retention.
    needs_retraining = models.BooleanField(default=False)
    # Its files are gone. The row stays for the runs and forms that name it.
    is_deleted = models.BooleanField(default=False)

    objects = KeptVersions()
    ever = models.Manager["ModelVersion"]()

    class Meta:
        ordering = ["kind", "-number"]
        constraints = [
            models.UniqueConstraint(fields=["kind", "number"], name="model_numbers_are_unique"),
            models.UniqueConstraint(
                fields=["kind"], condition=Q(is_current=True), name="one_current_model_per_kind"
            ),
        ]

    def __str__(self) -> str:
        return f"{self.get_kind_display()} {self.number}"

    @property
    def stored(self) -> Stored:
        return Stored(f"models/{self.kind}/{self.storage_key.hex}")

    @property
    def folder(self) -> Path:
        """Where this machine can read the files."""
        return self.stored.local_folder()


def current(kind: ModelKind) -> ModelVersion | None:
    return ModelVersion.objects.filter(kind=kind, is_current=True).first()


class Lesson(models.Model):
    """A call that a version learned from."""

    version = models.ForeignKey(ModelVersion, models.CASCADE, related_name="lessons")
    # No foreign key, since a call can be removed while a model is learning from it.
    call = models.BigIntegerField(db_index=True)

    def __str__(self) -> str:
        return f"call {self.call}"


class Withdrawals(models.Model):
    """How often calls were withdrawn from a kind of model. A run compares it before and after."""

    kind = models.CharField(max_length=20, choices=ModelKind, primary_key=True)
    count = models.PositiveBigIntegerField(default=0)

    def __str__(self) -> str:
        return f"{self.count} from {self.kind}"


class DetectorChoice(models.Model):
    """An admin's choice for a tag, in place of the detector that did best on held-out labels."""

    tag = models.CharField(max_length=64, unique=True)
    detector = models.CharField(max_length=20, choices=[(d.value, d.value) for d in Detector])

    def __str__(self) -> str:
        return f"{self.tag}: {self.detector}"


class Unreliable(models.Model):
    """A method that reviewers proved unreliable on a criterion, where it now answers `unsure`."""

    criterion = models.CharField(max_length=64)
    method = models.CharField(max_length=20, choices=[(m.value, m.value) for m in Method])
    since = models.DateTimeField(auto_now_add=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["criterion", "method"], name="unreliable_once")
        ]

    def __str__(self) -> str:
        return f"{self.method} on {self.criterion}"
