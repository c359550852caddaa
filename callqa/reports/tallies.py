"""Sums over the calls of a report. Each is one pass over their facts."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import Any

from django.db.models import Count, Sum

from callqa.accounts.models import Team, User
from callqa.reports.models import Fact, Trait
from callqa.reports.panels import Slice
from callqa.reports.periods import periods_of
from callqa.reports.selection import NOBODY, Selection
from callqa.reports.traits import Joined, count

Sums = Counter[Any]


class Tally:
    def __init__(self, user: User, selection: Selection, *, is_totals: bool) -> None:
        assert selection.since
        assert selection.until
        facts = Fact.objects.all()
        facts = facts.without_blind_calls_of(user) if is_totals else facts.visible_to(user)
        self.facts = selection.among(facts)
        self.scorable = self.facts.filter(is_scorable=True)
        self.periods = periods_of(selection.since, selection.until)
        self.period_rows = [
            Slice(p.label, {"since": p.first, "until": p.last}) for p in self.periods
        ]
        self.period_of = {q: at for at, period in enumerate(self.periods) for q in period.quarters}
        # Whom figures are broken down by.
        self.who = "team" if is_totals else "agent"

    @cached_property
    def traits(self) -> list[Trait]:
        return list(Trait.objects.all())

    def sums_by_period(self, *fields: str) -> list[Sums]:
        """Each period's totals: "calls", and each field's "<field>_sum" and "<field>_count"."""
        sums: list[Sums] = [Counter() for _ in self.periods]
        for quarter, found in self.sums_by("quarter", *fields).items():
            sums[self.period_of[quarter]].update(found)
        return sums

    def sums_by(self, column: str, *fields: str) -> dict[Any, Sums]:
        totals = {f"{name}_sum": Sum(name, default=0.0) for name in fields}
        counts = {f"{name}_count": Count(name) for name in fields}
        rows = self.scorable.values(column).annotate(calls=Count("*"), **totals, **counts)
        return {row.pop(column): Counter(row) for row in map(dict, rows)}

    def traits_by_period(self) -> list[Sums]:
        found = defaultdict(list)
        for quarter, calls, text in self._joined_traits("quarter"):
            found[self.period_of[quarter]].append((calls, text))
        return [_counted(found[at]) for at in range(len(self.periods))]

    def traits_by(self, column: str) -> dict[Any, Sums]:
        """The number of calls with each trait, by the trait's id; and "calls"."""
        return {key: _counted([(calls, text)]) for key, calls, text in self._joined_traits(column)}

    def _joined_traits(self, column: str) -> Iterable[tuple[Any, int, str]]:
        return self.scorable.values_list(column).annotate(Count("pk"), text=Joined("traits"))

    def people(self, ids: Iterable[int | None]) -> dict[int | None, Slice]:
        """The agents or teams, by name."""
        wanted = set(ids)
        named = Team.objects if self.who == "team" else User.objects
        names = named.filter(pk__in=[pk for pk in wanted if pk]).values_list("pk", "name")
        people: dict[int | None, Slice] = {pk: Slice(name, {self.who: pk}) for pk, name in names}
        if None in wanted:
            people[None] = Slice(f"Unknown {self.who}", {self.who: NOBODY})
        return people


def _counted(groups: Sequence[tuple[int, str]]) -> Sums:
    found: Sums = count(text for _, text in groups)
    found["calls"] = sum(calls for calls, _ in groups)
    return found
