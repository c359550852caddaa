"""Every condition that a rule could use, arranged so that one sparse product weighs them all.

Each example is a row of items: the bin of each number, each category, each word. A condition is
a range of items, or another range less that one, so running sums over the items give its weight.
"""

from collections import Counter
from collections.abc import Collection, Sequence
from itertools import chain, repeat
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from ml.escalation.rules import Condition, Facts, Test

Floats = NDArray[np.float64]
Flags = NDArray[np.bool_]
Indices = NDArray[np.intp]

QUANTILES = np.linspace(0, 1, 33)[1:]
MOST_WORDS = 2000
FEWEST_USES = 3
# With fewer items in all, picking out rows takes longer than multiplying the rest by zero.
WORTH_SLICING = 100_000


class Conditions:
    def __init__(self, examples: Sequence[Facts]) -> None:
        self.size = len(examples)
        self.all: list[Condition] = []
        # Each condition is the items from its first bound to its second, less third to fourth.
        self._bounds: list[tuple[int, int, int, int]] = []
        self._blocks: list[Any] = []
        self._width = 0
        for feature in sorted(set(chain.from_iterable(examples))):
            column: list[Any] = [example.get(feature) for example in examples]
            sample = next(fact for fact in column if fact is not None)
            if isinstance(sample, frozenset):
                self._add_words(feature, column, "has", "lacks")
            elif isinstance(sample, str):
                alone = [None if fact is None else (fact,) for fact in column]
                self._add_words(feature, alone, "is", "is not")
            else:
                self._add_numbers(feature, np.array(column, dtype=float))
        self._by_row = sparse.hstack([sparse.csr_array((self.size, 0)), *self._blocks], "csr")
        self._blocks.clear()
        self._by_item = self._by_row.T.tocsr()
        self._edges = np.array(self._bounds, dtype=np.intp).reshape(-1, 4).T.copy()

    def weigh(self, rows: Indices, weights: Floats) -> Floats:
        """For each condition, the weight of these rows that it covers."""
        if self._by_row.nnz < WORTH_SLICING:
            chosen = np.zeros(self.size)
            chosen[rows] = weights[rows]
            on_items = self._by_item @ chosen
        else:
            on_items = self._by_row[rows].T @ weights[rows]
        sums = np.concatenate([[0], on_items.cumsum()])
        start, stop, less_start, less_stop = sums.take(self._edges)
        covered: Floats = np.maximum(stop - start - (less_stop - less_start), 0)
        return covered

    def covers(self, condition: int) -> Flags:
        start, stop, less_start, less_stop = self._by_item.indptr[self._edges[:, condition]]
        covered = np.zeros(self.size, dtype=bool)
        covered[self._by_item.indices[start:stop]] = True
        covered[self._by_item.indices[less_start:less_stop]] = False
        return covered

    def _add_numbers(self, feature: str, values: Floats) -> None:
        known = ~np.isnan(values)
        distinct = np.unique(values[known])
        if len(distinct) < 2:
            return
        cuts = distinct
        if len(distinct) > len(QUANTILES):
            cuts = np.unique(np.quantile(values[known], QUANTILES, method="higher"))
        cuts = cuts[cuts > distinct[0]]
        below = distinct[np.searchsorted(distinct, cuts) - 1]
        first, last = self._width, self._width + len(cuts) + 1
        for item, (low, high) in enumerate(zip(below, cuts, strict=True), first + 1):
            cut = _roundest_between(float(low), float(high))
            self._add(Condition(feature, ">=", cut), item, last)
            self._add(Condition(feature, "<", cut), first, item)
        bins = np.searchsorted(cuts, values[known], side="right")
        self._add_block(np.flatnonzero(known), bins, len(cuts) + 1)

    def _add_words(
        self, feature: str, column: Sequence[Collection[str] | None], yes: Test, no: Test
    ) -> None:
        sets = [words or () for words in column]
        uses = Counter(chain.from_iterable(sets))
        useful = (word for word, count in uses.items() if FEWEST_USES <= count < self.size)
        words = sorted(useful, key=lambda word: (-uses[word], len(word), word))[:MOST_WORDS]
        # The first item says that the fact is known.
        known, positions = self._width, {word: at for at, word in enumerate(words, 1)}
        for word, at in positions.items():
            self._add(Condition(feature, yes, word), known + at, known + at + 1)
            self._add(Condition(feature, no, word), known, known + 1, known + at, known + at + 1)
        items = np.fromiter(map(positions.get, chain.from_iterable(sets), repeat(0)), np.int32)
        rows = np.repeat(np.arange(self.size, dtype=np.int32), list(map(len, sets)))
        present = np.flatnonzero([words is not None for words in column])
        self._add_block(
            np.concatenate([present, rows[items > 0]]),
            np.concatenate([np.zeros_like(present), items[items > 0]]),
            len(words) + 1,
        )

    def _add(
        self, condition: Condition, start: int, stop: int, less_start: int = 0, less_stop: int = 0
    ) -> None:
        self.all.append(condition)
        self._bounds.append((start, stop, less_start, less_stop))

    def _add_block(self, rows: Indices, items: Indices, width: int) -> None:
        positions = (rows.astype(np.int32), items.astype(np.int32))
        self._blocks.append(sparse.csr_array((np.ones(len(rows)), positions), (self.size, width)))
        self._width += width


def _roundest_between(low: float, high: float) -> float:
    """A threshold above `low` and not above `high` that reads well."""
    for digits in range(15):
        for near in ((low + high) / 2, high):
            if low < (cut := round(near, digits)) <= high:
                return cut
    return high
