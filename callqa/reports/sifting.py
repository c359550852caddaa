"""Summing older calls under filters that no rollup knows, from the blocks' packed columns.

A year of a few columns is a small part of a year of facts, and numpy sums it in milliseconds.
"""

from collections.abc import Callable, Collection, Iterable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from callqa.reports.blocks import block_of, unchanged_in
from callqa.reports.measures import Key, Measures, Sums
from callqa.reports.models import PackedBlock, PackedColumn
from callqa.reports.packing import TRAITS, Column, as_sums, layout_of, layouts_of, totals, unpacked

# A key, and what picks those of its values whose calls count.
Condition = tuple[Key, Callable[[Collection[Any]], Collection[Any]]]


class Sieve:
    """The older calls in a stretch of time that meet some conditions. It reads each column once."""

    def __init__(self, span: range, conditions: Sequence[Condition]) -> None:
        blocks = list(PackedBlock.objects.filter(unchanged_in(span)))
        # By id, since a block that is packed again meanwhile may hold other calls.
        self.blocks = {block.pk: block_of(block.start) for block in blocks}
        self._matches = {block.pk: np.ones(block.calls, bool) for block in blocks}
        self._matching: dict[str, dict[int, Column]] = {}
        columns = self._read([layout_of(key) for key, _ in conditions])
        for key, pick in conditions:
            own = columns[layout_of(key)]
            wanted = set(pick({value for column in own.values() for value in column.values}))
            self._matches = {pk: each for pk, each in self._matches.items() if pk in own}
            for pk, matches in self._matches.items():
                matches &= np.array([value in wanted for value in own[pk].values]).take(
                    own[pk].cells
                )

    def columns(self, layouts: Sequence[str]) -> dict[range, list[Column]]:
        """These columns' cells for the calls that match, in each block that has them all."""
        new = [layout for layout in layouts if layout not in self._matching]
        rows = {pk: np.flatnonzero(matches) for pk, matches in self._matches.items()}
        for layout, own in self._read(new).items():
            self._matching[layout] = {
                pk: Column(column.cells.take(rows[pk], -1), column.values)
                for pk, column in own.items()
            }
        found = [self._matching[layout] for layout in layouts]
        whole = (pk for pk in rows if all(pk in own for own in found))
        return {self.blocks[pk]: [own[pk] for own in found] for pk in whole}

    def _read(self, layouts: Sequence[str]) -> dict[str, dict[int, Column]]:
        found: dict[str, dict[int, Column]] = {layout: {} for layout in layouts}
        rows = PackedColumn.objects.filter(block__in=self._matches, layout__in=layouts)
        for pk, layout, kind, values, packed in rows.values_list(
            "block", "layout", "kind", "values", "packed"
        ):
            cells = unpacked(packed, kind)
            if layout == TRAITS:
                cells = cells.reshape(-1, len(self._matches[pk]))
            found[layout][pk] = Column(cells, values)
        return found


class Sifted:
    """What `Rolled` gives, for the calls that a sieve lets through."""

    def __init__(self, sieve: Sieve, key: Key, measures: Measures) -> None:
        self.measures = measures
        self.stored = sieve.columns([layout_of(key), *layouts_of(measures)])

    def sums(self, blocks: Iterable[range], *, is_by_key: bool = True) -> dict[Any, Sums]:
        """The sums of these blocks for each value of the key, or else all under None."""
        places: dict[Any, int] = {}
        groups, parts = [], []
        for block in blocks:
            key, *columns = self.stored[block]
            own = [
                places.setdefault(each if is_by_key else None, len(places)) for each in key.values
            ]
            groups.append(np.array(own, np.intp).take(key.cells))
            parts.append([column.cells for column in columns])
        if not groups:
            return {}
        cells = [_joined(each) for each in zip(*parts, strict=True)]
        matrix = totals(np.concatenate(groups), len(places), cells, self.measures)
        return as_sums(places, matrix, self.measures)


def _joined(parts: Sequence[NDArray[Any]]) -> NDArray[Any]:
    if parts[0].ndim > 1:
        # An older block lacks the traits that came later.
        most = max(map(len, parts))
        parts = [p if len(p) == most else np.pad(p, ((0, most - len(p)), (0, 0))) for p in parts]
    return np.concatenate(parts, -1)
