"""What a report's calls can be broken down by: agent, team, or any dimension."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Protocol

from django.db.models import F

from callqa.accounts.models import Team, User
from callqa.fields.dimensions import Dimension, OwnField, Reasons, all_dimensions
from callqa.reports.measures import Key, Sums
from callqa.reports.panels import Slice
from callqa.reports.selection import NOBODY

Groups = list[tuple[Slice, Sums]]


class Grouping(Protocol):
    @property
    def name(self) -> str: ...
    @property
    def label(self) -> str: ...
    @property
    def key(self) -> Key: ...
    def groups(self, found: Mapping[Any, Sums]) -> Groups:
        """The rows of a panel, from the sums for each value of `key`."""


@dataclass(frozen=True)
class ByPeople:
    name: str
    model: type[Team | User]

    @property
    def label(self) -> str:
        return self.name.title()

    @property
    def key(self) -> Key:
        return F(self.name)

    def groups(self, found: Mapping[Any, Sums]) -> Groups:
        names = self.model.objects.filter(pk__in=[pk for pk in found if pk])
        rows = [
            (Slice(name, {self.name: pk}), found[pk])
            for pk, name in names.values_list("pk", "name")
        ]
        if None in found:
            rows.append((Slice(f"Unknown {self.name}", {self.name: NOBODY}), found[None]))
        return rows


@dataclass(frozen=True)
class ByDimension:
    dimension: Dimension

    @property
    def name(self) -> str:
        return self.dimension.name

    @property
    def label(self) -> str:
        return self.dimension.label

    @property
    def key(self) -> Key:
        return self.dimension.key

    def groups(self, found: Mapping[Any, Sums]) -> Groups:
        dimension = self.dimension
        sums: dict[str, Sums] = defaultdict(Counter)
        for key, values in dimension.values_of(found).items():
            for value in values:
                sums[value].update(found[key])
        order = sorted(sums, key=lambda value: (-sums[value]["calls"], value))
        if not isinstance(dimension, OwnField | Reasons):
            place = {value: at for at, value in enumerate(dimension.choices)}
            order.sort(key=lambda value: place.get(value, len(place)))
        return [(Slice(dimension.label_of(v), {self.name: v}), sums[v]) for v in order]


def all_groupings(
    dimensions: Mapping[str, Dimension] | None = None, *, with_agents: bool = True
) -> dict[str, Grouping]:
    groupings: list[Grouping] = [ByPeople("agent", User)] if with_agents else []
    groupings.append(ByPeople("team", Team))
    groupings += map(ByDimension, (dimensions or all_dimensions()).values())
    return {grouping.name: grouping for grouping in groupings}
