"""Sums of older calls, stored for each block of time, so that a year is not summed afresh."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from itertools import islice
from typing import Any

import numpy as np
from django.db import transaction
from django.db.models import F, Max

from callqa.fields.dimensions import Dimension
from callqa.reports.blocks import block_of, rolled_up_before, unchanged_in
from callqa.reports.groupings import all_groupings
from callqa.reports.measures import MEASURES, SCORE_BANDS, Key, Measures, Sums
from callqa.reports.models import ChangedBlock, Fact, PackedBlock, PackedColumn, Rollup
from callqa.reports.packing import (
    TRAITS,
    Column,
    as_sums,
    headings,
    layout_of,
    layouts_of,
    packed,
    read_columns,
    totals,
    unpacked,
)

BLOCKS_A_TURN = 3
TEAM, SITE = F("team"), F("site")
# The types of the numbers in `Rollup.sums` and `Rollup.traits`.
_SUM, _COUNT = "<f8", "<u4"


def roll_up_for_a_turn() -> bool:
    """Roll up a few of the blocks that need it, newest first, and say whether more may be left."""
    keys = [SCORE_BANDS, *(grouping.key for grouping in all_groupings().values())]
    layouts = [layout_of(key) for key in keys]
    Rollup.objects.exclude(layout__in=layouts).delete()
    stored = set(Rollup.objects.values_list("start", "layout"))
    changed = set(ChangedBlock.objects.values_list("start", flat=True).distinct())
    done = PackedBlock.objects.values_list("start", flat=True)
    lacking = set(_starts_with_calls()) - {
        s for s in done if all((s, x) in stored for x in layouts)
    }
    limit = rolled_up_before()
    due = sorted((start for start in changed | lacking if start < limit), reverse=True)
    for start in islice(due, BLOCKS_A_TURN):
        _roll_up(block_of(start), keys)
    return len(due) > BLOCKS_A_TURN


def _starts_with_calls() -> Iterator[int]:
    start = rolled_up_before()
    while last := Fact.objects.filter(quarter__lt=start).aggregate(last=Max("quarter"))["last"]:
        yield (start := block_of(last).start)


def _roll_up(block: range, keys: Sequence[Key]) -> None:
    # Read first: a change that commits while the facts are summed keeps its note.
    noted = list(ChangedBlock.objects.filter(start=block.start).values_list("pk", flat=True))
    facts = Fact.objects.filter(quarter__gte=block.start, quarter__lt=block.stop)
    columns = read_columns(facts, [*keys, SITE])
    rollups = [_rollup(block, key, columns) for key in keys] if columns else []
    whole = PackedBlock(start=block.start)
    rows = [_row(whole, *each) for each in columns.items()]
    with transaction.atomic():
        Rollup.objects.filter(start=block.start).delete()
        PackedBlock.objects.filter(start=block.start).delete()
        if columns:
            whole.calls = columns[TRAITS].cells.shape[-1]
            whole.save()
            PackedColumn.objects.bulk_create(rows)
            Rollup.objects.bulk_create(rollups)
        for first in range(0, len(noted), 500):
            ChangedBlock.objects.filter(pk__in=noted[first : first + 500]).delete()


def _row(block: PackedBlock, layout: str, column: Column) -> PackedColumn:
    kind = column.cells.dtype.str
    stored = packed(column.cells, kind)
    return PackedColumn(block=block, layout=layout, kind=kind, values=column.values, packed=stored)


def _rollup(block: range, key: Key, columns: Mapping[str, Column]) -> Rollup:
    teams, own = columns[layout_of(TEAM)], columns[layout_of(key)]
    pairs = teams.cells.astype(np.intp) * len(own.values) + own.cells
    pairs, groups = np.unique(pairs, return_inverse=True)

    def summed(measures: Measures, kind: str) -> bytes:
        cells = [columns[layout].cells for layout in layouts_of(measures)]
        return packed(totals(groups, len(pairs), cells, measures), kind)

    places = zip(*np.divmod(pairs, len(own.values)), strict=True)
    return Rollup(
        start=block.start,
        layout=layout_of(key),
        groups=[[teams.values[team], own.values[value]] for team, value in places],
        sums=summed(list(MEASURES), _SUM),
        traits=summed(None, _COUNT),
    )


class Rolled:
    """The rollups of one grouping that hold today, for a stretch of time and some teams.

    It holds these measures, or with None the traits. With None for `teams`, it holds all calls.
    """

    def __init__(
        self, key: Key, span: range, teams: Collection[int] | None, measures: Measures
    ) -> None:
        self.teams, self.measures = teams, measures
        rollups = Rollup.objects.filter(unchanged_in(span), layout=layout_of(key))
        rows = rollups.values_list("start", "groups", "traits" if measures is None else "sums")
        self.stored = {block_of(start): (groups, matrix) for start, groups, matrix in rows}
        self.keys: Collection[Any] | None = None
        self.is_by_team = False
        self._parts: dict[range, tuple[list[Any], np.ndarray]] = {}

    def narrow(self, dimension: Dimension, value: str, *, is_by_team: bool) -> None:
        """Count only the calls with this value of the dimension that the rollups are of."""
        keys = {key for groups, _ in self.stored.values() for _, key in groups}
        self.keys, self.is_by_team = dimension.keys_with(value, keys), is_by_team

    def sums(self, blocks: Iterable[range], *, is_by_key: bool = True) -> dict[Any, Sums]:
        """The sums of these blocks for each key or each team, or else all under None."""
        places: dict[Any, int] = {}
        parts = []
        for block in blocks:
            keys, matrix = self._parts[block] = self._parts.get(block) or self._part(block)
            rows = [places.setdefault(key if is_by_key else None, len(places)) for key in keys]
            parts.append((np.array(rows, int), matrix))
        width = max((matrix.shape[1] for _, matrix in parts), default=0)
        total = np.zeros(len(places) * width)
        for own, matrix in parts:
            cells = own[:, None] * width + np.arange(matrix.shape[1])
            total += np.bincount(cells.ravel(), matrix.ravel(), len(total))
        return as_sums(places, total.reshape(len(places), width), self.measures)

    def _part(self, block: range) -> tuple[list[Any], np.ndarray]:
        """A block's rows that count, and the key of each."""
        groups, stored = self.stored[block]
        matrix = unpacked(stored, _COUNT if self.measures is None else _SUM)
        matrix = matrix.reshape(len(groups), -1)
        if self.measures is not None:
            matrix = matrix[:, list(map(headings(list(MEASURES)).index, headings(self.measures)))]
        if self.teams is not None or self.keys is not None:
            own = [at for at, group in enumerate(groups) if self._counts(*group)]
            groups, matrix = [groups[at] for at in own], matrix[own]
        return [team if self.is_by_team else key for team, key in groups], matrix

    def _counts(self, team: int | None, key: Any) -> bool:
        is_of_team = self.teams is None or team in self.teams
        return is_of_team and (self.keys is None or key in self.keys)
