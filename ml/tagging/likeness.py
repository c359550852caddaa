"""Finding a tag from a handful of example sentences, with no training.

A sentence counts if its vector lies near the examples' mean, or very near one of them.
"""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from functools import lru_cache
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from ml.assessment import Hit
from ml.dialogue import Span
from ml.patterns.tags import Tag, TagKind
from ml.tagging.examples import Example
from ml.tagging.hybrid import Detections

if TYPE_CHECKING:
    from ml.text.encoder import SentenceEncoder

DETECTOR = "examples"
# Cosines. Examples that are much alike describe a narrow tag, so the bar rises with their likeness.
LEAST = 0.5
SHARE_OF_EXAMPLES = 0.75
NEAR_ONE_EXAMPLE = 0.75
# An accusation needs more to stand on.
MARGIN = {TagKind.WANTED: 0.0, TagKind.NEUTRAL: 0.0, TagKind.FORBIDDEN: 0.15}


def likeness(
    tag: Tag, vectors: NDArray[np.floating], encoder: "SentenceEncoder"
) -> tuple[NDArray[np.floating], NDArray[np.bool_]]:
    """For each unit vector, its cosine with the examples' mean, and whether it shows the tag."""
    examples, vectors = _encoded(tag.examples, encoder), vectors.astype(np.float32)
    mean = examples.mean(axis=0)
    mean /= np.linalg.norm(mean)
    bar = max(LEAST, SHARE_OF_EXAMPLES * float((examples @ mean).mean()))
    nearness, nearest = vectors @ mean, (vectors @ examples.T).max(axis=1)
    margin = MARGIN[tag.kind]
    counts = (nearness >= bar + margin) | (nearest >= NEAR_ONE_EXAMPLE + margin)
    if tag.counterexamples:
        counts &= nearest > (vectors @ _encoded(tag.counterexamples, encoder).T).max(axis=1)
    return nearness, counts


@lru_cache(maxsize=256)
def _encoded(sentences: tuple[str, ...], encoder: "SentenceEncoder") -> NDArray[np.float32]:
    return encoder.encode(sentences).astype(np.float32)


def with_lookalikes(
    detected: Detections,
    sentences: Sequence[Example],
    encoder: "SentenceEncoder",
    tags: Sequence[Tag],
    inside: Mapping[str, Collection[int]],
    exceptions: Collection[tuple[str, int]],
) -> Detections:
    """The detections with a hit added for each sentence that resembles a tag's examples.

    `exceptions` are the tags and utterances where a negation or an `unless` phrase stands.
    """
    shown = [tag for tag in tags if tag.examples]
    if not shown:
        return detected
    texts = [sentence.text for sentence in sentences]
    known = [sentence.vector for sentence in sentences if sentence.vector is not None]
    vectors = np.stack(known) if len(known) == len(texts) else encoder.encode(texts)
    taken = {*exceptions, *((hit.tag, s.utterance) for hit in detected.hits for s in hit.spans)}
    hits = list(detected.hits)
    for tag in shown:
        nearness, counts = likeness(tag, vectors, encoder)
        hits += [
            Hit(tag.key, (Span(row, 0, len(texts[row])),), DETECTOR, float(nearness[row]))
            for row in sorted(inside[tag.key])
            if counts[row] and (tag.key, row) not in taken
        ]
    return replace(detected, hits=tuple(hits), tags=detected.tags | {tag.key for tag in shown})
