"""Which failed criteria go with unhappy customers and with repeat calls."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from datetime import UTC, date, datetime, timedelta

from django.db.models import BooleanField, ExpressionWrapper, Q
from django.utils import timezone
from django.utils.dateformat import format as written
from django.utils.text import get_text_list

from callqa.fields.outcomes import REPETITIONS, SURVEY_RESULTS, Repetition, SurveyResult
from callqa.reports.models import QUARTER_SECONDS, Trait
from callqa.reports.panels import Figure, Panel, Shape, Slice
from callqa.reports.periods import first_quarter
from callqa.reports.tallies import Tally
from callqa.reports.traits import count
from ml.outcomes.differences import MIN_CALLS, Count, difference

# About this many of the newest calls are compared. More would only make the page slow.
MOST_CALLS = 5_000
MOST_NAMED = 3

# For each reason, the calls with each trait: among those that went badly, and among the others.
Strata = Mapping[int | None, Mapping[bool, Counter[int]]]


@dataclass(frozen=True)
class BadOutcome:
    name: str
    # Completes "the customer …".
    verb: str
    # The calls that had it, as a search's filter and as a query, and those of which it is known.
    filters: Mapping[str, str]
    happened: Q
    is_known: Q


DISSATISFIED = BadOutcome(
    "dissatisfied customers",
    "was dissatisfied",
    {"survey": SurveyResult.DISSATISFIED},
    SURVEY_RESULTS[SurveyResult.DISSATISFIED],
    SURVEY_RESULTS[SurveyResult.CSAT],
)
DETRACTOR = BadOutcome(
    "detractors",
    "answered 0 to 6",
    {"survey": SurveyResult.DETRACTOR},
    SURVEY_RESULTS[SurveyResult.DETRACTOR],
    SURVEY_RESULTS[SurveyResult.NPS],
)
CALLED_AGAIN = BadOutcome(
    "repeat calls",
    "called again",
    {"repeat": Repetition.REPEATED},
    REPETITIONS[Repetition.REPEATED],
    Q(was_repeated__isnull=False),
)


def criteria_with(outcome: BadOutcome, tally: Tally) -> Panel:
    strata, since = _strata(outcome, tally)
    criteria = defaultdict(list)
    for trait in tally.traits:
        if trait.kind in (Trait.Kind.FAILURE, Trait.Kind.CREDIT):
            criteria[trait.key].append(trait)
    pairs = {key: _failed_and_met(traits, strata) for key, traits in criteria.items()}
    compared = [key for key in criteria if difference(pairs[key])]
    rows = [
        (Slice(criteria[key][-1].title, {"answer": key}), _figure(pairs[key], len(compared)))
        for key in compared
    ]
    rows.sort(key=lambda row: -row[1].value)
    days = {"since": since, "until": tally.selection.until}
    recent = (
        f" It covers the calls from {written(since, 'j F')}."
        if since > tally.periods[0].first
        else ""
    )
    return Panel(
        f"Criteria that go with {outcome.name}",
        f"{_finding(rows)} A bar is how many more times in 100 the customer {outcome.verb} when"
        " the criterion was failed than when it was met, among calls with the same reason. The 90%"
        " intervals allow for comparing many criteria. This does not show cause: a hard call can"
        f" lead to both.{recent}",
        Shape.BARS,
        "Criterion",
        "points",
        [row for row, _ in rows],
        [Slice(outcome.name.capitalize(), {**outcome.filters, **days}, "fail")],
        [[figure] for _, figure in rows],
        when_empty=f"Too few calls to tell. A criterion needs {MIN_CALLS} that failed it and"
        f" {MIN_CALLS} that met it, of which it is known whether the customer {outcome.verb}.",
    )


def _strata(outcome: BadOutcome, tally: Tally) -> tuple[Strata, date]:
    """The counts for the newest whole days with `MOST_CALLS` or so, and the first of those days."""
    known = tally.facts.filter(outcome.is_known, is_scorable=True).order_by("-quarter")
    is_bad = ExpressionWrapper(outcome.happened, BooleanField())
    rows = list(known.values_list("quarter", "reason", is_bad, "traits")[:MOST_CALLS])
    since = tally.periods[0].first
    if len(rows) == MOST_CALLS:
        cut_day = timezone.localdate(datetime.fromtimestamp(rows[-1][0] * QUARTER_SECONDS, UTC))
        since = min(cut_day + timedelta(days=1), tally.periods[-1].last)
    first, packed = first_quarter(since), defaultdict(list)
    for quarter, reason, went_badly, traits in rows:
        if quarter >= first:
            packed[reason, went_badly].append(traits)
    reasons = {reason for reason, _ in packed}
    return {r: {bad: count(packed[r, bad]) for bad in (True, False)} for r in reasons}, since


def _failed_and_met(traits: Collection[Trait], strata: Strata) -> list[tuple[Count, Count]]:
    def among(counts: Mapping[bool, Counter[int]], ids: list[int]) -> Count:
        bad = sum(counts[True].get(pk, 0) for pk in ids)
        return Count(bad, bad + sum(counts[False].get(pk, 0) for pk in ids))

    kinds = Trait.Kind.FAILURE, Trait.Kind.CREDIT
    failed, met = ([trait.pk for trait in traits if trait.kind == kind] for kind in kinds)
    return [(among(counts, failed), among(counts, met)) for counts in strata.values()]


def _figure(pairs: list[tuple[Count, Count]], comparisons: int) -> Figure:
    gap = difference(pairs, comparisons)
    assert gap
    failed = [failed for failed, _ in pairs]
    return Figure.estimate(
        *gap, sum(each.hits for each in failed), sum(each.calls for each in failed)
    )


def _finding(rows: Iterable[tuple[Slice, Figure]]) -> str:
    clear = [f"“{row.label}”" for row, figure in rows if figure.interval and figure.interval[0] > 0]
    if not clear:
        return "No failure goes with it beyond chance, though more calls may show one."
    more = [f"{len(clear) - MOST_NAMED} more"] if len(clear) > MOST_NAMED else []
    return f"Beyond chance: {get_text_list([*clear[:MOST_NAMED], *more], 'and')}."
