"""From a corpus to the inputs of TAABLM's network."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Any, Self

import numpy as np
import torch
from numpy.typing import NDArray
from scipy.sparse import csr_array
from torch.nn.functional import normalize

from ml.tagging.corpus import Corpus
from ml.tagging.taablm.network import Inputs, Network
from ml.tagging.taablm.tfidf import Tfidf

# The two TF-IDF blocks together are about as long as the sentence vector.
TFIDF_SCALE = 0.7
# The turn before says less about a sentence than its own words do, so it is learned more slowly.
CONTEXT_SCALE = 0.5


@dataclass(frozen=True)
class Features:
    """What was learned from the training sentences without their labels."""

    encoder: str
    tfidf: list[Tfidf]
    context_tfidf: list[Tfidf]
    # The training sentences' distinct tokens, sorted, and the mean of their word vectors.
    tokens: NDArray[np.int64]
    word_centre: NDArray[np.float32]
    # The mean sentence vector; a second row holds the contexts'.
    centres: NDArray[np.float32]

    @classmethod
    def fit(cls, corpus: Corpus, parts: Sequence[str], context: bool) -> Self:
        contexts = [_context(corpus)] if context else []
        tokens, word_centre = np.zeros(0, np.int64), np.zeros(0, np.float32)
        centres = np.zeros((0, 0), np.float32)
        if "aspects" in parts:
            tokens, counts = np.unique(corpus.derived(_token_ids).indices, return_counts=True)
            shares = (counts / counts.sum()).astype(np.float32)
            word_centre = shares @ _pretrained(corpus, tokens).numpy()
        if "sentence" in parts:
            centres = np.array([c.vectors.mean(0, dtype=np.float32) for c in (corpus, *contexts)])
        units = ("words", "letters") if "tfidf" in parts else ()
        return cls(
            corpus.encoder.name,
            [Tfidf.fit(corpus, unit) for unit in units],
            [Tfidf.fit(before, unit) for before in contexts for unit in units[:1]],
            tokens.astype(np.int64),
            word_centre,
            centres,
        )

    def inputs(self, corpus: Corpus) -> Inputs:
        if corpus.encoder.name != self.encoder:
            raise ValueError(
                f"The model was trained with {self.encoder}, not {corpus.encoder.name}"
            )
        vectors = [torch.zeros(len(corpus), 0)]
        if len(self.centres) > 0:
            vectors.append(_centred(corpus, self.centres[0]))
        if len(self.centres) > 1:
            vectors.append(CONTEXT_SCALE * _centred(_context(corpus), self.centres[1]))

        if len(self.word_centre):
            ids = corpus.derived(_token_ids)
            distinct, positions = np.unique(ids.indices, return_inverse=True)
            tokens = csr_array(
                (ids.data, positions, ids.indptr), shape=(len(corpus), len(distinct))
            )
            pretrained = _pretrained(corpus, distinct) - torch.tensor(self.word_centre)
            after = np.searchsorted(self.tokens, distinct, "right")
            shift_rows = np.where(after > np.searchsorted(self.tokens, distinct), after, 0)
        else:
            tokens = _no_columns(corpus)
            pretrained, shift_rows = torch.zeros(0, 0), np.zeros(0, np.int64)
        return Inputs(
            tokens,
            self._terms(corpus),
            torch.hstack(vectors),
            pretrained,
            torch.from_numpy(shift_rows),
        )

    def _terms(self, corpus: Corpus) -> csr_array:
        """The TF-IDF blocks, side by side."""
        blocks = [(tfidf, corpus, TFIDF_SCALE) for tfidf in self.tfidf]
        blocks += [(tfidf, _context(corpus), CONTEXT_SCALE) for tfidf in self.context_tfidf]
        if not blocks:
            return _no_columns(corpus)
        cells, width = [], 0
        for tfidf, read, scale in blocks:
            rows, columns, values = tfidf.transform(read)
            cells.append((rows, columns + width, values * scale))
            width += len(tfidf.idf)
        rows, columns, values = map(np.concatenate, zip(*cells, strict=True))
        order = rows.argsort(kind="stable")
        ends = rows[order].searchsorted(np.arange(len(corpus) + 1))
        return csr_array((values[order], columns[order], ends), shape=(len(corpus), width))

    def untrained_network(self, outputs: int) -> Network:
        terms = sum(len(tfidf.idf) for tfidf in self.tfidf + self.context_tfidf)
        return Network(len(self.tokens), len(self.word_centre), terms, self.centres.size, outputs)

    def as_json(self) -> dict[str, Any]:
        return {
            "encoder": self.encoder,
            "tfidf": [tfidf.as_json() for tfidf in self.tfidf],
            "context_tfidf": [tfidf.as_json() for tfidf in self.context_tfidf],
        }

    def as_arrays(self) -> dict[str, NDArray[Any]]:
        return {"tokens": self.tokens, "word_centre": self.word_centre, "centres": self.centres}

    @classmethod
    def from_stored(cls, fields: Mapping[str, Any], arrays: Mapping[str, NDArray[Any]]) -> Self:
        return cls(
            fields["encoder"],
            [Tfidf.from_json(tfidf) for tfidf in fields["tfidf"]],
            [Tfidf.from_json(tfidf) for tfidf in fields["context_tfidf"]],
            arrays["tokens"],
            arrays["word_centre"],
            arrays["centres"],
        )


def _no_columns(corpus: Corpus) -> csr_array:
    return csr_array((len(corpus), 0), dtype=np.float32)


def _context(corpus: Corpus) -> Corpus:
    if corpus.context is None:
        raise ValueError("This model reads the turn before, but the corpus has no context")
    return corpus.context


def _centred(corpus: Corpus, centre: NDArray[np.float32]) -> torch.Tensor:
    """Unit vectors, without what all of the training sentences have in common."""
    return normalize(torch.from_numpy(corpus.vectors - centre).float(), eps=0.1)


def _pretrained(corpus: Corpus, tokens: NDArray[np.integer]) -> torch.Tensor:
    return corpus.encoder.token_table[torch.from_numpy(tokens).long()].float()


def _token_ids(corpus: Corpus) -> csr_array:
    encodings = corpus.encoder.tokenizer.encode_batch_fast(corpus.texts, add_special_tokens=False)
    ids = np.fromiter(chain.from_iterable(encoding.ids for encoding in encodings), np.int64)
    ends = np.cumsum([0, *map(len, encodings)])
    return csr_array(
        (np.ones(len(ids), bool), ids, ends), shape=(len(corpus), len(corpus.encoder.token_table))
    )
