"""Sums over the calls of a report: in all, by period, or by group."""

from collections import Counter
from collections.abc import Callable, Sequence
from functools import cached_property, partial
from typing import Any

from django.db.models import F

from callqa.accounts.models import User
from callqa.reports.groupings import Grouping, Groups, all_groupings
from callqa.reports.measures import Key, Sums, sums_of, traits_of
from callqa.reports.models import Fact, FactQuerySet, Trait
from callqa.reports.panels import Slice
from callqa.reports.periods import periods_of
from callqa.reports.selection import Selection

Summing = Callable[[FactQuerySet, Sequence[Key]], dict[Any, Sums]]


class Tally:
    """`measures` are names in `MEASURES`. `by` names a grouping, and is `group` if left out."""

    def __init__(self, user: User, selection: Selection, *, is_totals: bool, by: str = "") -> None:
        assert selection.since
        assert selection.until
        self.user, self.selection, self.is_totals = user, selection, is_totals
        facts = Fact.objects.all()
        facts = facts.without_blind_calls_of(user) if is_totals else facts.visible_to(user)
        self.facts = selection.among(facts, user)
        self.periods = periods_of(selection.since, selection.until)
        self.period_rows = [
            Slice(p.label, {"since": p.first, "until": p.last}) for p in self.periods
        ]
        self.period_of = {q: at for at, period in enumerate(self.periods) for q in period.quarters}
        self.groupings = all_groupings()
        if is_totals:
            del self.groupings["agent"]
        # Whether the viewer asked for a breakdown. Some reports have one only then.
        self.is_grouped = bool(by)
        self.group: Grouping = self.groupings[by or ("team" if is_totals else "agent")]

    @cached_property
    def traits(self) -> list[Trait]:
        return list(Trait.objects.all())

    def sums(self, *measures: str) -> Sums:
        total: Sums = Counter()
        for _, sums in self.sums_by_group(*measures, by="team"):
            total.update(sums)
        return total

    def sums_by_period(self, *measures: str) -> list[Sums]:
        return self._by_period(partial(sums_of, names=measures))

    def sums_by_group(self, *measures: str, by: str = "") -> Groups:
        return self._by_group(partial(sums_of, names=measures), by)

    def traits_by_period(self) -> list[Sums]:
        return self._by_period(traits_of)

    def traits_by_group(self, by: str = "") -> Groups:
        return self._by_group(traits_of, by)

    def _by_period(self, summing: Summing) -> list[Sums]:
        sums: list[Sums] = [Counter() for _ in self.periods]
        for (quarter,), found in summing(self.facts, [F("quarter")]).items():
            sums[self.period_of[quarter]].update(found)
        return sums

    def _by_group(self, summing: Summing, by: str) -> Groups:
        grouping = self.groupings[by] if by else self.group
        facts = self.facts.exclude(agent=self.user) if grouping.name == "alert" else self.facts
        return grouping.groups({k: sums for (k,), sums in summing(facts, [grouping.key]).items()})
