"""Whether calls worked for the customer: survey scores and first-contact resolution."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import timedelta

from django.utils import timezone
from django.utils.dateformat import format as written

from callqa.fields.outcomes import Repetition, SurveyResult
from callqa.outcomes.repeats import settled_until
from callqa.reports.criteria_and_outcomes import (
    CALLED_AGAIN,
    DETRACTOR,
    DISSATISFIED,
    criteria_with,
)
from callqa.reports.groupings import Groups
from callqa.reports.measures import Sums
from callqa.reports.panels import Figure, Panel, Shape, Slice
from callqa.reports.tallies import Tally
from ml.outcomes.differences import net_promoter
from ml.sampling.estimates import wilson

SATISFIED = Slice("Satisfied (CSAT)", {"survey": SurveyResult.SATISFIED})
RESOLVED = Slice("Resolved at first contact", {"repeat": Repetition.RESOLVED}, "unsure")
NPS = Slice("NPS", {"survey": SurveyResult.NPS})
ALL_CALLS = Slice("All calls", {})
_SURVEYS = ("satisfied", "promoter", "detractor")
_FCR = "first_contact_resolved"
WITH_INTERVALS = "Each has its 90% interval. Where two overlap much, the gap may be chance."
HOW_TO_BEGIN = (
    "Nothing is known about these calls yet. Upload a table with a call id and a column named CSAT"
    " or NPS. First-contact resolution needs customers' numbers, and over seven days of calls."
)


def outcomes(tally: Tally) -> Iterator[Panel]:
    settled = _settled(tally)
    periods = tally.sums_by_period(*_SURVEYS, _FCR)
    answers: Sums = sum(periods, Counter())
    surveys = [(ALL_CALLS, answers), *tally.sums_by_group(*_SURVEYS, _FCR)]
    contacts = [(ALL_CALLS, settled.sums(_FCR)), *settled.sums_by_group(_FCR)] if settled else []
    over_time = _over_time(tally, settled, periods)
    by_group = _by_group(tally, settled, surveys, contacts)
    nps = _nps(tally, surveys)
    if by_group.is_empty and nps.is_empty:
        yield replace(over_time, when_empty=HOW_TO_BEGIN)
        return
    yield from (panel for panel in (over_time, by_group, nps) if not panel.is_empty)
    if answers["satisfied_count"]:
        yield criteria_with(DISSATISFIED, tally)
    if answers["promoter_count"]:
        yield criteria_with(DETRACTOR, tally)
    if settled and any(sums[f"{_FCR}_count"] for _, sums in contacts):
        yield criteria_with(CALLED_AGAIN, settled)


def _settled(tally: Tally) -> Tally | None:
    """The tally of the whole days whose calls have had seven days in which to be repeated.

    Of later calls only the repeated ones are known, so they would make every rate look worse.
    """
    if (until := settled_until()) is None:
        return None
    last = min(timezone.localdate(until) - timedelta(days=1), tally.periods[-1].last)
    if last < tally.periods[0].first:
        return None
    selection = replace(tally.selection, until=last)
    return Tally(tally.user, selection, is_totals=tally.is_totals, by=tally.group.name)


def _over_time(tally: Tally, settled: Tally | None, periods: Sequence[Sums]) -> Panel:
    last = settled.periods[-1].last if settled else None
    figures = [
        [_share(sums, "satisfied"), _share(sums, _FCR) if last and period.last <= last else None]
        for period, sums in zip(tally.periods, periods, strict=True)
    ]
    known = f" That is known up to {written(last, 'j F')}." if last else ""
    return Panel(
        "Satisfaction and first-contact resolution",
        "Satisfied is 4 or 5 of 5, or 8 to 10 of 10, among those who answered. A first contact is"
        f" resolved if the customer did not call again within seven days.{known}",
        Shape.LINES,
        "Date",
        "%",
        tally.period_rows,
        [SATISFIED, RESOLVED],
        figures,
    )


def _by_group(tally: Tally, settled: Tally | None, surveys: Groups, contacts: Groups) -> Panel:
    resolved = {str(row.filters): _share(sums, _FCR) for row, sums in contacts}
    rows = [
        (row, [_share(sums, "satisfied"), resolved.get(str(row.filters))]) for row, sums in surveys
    ]
    rows = [(row, figures) for row, figures in rows if any(figures)]
    until = {"until": settled.selection.until} if settled else {}
    return Panel(
        f"Satisfaction and first-contact resolution by {tally.group.label.lower()}",
        f"{WITH_INTERVALS} A repeat counts against the call before it, whoever took the repeat.",
        Shape.BARS,
        tally.group.label,
        "%",
        [row for row, _ in rows],
        [SATISFIED, replace(RESOLVED, filters={**RESOLVED.filters, **until})],
        [figures for _, figures in rows],
    )


def _nps(tally: Tally, surveys: Groups) -> Panel:
    rows = [(row, sums) for row, sums in surveys if sums["promoter_count"]]
    return Panel(
        f"NPS by {tally.group.label.lower()}",
        f"The percentage who answered 9 or 10, less that of 0 to 6. {WITH_INTERVALS}",
        Shape.BARS,
        tally.group.label,
        "points",
        [row for row, _ in rows],
        [NPS],
        [[_net_promoter(sums)] for _, sums in rows],
    )


def _share(sums: Sums, name: str) -> Figure | None:
    calls, out_of = round(sums[f"{name}_sum"]), sums[f"{name}_count"]
    if not out_of:
        return None
    return Figure.estimate(calls / out_of, *wilson(calls / out_of, 1 / out_of), calls, out_of)


def _net_promoter(sums: Sums) -> Figure:
    answers = sums["promoter_count"]
    score = net_promoter(round(sums["promoter_sum"]), round(sums["detractor_sum"]), answers)
    return Figure.estimate(*score, answers)
