"""Sums over the calls of a report: in all, by period, or by group."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from functools import cached_property
from typing import Any

from django.db.models import Q

from callqa.accounts.models import User
from callqa.reports.groupings import ByDimension, Grouping, Groups, all_groupings
from callqa.reports.measures import SCORE_BANDS, Sums, sums_of
from callqa.reports.models import Trait
from callqa.reports.panels import Slice
from callqa.reports.periods import periods_of
from callqa.reports.selection import Selection
from callqa.reports.summing import Summing

Names = tuple[str, ...] | None

# With more, a row for each group in each period costs more than a second pass over the calls.
MOST_PERIODS_WITH_GROUPS = 13


class Tally:
    """`measures` are names in `MEASURES`. `by` names a grouping, and is `group` if left out."""

    def __init__(
        self,
        user: User,
        selection: Selection,
        *,
        is_totals: bool,
        by: str = "",
        most_groups: int | None = None,
    ) -> None:
        assert selection.since
        assert selection.until
        self.user, self.selection, self.is_totals = user, selection, is_totals
        self.periods = periods_of(selection.since, selection.until)
        self.period_rows = [
            Slice(p.label, {"since": p.first, "until": p.last}) for p in self.periods
        ]
        quarters = [period.quarters for period in self.periods]
        self._summing = Summing(user, selection, quarters, is_totals=is_totals)
        self.facts = self._summing.facts
        self.groupings = all_groupings(with_agents=not is_totals)
        # Whether the viewer asked for a breakdown. Some reports have one only then.
        self.is_grouped = bool(by)
        self.group: Grouping = self.groupings[by or ("team" if is_totals else "agent")]
        # A field can have thousands of values. `left_out` counts the rarest, beyond the most.
        self.most_groups, self.left_out = most_groups, 0
        self._known: dict[tuple[str, Names], dict[Any, Sums]] = {}

    @cached_property
    def period_of(self) -> dict[int, int]:
        return {q: at for at, period in enumerate(self.periods) for q in period.quarters}

    @cached_property
    def traits(self) -> list[Trait]:
        return list(Trait.objects.all())

    def sums(self, *measures: str, by: str = "") -> Sums:
        return self._in_all(measures, by)

    def sums_by_period(self, *measures: str) -> list[Sums]:
        return self._by_period(measures, with_groups=True)

    def sums_by_group(self, *measures: str, by: str = "") -> Groups:
        return self._groups(self._found(by or self.group.name, measures), by)

    def periods_and_score_bands(self, *measures: str) -> tuple[list[Sums], Counter[int]]:
        """The sums by period, and the number of calls for each value of `SCORE_BANDS`."""
        periods, bands = self._summing.by_period(measures, SCORE_BANDS)
        return periods, Counter({band: sums["calls"] for band, sums in bands.items()})

    def traits_in_all(self) -> Sums:
        return self._in_all(None)

    def traits_by_period(self) -> list[Sums]:
        return self._by_period(None, with_groups=self.is_grouped)

    def traits_by_group(self, by: str = "") -> Groups:
        return self._groups(self._found(by or self.group.name, None), by)

    def counts_by_group(self, conditions: Mapping[str, Q]) -> Groups:
        """The calls that meet each condition, counted from the facts: so for rare ones only."""
        facts = self.facts.exclude(agent=self.user) if self.group.name == "alert" else self.facts
        found: dict[Any, Sums] = defaultdict(Counter)
        for name, condition in conditions.items():
            for (key,), sums in sums_of(facts.filter(condition), [self.group.key], ()).items():
                found[key].update({name: sums["calls"], "calls": sums["calls"]})
        return self._groups(found, "")

    def _groups(self, found: Mapping[Any, Sums], by: str) -> Groups:
        """A panel's rows, from the sums for each value of the grouping's key."""
        grouping = self.groupings[by] if by else self.group
        for dimension, value in self.selection.details.chosen:
            # A row's link would replace the filter, and so open calls that the row leaves out.
            if found and dimension.name == grouping.name:
                row = Slice(dimension.label_of(value), {dimension.name: value})
                return [(row, _total(found.values()))]
        groups = grouping.groups(found)
        if self.most_groups and isinstance(grouping, ByDimension):
            self.left_out = max(self.left_out, len(groups) - self.most_groups)
            return groups[: self.most_groups]
        return groups

    def _in_all(self, measures: Names, by: str = "") -> Sums:
        # From the pass that the groups need anyway, unless that one leaves calls out.
        by = by or self.group.name
        by = "team" if by == "alert" else by
        return _total(self._found(by, measures).values())

    def _by_period(self, measures: Names, *, with_groups: bool) -> list[Sums]:
        """`with_groups` says that the same sums will be wanted by group."""
        by = self.group.name
        if not with_groups or by == "alert" or len(self.periods) > MOST_PERIODS_WITH_GROUPS:
            return self._summing.by_period(measures)[0]
        periods, self._known[by, measures] = self._summing.by_period(measures, self.group.key)
        return periods

    def _found(self, by: str, measures: Names) -> dict[Any, Sums]:
        if (by, measures) not in self._known:
            # Nobody is shown the alerts in their own calls.
            found = self._summing.by_key(self.groupings[by].key, measures, with_own=by != "alert")
            self._known[by, measures] = found
        return self._known[by, measures]


def _total(parts: Iterable[Sums]) -> Sums:
    total: Sums = Counter()
    for sums in parts:
        total.update(sums)
    return total
