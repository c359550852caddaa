"""J48S: a pruned C4.5 tree that also splits on sequential patterns (Brunello et al., "A combined
approach to the analysis of speech conversations in a contact center domain", section 7.1).

Departures: stop words stay; patterns are mined once for all tags, and each node then keeps those
that are frequent generators among its own sentences; a category is tested one value at a time;
and pruning replaces subtrees but does not raise them.
"""

from dataclasses import astuple, dataclass
from pathlib import Path
from typing import Self

import numpy as np
from numpy.typing import NDArray
from scipy.special import betaincinv

from ml.tagging.binary import BinaryTagger
from ml.tagging.corpus import Corpus, spellings
from ml.tagging.j48s.sequences import PatternMiner
from ml.tagging.j48s.splits import Question, SplitSearch, Tally
from ml.tagging.storage import load_model, save_model

MAX_DEPTH = 100


@dataclass(frozen=True, slots=True)
class Node:
    """One node of the tree: a question, or a leaf if it has none.

    Nodes are listed depth first: a question, its `yes` subtree, then its `no` subtree.
    """

    sentences: int
    tagged: int
    probability: float
    question: Question | None = None
    yes_nodes: int = 0


class J48S(BinaryTagger):
    """A decision tree that finds one tag.

    `confidence` is C4.5's: the lower it is, the harder the tree is pruned.
    """

    def __init__(
        self,
        max_gap: int = 2,
        pattern_weight: float = 0.5,
        min_support: float = 0.01,
        max_pattern_length: int = 6,
        confidence: float = 0.25,
        min_leaf: int = 2,
    ) -> None:
        self.max_gap = max_gap
        self.pattern_weight = pattern_weight
        self.min_support = min_support
        self.max_pattern_length = max_pattern_length
        self.confidence = confidence
        self.min_leaf = min_leaf

    def describe(self) -> str:
        """The tree in plain words, one line for each branch."""
        return "\n".join(self._lines(0))

    def save(self, folder: Path) -> None:
        fields = {
            "settings": self.get_params(),
            "questions": [node.question and astuple(node.question) for node in self.nodes_],
            "spellings": self.spellings_,
            "threshold": self.threshold_,
        }
        arrays = {
            name: np.array([getattr(node, name) for node in self.nodes_])
            for name in ("sentences", "tagged", "probability", "yes_nodes")
        }
        save_model(folder, fields, arrays)

    @classmethod
    def load(cls, folder: Path) -> Self:
        fields, arrays = load_model(folder)
        model = cls(**fields["settings"])
        model.nodes_ = [
            Node(
                question=question and Question(*question),
                **{name: array[index].item() for name, array in arrays.items()},
            )
            for index, question in enumerate(fields["questions"])
        ]
        model.spellings_, model.threshold_ = fields["spellings"], fields["threshold"]
        return model

    def _learn(self, X: Corpus, truth: NDArray[np.bool_], weights: NDArray[np.float64]) -> None:
        search = SplitSearch(
            X,
            X.derived(PatternMiner(self.max_gap, self.max_pattern_length)),
            truth,
            # Pruning reads weight as a number of observations.
            weights / weights.mean(),
            min_support=self.min_support,
            pattern_weight=self.pattern_weight,
            min_leaf=self.min_leaf,
        )
        rows = np.arange(len(X))
        self.nodes_, _ = self._grow(search, rows, search.tally_patterns(rows), 0.5, 0)
        questions = [node.question for node in self.nodes_ if node.question]
        self.spellings_ = spellings(X, (question.subject for question in questions))

    def _grow(
        self, search: SplitSearch, rows: NDArray[np.intp], tally: Tally, prior: float, depth: int
    ) -> tuple[list[Node], float]:
        """The pruned subtree for the rows, and the errors to expect of it."""
        weight, tagged = search.weights[rows].sum(), search.tagged[rows].sum()
        # One imagined sentence from the parent keeps a small leaf from being certain.
        probability = float((tagged + prior) / (weight + 1))
        counts = len(rows), int(np.count_nonzero(search.tagged[rows]))
        leaf_errors = self._pessimistic_errors(weight, min(tagged, weight - tagged))
        if 0 < counts[1] < counts[0] and depth < MAX_DEPTH and (split := search.best(rows, tally)):
            yes_rows, no_rows = rows[split.answers], rows[~split.answers]
            yes_tally = search.tally_patterns(yes_rows)
            yes, yes_errors = self._grow(search, yes_rows, yes_tally, probability, depth + 1)
            no, no_errors = self._grow(search, no_rows, tally - yes_tally, probability, depth + 1)
            if yes_errors + no_errors + 0.1 < leaf_errors:
                root = Node(*counts, probability, split.question, len(yes))
                return [root, *yes, *no], yes_errors + no_errors
        return [Node(*counts, probability)], leaf_errors

    def _pessimistic_errors(self, weight: float, errors: float) -> float:
        """The upper confidence limit of a binomial, as in C4.5."""
        return float(weight * betaincinv(errors + 1, weight - errors, 1 - self.confidence))

    def _probabilities(self, X: Corpus) -> NDArray[np.float64]:
        probabilities = np.zeros(len(X))
        pending = [(0, np.arange(len(X)))]
        while pending:
            index, rows = pending.pop()
            node = self.nodes_[index]
            if node.question is None:
                probabilities[rows] = node.probability
            elif len(rows):
                yes = node.question.ask(X, rows, self.max_gap)
                pending += [(index + 1, rows[yes]), (index + 1 + node.yes_nodes, rows[~yes])]
        return probabilities

    def _lines(self, index: int) -> list[str]:
        lines: list[str] = []
        while question := self.nodes_[index].question:
            branch = f"{'Otherwise, if' if lines else 'If'} {question.in_words(self.spellings_)}:"
            if self.nodes_[index + 1].question:
                lines += [branch, *(f"    {line}" for line in self._lines(index + 1))]
            else:
                lines.append(f"{branch} {self._verdict(index + 1)}")
            index += 1 + self.nodes_[index].yes_nodes
        return [*lines, f"{'Otherwise' if lines else 'Always'}: {self._verdict(index)}"]

    def _verdict(self, index: int) -> str:
        leaf = self.nodes_[index]
        verdict = "tag it" if leaf.probability >= self.threshold_ else "leave it"
        return f"{verdict} ({leaf.tagged} of {leaf.sentences} had the tag)"
