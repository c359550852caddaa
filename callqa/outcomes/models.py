from collections.abc import Collection
from typing import Self

from django.db import models
from django.db.models import Q

from callqa.accounts.models import User
from callqa.calls.models import Call, seen_by
from callqa.reviews.models import blind_calls_of, of_call


class SurveyQuerySet(models.QuerySet["Survey"]):
    def visible_to(self, user: User) -> Self:
        seen = self.filter(of_call(seen_by(user)), call__isnull=False)
        return seen.exclude(call__in=blind_calls_of(user))

    def waiting(self) -> Self:
        return self.filter(call=None)

    def known_by(self, digests: Collection[str]) -> Self:
        return self.filter(Q(id_key__in=digests) | Q(file_key__in=digests))


class Survey(models.Model):
    """A customer's latest answer to one survey question. `call` is empty until it comes in."""

    class Kind(models.TextChoices):
        CSAT = "csat", "CSAT"
        NPS = "nps", "NPS"

    call = models.ForeignKey(Call, models.CASCADE, null=True, related_name="surveys")
    # The keyed hashes of the call id and the file name that it came with. One stands in for the
    # other if that is missing.
    id_key = models.CharField(max_length=32, db_index=True)
    file_key = models.CharField(max_length=32, db_index=True)
    kind = models.CharField(max_length=4, choices=Kind)
    # From 0 to 100 for CSAT, and from 0 to 10 for NPS.
    score = models.FloatField()
    # The answer in CallQA's own words, such as "4 of 5". Nothing that a customer wrote is kept.
    answer = models.CharField(max_length=50)
    answered_at = models.DateTimeField(null=True)
    received_at = models.DateTimeField(auto_now_add=True)

    objects = SurveyQuerySet.as_manager()

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["call", "kind"], name="one_survey_of_a_kind"),
            models.UniqueConstraint(
                fields=["id_key", "kind"], condition=Q(call=None), name="one_waiting_survey"
            ),
        ]

    def __str__(self) -> str:
        return f"{self.get_kind_display()} {self.answer}"


class CustomerOutcome(models.Model):
    """What the customer said or did after a call. None means that it is not known."""

    call = models.OneToOneField(
        Call, models.CASCADE, primary_key=True, related_name="customer_outcome"
    )
    # The scores of its CSAT and NPS surveys.
    satisfaction = models.FloatField(null=True)
    recommendation = models.FloatField(null=True)
    # True as soon as the customer calls again, but False only after seven days. So a rate must
    # leave out all the calls of the last seven days.
    was_repeated = models.BooleanField(null=True)
    is_repeat = models.BooleanField(null=True)

    def __str__(self) -> str:
        return f"outcome of call {self.call_id}"


class Caller(models.Model):
    """From which number a customer called and when, for the calls of which both are known."""

    call = models.OneToOneField(Call, models.CASCADE, primary_key=True, related_name="caller")
    phone_key = models.CharField(max_length=32)
    started_at = models.DateTimeField(db_index=True)
    # False if only the day is known.
    has_time = models.BooleanField(default=True)
    # Shared by the legs of one call, where the phone system says so.
    linked_key = models.CharField(max_length=32, blank=True)

    # The customer's calls before and after it, within seven days.
    earlier_call = models.ForeignKey(Call, models.SET_NULL, null=True, related_name="+")
    later_call = models.ForeignKey(Call, models.SET_NULL, null=True, related_name="+")
    # No repeat has come, and its seven days are not over.
    is_waiting = models.BooleanField(default=False)
    # Set while the repeats around it have to be worked out again.
    stale_since = models.DateTimeField(null=True)

    class Meta:
        indexes = [
            models.Index(fields=["phone_key", "started_at"], name="calls_of_a_number"),
            models.Index(
                fields=["started_at"], condition=Q(stale_since__isnull=False), name="stale_callers"
            ),
            models.Index(
                fields=["started_at"], condition=Q(is_waiting=True), name="waiting_callers"
            ),
        ]

    def __str__(self) -> str:
        return f"caller of call {self.call_id}"
