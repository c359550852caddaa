"""What reports add up. A measure gives a number for each call, or NULL if it does not apply."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

from django.db.models import (
    Case,
    Count,
    Expression,
    F,
    FloatField,
    IntegerField,
    Q,
    Sum,
    Value,
    When,
)
from django.db.models.functions import Cast, Coalesce, Floor

from callqa.fields.outcomes import REPETITIONS, SURVEY_RESULTS, Repetition, SurveyResult
from callqa.reports.models import FactQuerySet
from callqa.reports.selection import ROUNDING
from callqa.reports.traits import Joined, count

# "calls", and either each measure's "<name>_sum" and "<name>_count", or the calls with each trait.
Sums = Counter[Any]
Key = Expression | F
# Names in `MEASURES`, or None for the traits.
Measures = Sequence[str] | None


def _share(of: Q, among: Q) -> Case:
    """1 or 0 for the calls `among`, so that its sum over its count is a share."""
    return Case(When(among & of, then=Value(1.0)), When(among, then=Value(0.0)))


def _if_scorable(value: Key) -> Case:
    return Case(When(is_scorable=True, then=value), output_field=FloatField())


_IS_FIRST_CONTACT = Q(is_repeat=False, was_repeated__isnull=False)
MEASURES: dict[str, Key] = {
    "scorable": _if_scorable(Value(1.0)),
    "automatic_score": F("automatic_score"),
    "reviewed_score": F("reviewed_score"),
    "silence": _if_scorable(F("silence")),
    "talk_over": _if_scorable(F("talk_over")),
    "duration": F("duration"),
    "resolved": _share(Q(resolution="resolved"), ~Q(resolution="")),
    "ended_negative": _share(Q(mood="negative"), ~Q(mood="")),
    "ended_positive": _share(Q(mood="positive"), ~Q(mood="")),
    "satisfaction": F("satisfaction"),
    "satisfied": _share(SURVEY_RESULTS[SurveyResult.SATISFIED], SURVEY_RESULTS[SurveyResult.CSAT]),
    "promoter": _share(SURVEY_RESULTS[SurveyResult.PROMOTER], SURVEY_RESULTS[SurveyResult.NPS]),
    "detractor": _share(SURVEY_RESULTS[SurveyResult.DETRACTOR], SURVEY_RESULTS[SurveyResult.NPS]),
    "repeated": _share(REPETITIONS[Repetition.REPEATED], Q(was_repeated__isnull=False)),
    "first_contact_resolved": _share(REPETITIONS[Repetition.RESOLVED], _IS_FIRST_CONTACT),
}


def _band(score: str) -> Coalesce:
    """0 for no score, then 1 for 0 to 9, and so on up to 11 for 100."""
    return Coalesce(Cast(Floor((F(score) + ROUNDING) / 10), IntegerField()) + 1, 0)


BAND_COUNT = 12
SCORE_BANDS = _band("automatic_score") * BAND_COUNT + _band("reviewed_score")


def sums_of(facts: FactQuerySet, keys: Sequence[Key], names: Sequence[str]) -> dict[Any, Sums]:
    """These measures for each tuple of the keys' values, in one pass."""
    totals: dict[str, Expression] = {"calls": Count("*")}
    totals |= {f"{name}_sum": Sum(MEASURES[name], default=0.0) for name in names}
    totals |= {f"{name}_count": Count(MEASURES[name]) for name in names}
    rows = facts.values_list(*keys).annotate(**totals)
    return {
        row[: len(keys)]: Counter(dict(zip(totals, row[len(keys) :], strict=True))) for row in rows
    }


def traits_of(facts: FactQuerySet, keys: Sequence[Key]) -> dict[Any, Sums]:
    """The scorable calls with each trait, for each tuple of the keys' values."""
    scorable = facts.filter(is_scorable=True)
    rows = scorable.values_list(*keys).annotate(calls=Count("*"), packed=Joined("traits"))
    found: dict[Any, Sums] = {}
    for *key, calls, packed in rows:
        found[tuple(key)] = count([packed])
        found[tuple(key)]["calls"] = calls
    return found
