"""Words, stems and n-grams: how the learned taggers read a text."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import count, repeat
from typing import NamedTuple

import numpy as np
import snowballstemmer
from numpy.typing import NDArray
from scipy.sparse import csr_array

from ml.text.encoder import base_language
from ml.text.words import COMMA, MASKED_NUMBER, STOP, Token, tokenise

STEMMERS = {
    "ar": "arabic", "ca": "catalan", "cs": "czech", "da": "danish", "de": "german",
    "el": "greek", "en": "english", "es": "spanish", "et": "estonian", "eu": "basque",
    "fa": "persian", "fi": "finnish", "fr": "french", "hi": "hindi", "hu": "hungarian",
    "hy": "armenian", "id": "indonesian", "it": "italian", "lt": "lithuanian", "ne": "nepali",
    "nl": "dutch", "no": "norwegian", "pl": "polish", "pt": "portuguese", "ro": "romanian",
    "ru": "russian", "sr": "serbian", "sv": "swedish", "ta": "tamil", "tr": "turkish",
    "uk": "ukrainian", "yi": "yiddish",
}  # fmt: skip


def read_words(text: str) -> list[Token]:
    """Plain words and question marks: other punctuation depends too much on who transcribed.

    All numbers read alike, masked or not, because it matters only that one was said.
    """
    words = []
    for token in tokenise(text):
        if text[token.start] in "?？":
            words.append(token._replace(word="?"))
        elif not token.word.isalpha() and any(map(str.isdigit, token.word)):
            words.append(token._replace(word=MASKED_NUMBER))
        elif token.word not in (COMMA, STOP, ""):
            words.append(token)
    return words


@lru_cache(maxsize=50_000)
def stem(word: str, language: str) -> str:
    """The Snowball stem, or the word itself in a language that has no stemmer."""
    name = STEMMERS.get(base_language(language))
    # A stemmer keeps state, so threads cannot share one.
    return str(snowballstemmer.stemmer(name).stemWord(word)) if name else word


def ngrams(words: Sequence[str], longest: int) -> list[str]:
    """Every run of 1 to `longest` words, the shortest first."""
    found, shifted = list(words), [words]
    for start in range(1, longest):
        shifted.append(words[start:])
        found += map(" ".join, zip(*shifted, strict=False))
    return found


@lru_cache(maxsize=20_000)
def character_ngrams(word: str) -> tuple[str, ...]:
    """Runs of 3 to 5 letters, which survive a word being misheard or misspelt."""
    marked = f"<{word}>"
    return tuple(
        marked[start : start + length]
        for length in (3, 4, 5)
        for start in range(len(marked) - length + 1)
    )


class Cells(NamedTuple):
    """A sparse table, row by row. For one call, making a SciPy matrix costs more than using it."""

    rows: NDArray[np.intp]
    columns: NDArray[np.intp]
    values: NDArray[np.float32]


@dataclass(frozen=True)
class TermCounts:
    """How often each term (a column) occurs in each sentence (a row)."""

    matrix: csr_array
    terms: list[str]

    @classmethod
    def of(cls, sentences: Iterable[Iterable[str]]) -> "TermCounts":
        column_of: defaultdict[str, int] = defaultdict(count().__next__)
        columns: list[int] = []
        ends = [0]
        for terms in sentences:
            columns.extend(map(column_of.__getitem__, terms))
            ends.append(len(columns))
        matrix = csr_array(
            (np.ones(len(columns), np.float32), np.array(columns, np.int32), ends),
            shape=(len(ends) - 1, len(column_of)),
        )
        matrix.sum_duplicates()
        return cls(matrix, list(column_of))

    def __getitem__(self, rows: NDArray[np.intp]) -> "TermCounts":
        return TermCounts(self.matrix[rows], self.terms)

    def sentences_with_term(self) -> NDArray[np.intp]:
        return np.bincount(self.matrix.indices, minlength=len(self.terms))

    def in_vocabulary(self, vocabulary: dict[str, int]) -> Cells:
        """The counts in a model's own columns, without the terms that it does not know."""
        column_of = np.fromiter(map(vocabulary.get, self.terms, repeat(-1)), np.intp)
        columns = column_of[self.matrix.indices]
        known, ends = columns >= 0, self.matrix.indptr
        rows = np.arange(len(ends) - 1).repeat(ends[1:] - ends[:-1])
        return Cells(rows[known], columns[known], self.matrix.data[known])
