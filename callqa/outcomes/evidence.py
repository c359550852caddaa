"""What customers said and did after calls, as weak labels for the ranker."""

from datetime import timedelta

from django.db.models import Q, QuerySet
from django.utils import timezone

from callqa.fields.outcomes import SURVEY_RESULTS, SurveyResult
from callqa.outcomes.models import CustomerOutcome
from callqa.reviews.queue import DEFAULT_DAYS

# The newest of each kind, which bounds a training run's time.
MOST_SURVEYED = 700
MOST_UNSURVEYED = 300

_UNHAPPY = SURVEY_RESULTS[SurveyResult.DISSATISFIED] | SURVEY_RESULTS[SurveyResult.DETRACTOR]
_HAPPY = SURVEY_RESULTS[SurveyResult.SATISFIED] | SURVEY_RESULTS[SurveyResult.PROMOTER]


def teaching_outcomes() -> QuerySet[CustomerOutcome]:
    """Those of the calls that have left the queue.

    Otherwise a call's own outcome, which nobody knew when it was made, would raise its risk, and
    the Proof page would credit the ranker with that.
    """
    left_queue = timezone.now() - timedelta(days=DEFAULT_DAYS + 1)
    return CustomerOutcome.objects.filter(call__queue_entry__date__lt=left_queue)


def let_down_calls() -> dict[int, bool]:
    """For calls with a known outcome, whether the customer gave a low score or called again."""
    old = teaching_outcomes().order_by("-pk")
    unsurveyed = old.filter(satisfaction=None, recommendation=None, was_repeated__isnull=False)
    ids = [
        *old.filter(_UNHAPPY | _HAPPY).values_list("pk", flat=True)[:MOST_SURVEYED],
        *unsurveyed.values_list("pk", flat=True)[:MOST_UNSURVEYED],
    ]
    bad = CustomerOutcome.objects.filter(_UNHAPPY | Q(was_repeated=True), pk__in=ids)
    return dict.fromkeys(ids, False) | dict.fromkeys(bad.values_list("pk", flat=True), True)
