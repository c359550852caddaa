"""Examples as arrays for the estimators: a column per tag, holding 1, 0, or NaN for unknown."""

from collections.abc import Sequence
from functools import cache

import numpy as np
from numpy.typing import NDArray

from ml.dialogue import Speaker
from ml.patterns.limits import speaks
from ml.patterns.tags import Tag, lineage
from ml.tagging.corpus import Corpus
from ml.tagging.examples import BAD, Example
from ml.text.encoder import SentenceEncoder

Table = NDArray[np.float64]


def corpus_of(sentences: Sequence[Example], language: str, encoder: SentenceEncoder) -> Corpus:
    texts, befores = [s.text for s in sentences], [s.before for s in sentences]
    stored = [s.vector for s in sentences] + [s.before_vector for s in sentences]
    vectors = _vectors(texts + befores, stored, encoder)
    return Corpus(
        texts,
        language=language,
        encoder=encoder,
        vectors=vectors[: len(texts)],
        context=Corpus(befores, language=language, encoder=encoder, vectors=vectors[len(texts) :]),
        numbers={"number of words": [len(text.split()) for text in texts]},
        categories={"speaker": [s.speaker.value for s in sentences]},
    )


def _vectors(
    texts: list[str], stored: list[NDArray[np.floating] | None], encoder: SentenceEncoder
) -> NDArray[np.float16]:
    vectors = np.zeros((len(texts), encoder.dimensions), np.float16)
    missing = []
    for row, vector in enumerate(stored):
        if vector is not None:
            vectors[row] = vector
        elif texts[row]:
            missing.append(row)
    if missing:
        vectors[missing] = encoder.encode([texts[row] for row in missing])
    return vectors


def presence(examples: Sequence[Example], tags: Sequence[Tag]) -> Table:
    """Task A's labels, a column for each tag: 1 if a sentence has it, 0 if not, NaN if unknown.

    A sentence that has a tag has its ancestors; one that lacks it lacks its children.
    """
    parents = {tag.key: tag.parent for tag in tags}
    children = {key: {tag.key for tag in tags if tag.parent == key} for key in parents}

    @cache
    def row(has: frozenset[str], known: frozenset[str] | None, speaker: Speaker) -> list[float]:
        present = {key for tag in has & parents.keys() for key in lineage(tag, parents)}
        denied = set(parents if known is None else known) - present
        absent = {key for key in parents if not denied.isdisjoint(lineage(key, parents))}
        # People seldom label a section's own tag, so it is absent when most of its children are.
        for key in sorted(parents, key=lambda key: -len(lineage(key, parents))):
            if len(children[key] & absent) > len(children[key]) / 2:
                absent.add(key)
        return [
            float(tag.key in present)
            if speaks(speaker, tag) and (tag.key in present or tag.key in absent)
            else np.nan
            for tag in tags
        ]

    rows = [row(frozenset(example.tags), example.known, example.speaker) for example in examples]
    return np.array(rows, float).reshape(len(examples), len(tags))


def poorness(examples: Sequence[Example], tags: Sequence[Tag]) -> Table:
    """Task B: 1 for a bad sentence of its tag, 0 for a good one."""
    judged = ([example.tags.get(tag.key) for tag in tags] for example in examples)
    rows = [[np.nan if quality is None else quality == BAD for quality in row] for row in judged]
    return np.array(rows, float).reshape(len(examples), len(tags))
