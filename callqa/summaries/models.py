from django.db import models

from callqa.accounts.models import User
from callqa.calls.models import Call


class Mood(models.TextChoices):
    NEGATIVE = "negative"
    NEUTRAL = "neutral"
    POSITIVE = "positive"


class Resolution(models.TextChoices):
    RESOLVED = "resolved"
    UNRESOLVED = "unresolved"


class Summary(models.Model):
    """What a call was about and how it went. It points at the call's lines and copies no text."""

    call = models.OneToOneField(Call, models.CASCADE, primary_key=True, related_name="summary")
    # For each part ("reason", "done", "outcome", "promised"): [utterance id, start, end] a quote.
    quotes = models.JSONField(default=dict)
    # [first utterance id, last utterance id, mood] for each of the customer's turns.
    moods = models.JSONField(default=list)
    # Empty when unknown. A reviewer's correction replaces the machine's word.
    mood_start = models.CharField(max_length=8, choices=Mood, blank=True)
    mood_end = models.CharField(max_length=8, choices=Mood, blank=True)
    resolution = models.CharField(max_length=10, choices=Resolution, blank=True)
    # Whether there was a reading that is not in doubt. Without one there are only quotes.
    is_read = models.BooleanField(default=False)
    # Whether `read_earlier_calls` has had its one try at the call.
    was_tried = models.BooleanField(default=False)

    class Meta:
        verbose_name_plural = "summaries"
        indexes = [
            models.Index(
                fields=["call"],
                condition=models.Q(is_read=False, was_tried=False),
                name="unread_summaries",
            )
        ]

    def __str__(self) -> str:
        return f"summary of call {self.call_id}"


class MoodCorrection(models.Model):
    """A reviewer's word on the customer's mood. It outlives every new summary of the call."""

    call = models.OneToOneField(
        Call, models.CASCADE, primary_key=True, related_name="mood_correction"
    )
    # Empty where the reviewer has said nothing.
    start = models.CharField(max_length=8, choices=Mood, blank=True)
    end = models.CharField(max_length=8, choices=Mood, blank=True)
    corrected_by = models.ForeignKey(User, models.PROTECT, related_name="+")
    corrected_at = models.DateTimeField(auto_now=True, db_index=True)

    def __str__(self) -> str:
        return f"corrected mood of call {self.call_id}"
