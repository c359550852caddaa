"""Gapped sequential patterns of stems, mined level by level from their end positions, after VGEN
(Fournier-Viger et al. 2014).

A gap of 1 joins neighbouring words; a gap of 2 also lets one other word lie between them.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from ml.tagging.corpus import Corpus

Pattern = tuple[str, ...]
# A pattern in fewer sentences than this is chance, whatever share of a small node they are.
MIN_SENTENCES = 3


def contains(stems: Sequence[str], pattern: Sequence[str], max_gap: int) -> bool:
    if pattern[0] not in stems:
        return False
    ends = {position for position, stem in enumerate(stems) if stem == pattern[0]}
    for wanted in pattern[1:]:
        reach = {end + gap for end in ends for gap in range(1, max_gap + 1)}
        ends = {
            position for position in reach if position < len(stems) and stems[position] == wanted
        }
    return bool(ends)


@dataclass(frozen=True)
class PatternTable:
    """Which sentences (rows) contain which patterns (columns)."""

    matrix: csr_array
    patterns: list[Pattern]
    lengths: NDArray[np.intp]
    # For each pattern, the columns of its longest proper prefix and suffix; -1 for a single stem.
    parts: NDArray[np.intp]

    def __getitem__(self, rows: NDArray[np.intp]) -> "PatternTable":
        return replace(self, matrix=self.matrix[rows])

    def generators(self, support: NDArray[np.intp], least: float) -> NDArray[np.intp]:
        """The frequent patterns that have no part with the same support."""
        frequent = np.flatnonzero(support >= max(least, MIN_SENTENCES))
        parts = self.parts[frequent]
        redundant = (parts >= 0) & (support[parts] == support[frequent, None])
        return np.compress(~redundant.any(axis=1), frequent)


@dataclass(frozen=True)
class PatternMiner:
    """Mines a corpus once. Equal miners are one key in `Corpus.derived`, so all tags share it."""

    max_gap: int
    max_length: int

    def __call__(self, corpus: Corpus) -> PatternTable:
        sentences = corpus.stems
        stems = sorted({stem for row in sentences for stem in row})
        number_of = {stem: number for number, stem in enumerate(stems)}
        # All sentences end to end, with enough blanks (-1) between them that no gap can cross.
        blanks = [-1] * self.max_gap
        text = np.array([n for row in sentences for n in (*map(number_of.get, row), *blanks)], int)
        row_at = np.repeat(np.arange(len(corpus)), [len(row) + self.max_gap for row in sentences])

        column_of: dict[Pattern, int] = {}
        patterns: list[Pattern] = []
        occurrences: list[int] = []
        parts: list[tuple[int, int]] = []
        cells = [np.zeros((2, 0), np.int32)]
        # One entry per occurrence: the column of the pattern to extend, and the next word's place.
        positions = np.flatnonzero(text >= 0)
        prefixes = np.full(len(positions), -1)
        for _ in range(self.max_length):
            keys, candidate = np.unique(
                prefixes * len(stems) + text[positions], return_inverse=True
            )
            candidate, positions = _distinct_pairs(candidate, positions)
            in_row, rows = _distinct_pairs(candidate, row_at[positions])
            found = np.bincount(candidate)
            columns = np.full(len(keys), -1)
            for index in np.flatnonzero(np.bincount(in_row) >= MIN_SENTENCES).tolist():
                prefix, last = divmod(int(keys[index]), len(stems))
                pattern = (*(patterns[prefix] if prefix >= 0 else ()), stems[last])
                suffix = _longest_suffix(pattern, column_of)
                # If it ends wherever its suffix does, neither it nor an extension is a generator.
                if suffix < 0 or occurrences[suffix] != found[index]:
                    columns[index] = column_of[pattern] = len(patterns)
                    patterns.append(pattern)
                    occurrences.append(found[index])
                    parts.append((prefix, suffix))
            cells.append(np.array([rows, columns[in_row]], np.int32)[:, columns[in_row] >= 0])
            kept = columns[candidate] >= 0
            prefixes = np.repeat(columns[candidate][kept], self.max_gap)
            positions = (positions[kept, None] + np.arange(1, self.max_gap + 1)).ravel()
            prefixes, positions = prefixes[text[positions] >= 0], positions[text[positions] >= 0]

        where = np.concatenate(cells, axis=1)
        return PatternTable(
            csr_array((np.ones(where.shape[1], bool), tuple(where)), (len(corpus), len(patterns))),
            patterns,
            np.array([len(pattern) for pattern in patterns], np.intp),
            np.array(parts, np.intp).reshape(-1, 2),
        )


def _distinct_pairs(
    first: NDArray[np.intp], second: NDArray[np.intp]
) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    base = second.max(initial=0) + 1
    pairs = np.sort(first * base + second)
    return np.divmod(pairs[np.diff(pairs, prepend=-1) > 0], base)


def _longest_suffix(pattern: Pattern, column_of: dict[Pattern, int]) -> int:
    for start in range(1, len(pattern)):
        if (column := column_of.get(pattern[start:])) is not None:
            return column
    return -1
