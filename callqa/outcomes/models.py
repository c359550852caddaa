from typing import Self

from django.db import models
from django.db.models import Q

from callqa.accounts.models import User
from callqa.calls.models import Call
from callqa.reviews.models import blind_calls_of

# Satisfaction runs from 0, a scale's worst answer, to 100. These are 4 and 2 on a scale of 1 to 5,
# and 8 and 4 on a scale up to 10.
SATISFIED_FROM = 75
DISSATISFIED_UP_TO = 40
PROMOTER_FROM = 9
DETRACTOR_UP_TO = 6


class SurveyResult(models.TextChoices):
    SATISFIED = "satisfied", "CSAT: satisfied"
    DISSATISFIED = "dissatisfied", "CSAT: dissatisfied"
    CSAT = "csat", "CSAT: any answer"
    PROMOTER = "promoter", "NPS: promoter"
    DETRACTOR = "detractor", "NPS: detractor"
    NPS = "nps", "NPS: any answer"


class Repetition(models.TextChoices):
    REPEATED = "repeated", "Customer called again"
    REPEAT = "repeat", "Is a repeat call"
    RESOLVED = "resolved", "Resolved at first contact"


# These filter a `CustomerOutcome`, and any model that copies its columns.
SURVEY_RESULTS: dict[str, Q] = {
    SurveyResult.SATISFIED: Q(satisfaction__gte=SATISFIED_FROM),
    SurveyResult.DISSATISFIED: Q(satisfaction__lte=DISSATISFIED_UP_TO),
    SurveyResult.CSAT: Q(satisfaction__isnull=False),
    SurveyResult.PROMOTER: Q(recommendation__gte=PROMOTER_FROM),
    SurveyResult.DETRACTOR: Q(recommendation__lte=DETRACTOR_UP_TO),
    SurveyResult.NPS: Q(recommendation__isnull=False),
}
REPETITIONS: dict[str, Q] = {
    Repetition.REPEATED: Q(was_repeated=True),
    Repetition.REPEAT: Q(is_repeat=True),
    Repetition.RESOLVED: Q(is_repeat=False, was_repeated=False),
}


class SurveyQuerySet(models.QuerySet["Survey"]):
    def visible_to(self, user: User) -> Self:
        calls = Call.objects.visible_to(user)
        return self.filter(call__in=calls).exclude(call__in=blind_calls_of(user))

    def waiting(self) -> Self:
        return self.filter(call=None)


class Survey(models.Model):
    """A customer's latest answer to one survey question. `call` is empty until it comes in."""

    class Kind(models.TextChoices):
        CSAT = "csat", "CSAT"
        NPS = "nps", "NPS"

    call = models.ForeignKey(Call, models.CASCADE, null=True, related_name="surveys")
    # The keyed hash of the call id or file name that it came with.
    key = models.CharField(max_length=32, db_index=True)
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
                fields=["key", "kind"], condition=Q(call=None), name="one_waiting_survey"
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
    """Who made a call and when, by which repeats are found. Every call gets one."""

    call = models.OneToOneField(Call, models.CASCADE, primary_key=True, related_name="caller")
    # Both are empty unless a customer called, from a known number and on a known day.
    phone_key = models.CharField(max_length=32, blank=True)
    started_at = models.DateTimeField(null=True, db_index=True)
    has_time = models.BooleanField(default=True)
    # Shared by the legs of one call, where the phone system says so.
    linked_key = models.CharField(max_length=32, blank=True)

    earlier_call = models.ForeignKey(Call, models.SET_NULL, null=True, related_name="+")
    later_call = models.ForeignKey(Call, models.SET_NULL, null=True, related_name="+")
    # Removing a call must not turn the one beside it into a resolved call or a first contact.
    earlier_is_unknown = models.BooleanField(default=False)
    later_is_unknown = models.BooleanField(default=False)
    # No repeat has come, and its seven days are not over.
    is_waiting = models.BooleanField(default=False)
    # The repeats around it have to be worked out again.
    is_stale = models.BooleanField(default=False)

    class Meta:
        indexes = [
            models.Index(fields=["phone_key", "started_at"], name="calls_of_a_number"),
            models.Index(fields=["started_at"], condition=Q(is_stale=True), name="stale_callers"),
            models.Index(
                fields=["started_at"], condition=Q(is_waiting=True), name="waiting_callers"
            ),
        ]

    def __str__(self) -> str:
        return f"caller of call {self.call_id}"
