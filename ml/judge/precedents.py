"""What earlier answers to the very same question add to the language model's opinion.

An adapter is shared by all questions and learns slowly, so each question also gets two things that
a few dozen answers can teach: an offset, since the model leans far towards one answer on many
questions, and a logistic regression on each side's wording. Words are hashed, and none is stored.
"""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from safetensors.numpy import load_file, save_file
from scipy.sparse import csr_matrix, hstack
from scipy.special import softmax
from sklearn.feature_extraction.text import HashingVectorizer
from sklearn.linear_model import LogisticRegression

from ml.dialogue import Speaker
from ml.judge.judgement import question_digest
from ml.reader.lines import NumberedLine
from ml.rubric.form import Criterion

FILE = "precedents.safetensors"
FEATURES_A_SIDE = 2**15
INVERSE_PENALTY = 10
# The model's own leaning counts for as much as this many answers.
PRIOR_ANSWERS = 2
_SCALING_STEPS = 100
_TERMS = HashingVectorizer(
    token_pattern=r"[\w']+|[?!]",
    ngram_range=(1, 2),
    n_features=FEATURES_A_SIDE,
    binary=True,
    alternate_sign=False,
)

Array = NDArray[np.float32]


class Precedents:
    def __init__(self, weights: dict[str, Array]) -> None:
        # By question digest: a row for each option, with its constant last.
        self.weights = weights

    def leaning(self, criterion: Criterion, lines: Sequence[NumberedLine]) -> Array:
        """What to add to each option's logit. Zeros for a question that was never taught."""
        weights = self.weights.get(question_digest(criterion))
        if weights is None:
            return np.zeros(len(criterion.options), np.float32)
        return np.asarray((_wording([lines]) @ weights[:, :-1].T)[0] + weights[:, -1], np.float32)

    def save(self, folder: Path) -> None:
        save_file(self.weights, folder / FILE)

    @classmethod
    def load(cls, folder: Path) -> "Precedents":
        return cls(load_file(folder / FILE))


def wording_weights(
    options: int,
    calls: Sequence[Sequence[NumberedLine]],
    chosen: Sequence[int],
    weights: Sequence[float],
) -> Array:
    """Takes every answer to be equally common, since how common each is belongs to the offsets."""
    found = np.zeros((options, 2 * FEATURES_A_SIDE + 1), np.float32)
    wording = _wording(calls)
    used = np.unique(wording.indices)
    if len(set(chosen)) < 2 or not len(used):
        return found
    model = LogisticRegression(C=INVERSE_PENALTY, class_weight="balanced", max_iter=1000)
    model.fit(wording[:, used], chosen, np.divide(weights, np.mean(weights)))
    learned = np.column_stack([model.coef_, model.intercept_])
    # With two answers, scikit-learn gives only the second's log-odds against the first.
    rows = np.vstack([-learned, learned]) / 2 if len(learned) == 1 else learned
    found[np.ix_(model.classes_, [*used, -1])] = rows
    return found


def offsets(scores: Array, chosen: Sequence[int], weights: Sequence[float]) -> Array:
    """What makes the model expect each option as often as it was chosen (iterative scaling)."""

    def expected(shift: Array) -> NDArray[np.float64]:
        chances = softmax(scores.astype(np.float64) + shift, axis=1)
        return np.asarray(np.average(chances, 0, weights))

    shift = np.zeros(scores.shape[1], np.float32)
    counts = np.bincount(chosen, np.divide(weights, np.mean(weights)), len(shift))
    wanted = (counts + PRIOR_ANSWERS * expected(shift)) / (len(chosen) + PRIOR_ANSWERS)
    for _ in range(_SCALING_STEPS):
        shift += np.log(wanted / expected(shift))
    return shift


def _wording(calls: Sequence[Sequence[NumberedLine]]) -> csr_matrix:
    sides = (
        [" ".join(x.text for x in lines if (x.speaker == Speaker.AGENT) == own) for lines in calls]
        for own in (True, False)
    )
    return hstack([_TERMS.transform(side) for side in sides], format="csr")
