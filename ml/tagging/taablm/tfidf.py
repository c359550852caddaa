"""TAABLM's sparse TF-IDF vector: word 1- and 2-grams, and the letters inside words."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import chain
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ml.tagging.corpus import Corpus
from ml.text.terms import Cells, TermCounts, character_ngrams, ngrams

MAX_TERMS = 30_000


def _word_counts(corpus: Corpus) -> TermCounts:
    return TermCounts.of(ngrams(words, 2) for words in corpus.words)


def _letter_counts(corpus: Corpus) -> TermCounts:
    return TermCounts.of(chain.from_iterable(map(character_ngrams, row)) for row in corpus.words)


COUNTERS: dict[str, Callable[[Corpus], TermCounts]] = {
    "words": _word_counts,
    "letters": _letter_counts,
}


@dataclass(frozen=True)
class Tfidf:
    unit: str
    vocabulary: dict[str, int]
    idf: NDArray[np.float32]

    @classmethod
    def fit(cls, corpus: Corpus, unit: str) -> "Tfidf":
        """Keeps the commonest terms, and none that only one sentence holds."""
        counts = corpus.derived(COUNTERS[unit])
        frequency = counts.sentences_with_term()
        columns = np.argsort(-frequency, kind="stable")[:MAX_TERMS]
        columns = columns[frequency[columns] >= 2]
        idf = 1 + np.log((1 + len(corpus)) / (1 + frequency[columns]))
        vocabulary = {counts.terms[column]: position for position, column in enumerate(columns)}
        return cls(unit, vocabulary, idf.astype(np.float32))

    @classmethod
    def from_json(cls, fields: dict[str, Any]) -> "Tfidf":
        vocabulary = {term: column for column, term in enumerate(fields["terms"])}
        return cls(fields["unit"], vocabulary, np.array(fields["idf"], np.float32))

    def as_json(self) -> dict[str, Any]:
        return {"unit": self.unit, "terms": list(self.vocabulary), "idf": self.idf.tolist()}

    def transform(self, corpus: Corpus) -> Cells:
        """Rows of unit length, or empty where no term is known."""
        rows, columns, counts = corpus.derived(COUNTERS[self.unit]).in_vocabulary(self.vocabulary)
        values = (1 + np.log(counts)) * self.idf[columns]
        lengths = np.sqrt(np.bincount(rows, values**2))
        return Cells(rows, columns, (values / lengths[rows]).astype(np.float32))

    def by_word(self, words: list[str], effects: dict[int, float]) -> list[float]:
        """Shares out the effect of each column among the words that its term came from."""
        if self.unit == "letters":
            found = [(t, [i]) for i, word in enumerate(words) for t in character_ngrams(word)]
        else:
            positions = [[i] for i in range(len(words))] + [
                [i, i + 1] for i in range(len(words) - 1)
            ]
            found = list(zip(ngrams(words, 2), positions, strict=True))
        sources: dict[int, list[int]] = {}
        for term, where in found:
            if term in self.vocabulary:
                sources.setdefault(self.vocabulary[term], []).extend(where)
        shares = [0.0] * len(words)
        for column, where in sources.items():
            for position in where:
                shares[position] += effects[column] / len(where)
        return shares
