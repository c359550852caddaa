"""The yes-or-no questions that a J48S node can ask, and the search for the best of each kind."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import NDArray
from scipy.special import entr

from ml.tagging.corpus import Corpus
from ml.tagging.j48s.sequences import PatternTable, contains


@dataclass(frozen=True, slots=True)
class Question:
    kind: Literal["pattern", "number", "category"]
    # A pattern's stems joined by spaces, or the name of a column.
    subject: str
    value: float | str = ""

    def ask(self, corpus: Corpus, rows: NDArray[np.intp], max_gap: int) -> NDArray[np.bool_]:
        if self.kind == "number":
            return corpus.numbers[self.subject][rows] > float(self.value)
        if self.kind == "category":
            return np.asarray(corpus.categories[self.subject][rows] == self.value)
        pattern, stems = self.subject.split(), corpus.stems
        return np.array([contains(stems[row], pattern, max_gap) for row in rows.tolist()], bool)

    def in_words(self, spellings: dict[str, str]) -> str:
        if self.kind == "number":
            return f"{self.subject} is over {self.value:g}"
        if self.kind == "category":
            return f"{self.subject} is {self.value}"
        return 'it says "{}"'.format(" ".join(spellings.get(s, s) for s in self.subject.split()))


@dataclass(frozen=True, slots=True)
class Split:
    gain: float
    question: Question
    # The answer for each of the node's rows.
    answers: NDArray[np.bool_]


@dataclass(frozen=True)
class Tally:
    """For each question: how many sentences say yes, their weight, and the tagged part."""

    sentences: NDArray[np.intp]
    weight: NDArray[np.float64]
    tagged: NDArray[np.float64]

    def __sub__(self, other: "Tally") -> "Tally":
        return Tally(
            self.sentences - other.sentences, self.weight - other.weight, self.tagged - other.tagged
        )


class SplitSearch:
    def __init__(
        self,
        corpus: Corpus,
        table: PatternTable,
        truth: NDArray[np.bool_],
        weights: NDArray[np.float64],
        *,
        min_support: float,
        pattern_weight: float,
        min_leaf: int,
    ) -> None:
        self.corpus, self.table = corpus, table
        self.weights, self.tagged = weights, weights * truth
        self.min_support, self.pattern_weight, self.min_leaf = min_support, pattern_weight, min_leaf
        self.by_pattern = table.matrix.tocsc()
        coded = {name: np.unique(x, return_inverse=True) for name, x in corpus.categories.items()}
        self.categories = {name: pair for name, pair in coded.items() if len(pair[0]) > 1}

    def tally_patterns(self, rows: NDArray[np.intp]) -> Tally:
        # By hand, because SciPy's row selection costs more than most nodes' whole search.
        matrix = self.table.matrix
        starts, ends = matrix.indptr[rows], matrix.indptr[rows + 1]
        sizes = ends - starts
        cells = np.arange(sizes.sum()) + np.repeat(ends - sizes.cumsum(), sizes)
        return self._tally(matrix.indices[cells], np.repeat(rows, sizes), matrix.shape[1])

    def best(self, rows: NDArray[np.intp], patterns: Tally) -> Split | None:
        splits = [
            *self._by_pattern(rows, patterns),
            *self._by_number(rows),
            *self._by_category(rows),
        ]
        best = max(splits, key=lambda split: split.gain, default=None)
        return best if best and best.gain > 1e-9 else None

    def _by_pattern(self, rows: NDArray[np.intp], tally: Tally) -> Iterator[Split]:
        """The generator that minimises W (1 - relative gain) + (1 - W) relative length."""
        columns = self.table.generators(tally.sentences, self.min_support * len(rows))
        gains = self._gains(
            rows, Tally(tally.sentences[columns], tally.weight[columns], tally.tagged[columns])
        )
        if gains.max(initial=0) <= 0:
            return
        lengths = self.table.lengths[columns]
        cost = self.pattern_weight * (1 - gains / gains.max())
        cost += (1 - self.pattern_weight) * lengths / lengths.max()
        best = np.argmin(np.where(gains > 0, cost, np.inf))
        start, end = self.by_pattern.indptr[columns[best] : columns[best] + 2]
        question = Question("pattern", " ".join(self.table.patterns[columns[best]]))
        holds = np.zeros(len(self.corpus), bool)
        holds[self.by_pattern.indices[start:end]] = True
        yield Split(gains[best], question, holds[rows])

    def _by_number(self, rows: NDArray[np.intp]) -> Iterator[Split]:
        for name, column in self.corpus.numbers.items():
            known = rows[~np.isnan(column[rows])]
            values, positions = np.unique(-column[known], return_inverse=True)
            if len(values) < 2:
                continue
            at = self._tally(positions, known, len(values))
            above = Tally(
                at.sentences[:-1].cumsum(), at.weight[:-1].cumsum(), at.tagged[:-1].cumsum()
            )
            # C4.5 release 8 charges a number for the many thresholds that it gets to try.
            gains = self._gains(rows, above) - np.log(len(values) - 1) / len(rows)
            best = np.argmax(gains)
            threshold = float(-values[best + 1])
            yield Split(gains[best], Question("number", name, threshold), column[rows] > threshold)

    def _by_category(self, rows: NDArray[np.intp]) -> Iterator[Split]:
        for name, (values, codes) in self.categories.items():
            positions = codes[rows]
            gains = self._gains(rows, self._tally(positions, rows, len(values)))
            best = np.argmax(gains)
            yield Split(
                gains[best], Question("category", name, str(values[best])), positions == best
            )

    def _tally(self, candidates: NDArray[np.intp], rows: NDArray[np.intp], size: int) -> Tally:
        return Tally(
            np.bincount(candidates, minlength=size),
            np.bincount(candidates, self.weights[rows], size).astype(float, copy=False),
            np.bincount(candidates, self.tagged[rows], size).astype(float, copy=False),
        )

    def _gains(self, rows: NDArray[np.intp], yes: Tally) -> NDArray[np.float64]:
        """Information gain in nats. With two branches, the paper's normalised gain is the same."""
        weight, tagged = self.weights[rows].sum(), self.tagged[rows].sum()
        after = _entropy(yes.weight, yes.tagged) + _entropy(
            weight - yes.weight, tagged - yes.tagged
        )
        large_enough = np.minimum(yes.sentences, len(rows) - yes.sentences) >= self.min_leaf
        return np.where(large_enough, (_entropy(weight, tagged) - after) / weight, 0.0)


def _entropy(weight: NDArray[np.float64], tagged: NDArray[np.float64]) -> NDArray[np.float64]:
    """Entropy times weight. The absolute values undo rounding just below zero."""
    return np.asarray(entr(np.abs(tagged)) + entr(np.abs(weight - tagged)) - entr(np.abs(weight)))
