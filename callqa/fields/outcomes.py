"""Filters by what the customer said or did after a call, for any model with those columns."""

from django.db import models
from django.db.models import Q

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
