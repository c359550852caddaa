"""Why customers called, how those calls went, and which reasons are rising."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import date, timedelta

from callqa.accounts.models import Team, User
from callqa.fields.dimensions import NONE
from callqa.fields.filters import CallFilter
from callqa.reasons.models import Reason
from callqa.reports.measures import Sums
from callqa.reports.panels import Figure, Panel, Shape, Slice
from callqa.reports.selection import Scored, Selection
from callqa.reports.tallies import Tally
from ml.reasons.rising import rose

WEEK = timedelta(days=7)
WEEKS_BEFORE = 4
DAY = timedelta(days=1)


@dataclass(frozen=True)
class Rise:
    """A reason's share of the calls that have one, in a week and in the weeks before it."""

    reason: Reason
    now: Figure
    before: Figure


def rising_reasons(user: User, until: date, teams: Sequence[Team] = ()) -> list[Rise]:
    """What rose in the week up to a day, among the user's calls or only those of these teams."""
    scopes = [Selection(team=str(team.pk)) for team in teams] or [Selection()]
    return _rises(user, scopes, until, is_totals=not user.is_supervisor and user.is_admin)


def week_and_before(until: date) -> tuple[dict[str, date], dict[str, date]]:
    """The two spans that are compared, as filters."""
    week = {"since": until - WEEK + DAY, "until": until}
    return week, {"since": week["since"] - WEEKS_BEFORE * WEEK, "until": until - WEEK}


def calls_by_reason(tally: Tally) -> Counter[int]:
    groups = ((str(row.filters["reason"]), sums) for row, sums in tally.sums_by_group(by="reason"))
    return Counter({int(pk): sums["calls"] for pk, sums in groups if pk != NONE})


def _rises(user: User, scopes: Sequence[Selection], until: date, *, is_totals: bool) -> list[Rise]:
    def count(span: dict[str, date]) -> Counter[int]:
        dated = (replace(scope, since=span["since"], until=span["until"]) for scope in scopes)
        tallies = (Tally(user, each, is_totals=is_totals) for each in dated)
        return sum(map(calls_by_reason, tallies), Counter())

    def share(calls: Counter[int], pk: int) -> Figure:
        return Figure(round(100 * calls[pk] / calls.total(), 1), calls[pk], calls.total())

    now, before = map(count, week_and_before(until))
    risen = rose(now, before, 1 / WEEKS_BEFORE)
    found = Reason.objects.in_bulk(risen)
    return [Rise(found[pk], share(now, pk), share(before, pk)) for pk in risen if pk in found]


def reasons(tally: Tally) -> Iterator[Panel]:
    yield _rising(tally)
    yield _table(tally, "Reasons for calling", "reason")
    if tally.is_grouped and tally.group.name != "reason":
        yield _table(tally, f"Calls by {tally.group.label.lower()}", tally.group.name)


def _table(tally: Tally, title: str, by: str) -> Panel:
    columns = {
        "duration": Slice("Average length", {}, unit="seconds"),
        "automatic_score": Slice("Automatic score", {"scored": Scored.AUTOMATIC}, unit="score"),
        "resolved": Slice("Resolved", {"resolution": "resolved"}),
        "ended_negative": Slice("Ended negative", {"mood": "negative"}),
    }
    groups, total = tally.sums_by_group(*columns, by=by), tally.sums(*columns, by=by)["calls"]
    return Panel(
        title,
        "Resolution and mood are shares of the calls for which they are known.",
        Shape.TABLE,
        tally.groupings[by].label,
        "%",
        [row for row, _ in groups],
        [Slice("Share of calls", {}), *columns.values()],
        [
            [Figure.share(sums["calls"], total), *(_figure(sums, *c) for c in columns.items())]
            for _, sums in groups
        ],
    )


def _figure(sums: Sums, measure: str, column: Slice) -> Figure | None:
    total, calls = sums[f"{measure}_sum"], sums[f"{measure}_count"]
    return Figure.mean(total, calls) if column.unit else Figure.share(round(total), calls)


def _rising(tally: Tally) -> Panel:
    selection, until = tally.selection, tally.periods[-1].last
    # A share needs the other reasons' calls, even in a report about one.
    others = CallFilter(
        tuple(each for each in selection.details.chosen if each[0].name != "reason")
    )
    rises = _rises(
        tally.user, [replace(selection, details=others)], until, is_totals=tally.is_totals
    )
    if only := selection.details.parameters.get("reason"):
        rises = [rise for rise in rises if str(rise.reason.pk) == only]
    week, before = week_and_before(until)
    return Panel(
        "Rising reasons",
        "Shares of the calls that have a reason. Each of these rose by a quarter or more, and by"
        " more than chance would explain among so many reasons.",
        Shape.TABLE,
        "Reason",
        "%",
        [Slice(rise.reason.name, {"reason": rise.reason.pk}) for rise in rises],
        [
            Slice(f"The week to {until.day} {until:%b}", week),
            Slice("The four weeks before", before),
        ],
        [[rise.now, rise.before] for rise in rises],
        when_empty="No reason rose beyond chance in the last seven of these days, against the"
        " four weeks before. With few calls, only a large rise can show.",
    )
