"""USS as a centre's work: turn ratings become sentence labels, and overall ratings scores."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from statistics import fmean

import numpy as np
from numpy.typing import NDArray

from benchmarks.support.uss import RatedDialogue
from ml.rubric.file import read_rubric
from ml.tagging.detection import sentences_of
from ml.tagging.examples import Example
from ml.text.encoder import encoder_for

RUBRIC = read_rubric(Path(__file__).with_suffix(".yaml").read_text(encoding="utf-8"))

Vectors = NDArray[np.float16]


def human_score(rated: RatedDialogue) -> float:
    """The mean overall rating, from 0 to 100."""
    return 25 * (fmean(rated.overall_ratings) - 1)


def encode(dialogues: Sequence[RatedDialogue]) -> list[Vectors]:
    utterances = [rated.dialogue.utterances for rated in dialogues]
    vectors = encoder_for(RUBRIC.language).encode([u.text for own in utterances for u in own])
    return np.split(vectors, np.cumsum([len(own) for own in utterances])[:-1])


def tags_shown(ratings: Sequence[int]) -> dict[str, bool]:
    """Whether a turn with these ratings shows each of the rubric's learned tags."""
    rating = fmean(ratings)
    return {
        "annoyed": rating <= 2.5,
        "displeased": rating < 3,
        "pleased": rating > 3,
        "ends_delighted": rating >= 3.5,
    }


def sentence_labels(call: str, rated: RatedDialogue, vectors: Vectors) -> list[Example]:
    examples = []
    turns = zip(sentences_of(rated.dialogue, vectors), rated.turn_ratings, strict=True)
    for sentence, ratings in turns:
        if not ratings:
            continue
        shows = tags_shown(ratings)
        tags = dict.fromkeys(tag for tag, holds in shows.items() if holds)
        examples.append(replace(sentence, tags=tags, known=frozenset(shows), call=call))
    return examples
