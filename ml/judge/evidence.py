"""The lines of a call that bear on a question: those that are nearest to it in meaning."""

import re
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from ml.judge.judgement import points_of
from ml.reader.lines import NumberedLine
from ml.rubric.form import Criterion
from ml.text.encoder import encoder_for

LINES_A_POINT = 2
# Cosines: below the first a line is no evidence, and a second line must be this near the best.
LEAST_NEARNESS = 0.05
NEARLY_AS_NEAR = 0.85

# For each point of a criterion, the indexes of its utterances.
Evidence = list[tuple[int, ...]]


def evidence_for(
    criteria: Sequence[Criterion], lines: Sequence[NumberedLine], language: str
) -> list[Evidence]:
    wanted = [[point.description for point in points_of(c)] for c in criteria]
    texts = [line.text for line in lines] + [text for own in wanted for text in own]
    vectors = encoder_for(language or "en").encode(texts).astype(np.float32)
    nearness = iter(vectors[len(lines) :] @ vectors[: len(lines)].T)
    return [[_nearest(text, lines, next(nearness)) for text in own] for own in wanted]


def _nearest(
    point: str, lines: Sequence[NumberedLine], nearness: NDArray[np.float32]
) -> tuple[int, ...]:
    # What the customer says of the agent is no evidence of what the agent did.
    if subject := re.match(r"(?i)(?:(?:did|does|has|is|was) )?(?:the )?(agent|customer)\b", point):
        own = np.array([line.speaker == subject[1].lower() for line in lines])
        nearness = np.where(own, nearness, 0) if own.any() else nearness
    least = max(LEAST_NEARNESS, NEARLY_AS_NEAR * nearness.max(initial=0))
    best = np.argsort(-nearness, kind="stable")[:LINES_A_POINT]
    return tuple(sorted(lines[at].index for at in best if nearness[at] >= least))
