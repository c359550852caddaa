"""The input of every learned tagger: sentences, and what has been worked out from them so far."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from copy import copy
from itertools import chain
from typing import Any, Protocol, Self, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ml.text.encoder import SentenceEncoder, encoder_for
from ml.text.terms import read_words, stem


class ByRow(Protocol):
    def __getitem__(self, rows: NDArray[np.intp], /) -> Any: ...


Derived = TypeVar("Derived", bound=ByRow)


class Corpus:
    """Sentences in one language. Give the same corpus, or `corpus[rows]`, to every model.

    Stems, n-grams, patterns and vectors are worked out on first use for the whole corpus, and
    shared by all models and all selections of rows.

    - `vectors`: the encoder's stored vectors. Without them, texts are encoded if a model asks.
    - `context`: for each sentence, the turn before it; a blank text where there is none.
    - `numbers`, `categories`: named columns for J48S, such as position in the call. NaN is unknown.
    """

    def __init__(
        self,
        texts: Sequence[str],
        *,
        language: str = "en",
        encoder: SentenceEncoder | None = None,
        vectors: NDArray[np.floating] | None = None,
        context: "Corpus | None" = None,
        numbers: Mapping[str, ArrayLike] | None = None,
        categories: Mapping[str, Sequence[str]] | None = None,
    ) -> None:
        self.texts = list(texts)
        self.language = language
        self.encoder = encoder or encoder_for(language)
        self.context = context
        self.numbers = {name: np.asarray(x, float) for name, x in (numbers or {}).items()}
        self.categories = {name: np.asarray(x, str) for name, x in (categories or {}).items()}
        for column in (vectors, context, *self.numbers.values(), *self.categories.values()):
            if column is not None and len(column) != len(self):
                raise ValueError(f"{len(self)} sentences came with a column of {len(column)} rows")
        self._derived: dict[Callable[..., Any], Any] = {} if vectors is None else {_encode: vectors}
        self._source: tuple[Corpus, NDArray[np.intp]] | None = None

    def __len__(self) -> int:
        return len(self.texts)

    @property
    def shape(self) -> tuple[int]:
        """The number of sentences, as an array's shape.

        With this, scikit-learn's cross-validation selects rows as it would from an array.
        """
        return (len(self),)

    def __getitem__(self, selection: Any) -> Self:
        """The rows chosen by a slice, a mask or a list of indices."""
        rows = np.arange(len(self))[selection]
        part = copy(self)
        part.texts = [self.texts[row] for row in rows]
        part.context = None if self.context is None else self.context[rows]
        part.numbers = {name: column[rows] for name, column in self.numbers.items()}
        part.categories = {name: column[rows] for name, column in self.categories.items()}
        part._derived, part._source = {}, (self, rows)
        return part

    def derived(self, derive: Callable[["Corpus"], Derived]) -> Derived:
        """These rows of `derive(whole corpus)`, which runs at most once."""
        if derive not in self._derived:
            if self._source is None:
                self._derived[derive] = derive(self)
            else:
                source, rows = self._source
                self._derived[derive] = source.derived(derive)[rows]
        result: Derived = self._derived[derive]
        return result

    @property
    def vectors(self) -> NDArray[np.floating]:
        return self.derived(_encode)

    @property
    def words(self) -> NDArray[np.object_]:
        return self.derived(_words)

    @property
    def stems(self) -> NDArray[np.object_]:
        return self.derived(_stems)


def _encode(corpus: Corpus) -> NDArray[np.floating]:
    return corpus.encoder.encode(corpus.texts)


def _words(corpus: Corpus) -> NDArray[np.object_]:
    return np.fromiter(
        ([token.word for token in read_words(text)] for text in corpus.texts), object
    )


def _stems(corpus: Corpus) -> NDArray[np.object_]:
    language = corpus.language
    return np.fromiter(([stem(word, language) for word in row] for row in corpus.words), object)


def spellings(corpus: Corpus, terms: Iterable[str]) -> dict[str, str]:
    """The commonest word for each stem in the terms: "apologise" reads better than "apologis"."""
    wanted = {part for term in terms for part in term.split()}
    counts = Counter(chain.from_iterable(corpus.words))
    commonest = {stem(word, corpus.language): word for word, _ in reversed(counts.most_common())}
    return {part: word for part, word in commonest.items() if part in wanted and part != word}
