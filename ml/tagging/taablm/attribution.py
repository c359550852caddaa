"""Which words of a sentence moved TAABLM's answer."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from ml.tagging.corpus import Corpus
from ml.tagging.taablm.features import Features
from ml.tagging.taablm.network import Inputs, Network
from ml.text.terms import read_words


@dataclass(frozen=True, slots=True)
class WordWeight:
    """The word at `text[start:end]`: its share of the attention, and what it adds to the logit."""

    start: int
    end: int
    attention: float
    effect: float


def word_weights(
    corpus: Corpus, inputs: Inputs, row: int, features: Features, network: Network, column: int
) -> list[WordWeight]:
    """Each word's attention and effect on one output, for one row of a corpus and its inputs.

    The head is linear, so each term has a share.
    """
    text = corpus.texts[row]
    words = read_words(text)
    if not words:
        return []
    # A contraction is read as two words in one place.
    _, firsts, positions = np.unique(
        [w.start for w in words], return_index=True, return_inverse=True
    )
    spans = np.array([(words[first].start, words[first].end) for first in firsts])
    attention, effects = np.zeros((2, len(spans)))

    if len(tokens := inputs.tokens.indices[_cells(inputs.tokens, row)]):
        vectors, [shares] = network.attend(inputs, tokens, np.array([len(tokens)]))
        _, token, repeats = np.unique(tokens, return_inverse=True, return_counts=True)
        each = (shares.numpy() / repeats)[token]
        pulls = each * (vectors @ network.aspect_head[:, column]).numpy()[token]
        offsets = np.array(corpus.encoder.tokenizer.encode(text, add_special_tokens=False).offsets)
        # A token belongs to the first word that it touches; one of punctuation touches none.
        touches = (offsets[:, :1] < spans[:, 1]) & (spans[:, 0] < offsets[:, 1:])
        belongs = touches & (touches.cumsum(axis=1) == 1)
        attention, effects = each @ belongs, pulls @ belongs

    cells = _cells(inputs.tfidf, row)
    columns = inputs.tfidf.indices[cells]
    added = (inputs.tfidf.data[cells] * network.tfidf_head.numpy()[columns, column]).tolist()
    for tfidf in features.tfidf:
        by_column = dict(zip(columns.tolist(), added, strict=True))
        effects += np.bincount(positions, tfidf.by_word([w.word for w in words], by_column))
        columns = columns - len(tfidf.idf)
    rows = zip(spans.tolist(), attention.tolist(), effects.tolist(), strict=True)
    return [WordWeight(start, end, share, effect) for (start, end), share, effect in rows]


def _cells(matrix: csr_array, row: int) -> slice:
    return slice(*matrix.indptr[row : row + 2])
