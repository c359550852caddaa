"""What earlier answers to the very same question add to the local model's opinion.

Each question gets two things that a few dozen answers can teach: an offset, since the model leans
towards one answer on many questions, and a logistic regression on the model's state and on each
side's wording. Words are hashed, and none is stored.
"""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np
from numpy.typing import NDArray
from safetensors.numpy import load_file, save_file
from scipy.sparse import csr_matrix, hstack
from scipy.special import softmax
from sklearn.feature_extraction.text import HashingVectorizer
from sklearn.linear_model import LogisticRegression

from ml.dialogue import Speaker
from ml.judge.judgement import question_digest
from ml.judge.probes import option_scores
from ml.reader.lines import NumberedLine
from ml.rubric.form import Criterion

FILE = "precedents.safetensors"
FEATURES_A_SIDE = 2**15
INVERSE_PENALTY = 10
# Brings the model's components to about the length of a side's wording, which is 1.
STATE_SCALE = 0.15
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


@dataclass(frozen=True)
class Precedent:
    """An answer that a reviewer or a teacher gave, with what the local model saw in that call."""

    criterion: Criterion
    lines: Sequence[NumberedLine]
    features: NDArray[np.float16]
    value: str
    weight: float = 1


@dataclass(frozen=True)
class Precedents:
    # By question digest: a row for each option, with its constant last.
    weights: Mapping[str, Array]

    def leaning(
        self, criterion: Criterion, lines: Sequence[NumberedLine], features: NDArray[np.float16]
    ) -> Array:
        """What to add to each option's logit. Zeros for a question that was never taught."""
        weights = self.weights.get(question_digest(criterion))
        if weights is None:
            return np.zeros(len(criterion.options), np.float32)
        found = (_inputs([lines], [features]) @ weights[:, :-1].T)[0] + weights[:, -1]
        return np.asarray(found, np.float32)

    def save(self, folder: Path) -> None:
        save_file(dict(self.weights), folder / FILE)

    @classmethod
    def load(cls, folder: Path) -> Self:
        return cls(load_file(folder / FILE))


NO_PRECEDENTS = Precedents({})


def learn(precedents: Iterable[Precedent]) -> Precedents:
    questions = defaultdict(list)
    for each in precedents:
        questions[question_digest(each.criterion)].append(each)
    return Precedents({digest: _weights(own) for digest, own in questions.items()})


def _weights(precedents: Sequence[Precedent]) -> Array:
    criterion = precedents[0].criterion
    keys = [option.key for option in criterion.options]
    chosen = [keys.index(each.value) for each in precedents]
    weights = [each.weight for each in precedents]
    inputs = _inputs([each.lines for each in precedents], [each.features for each in precedents])
    found = np.zeros((len(keys), inputs.shape[1] + 1), np.float32)
    if len(set(chosen)) > 1:
        # Every answer counts as equally common here. How common each is belongs to the offsets.
        used = np.unique(inputs.indices)
        model = LogisticRegression(C=INVERSE_PENALTY, class_weight="balanced", max_iter=1000)
        model.fit(inputs[:, used], chosen, np.divide(weights, np.mean(weights)))
        learned = np.column_stack([model.coef_, model.intercept_])
        # With two answers, scikit-learn gives only the second's log-odds against the first.
        rows = np.vstack([-learned, learned]) / 2 if len(learned) == 1 else learned
        found[np.ix_(model.classes_, [*used, -1])] = rows
    scores = [option_scores(criterion, e.features[:, 0].astype(np.float32)) for e in precedents]
    found[:, -1] += offsets(np.stack(scores), chosen, weights)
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


def _inputs(
    calls: Sequence[Sequence[NumberedLine]], features: Sequence[NDArray[np.float16]]
) -> csr_matrix:
    states = np.stack([own[:, 1:].astype(np.float32).mean(0) for own in features]) * STATE_SCALE
    sides = (
        [" ".join(x.text for x in lines if (x.speaker == Speaker.AGENT) == own) for lines in calls]
        for own in (True, False)
    )
    return hstack([*map(_TERMS.transform, sides), csr_matrix(states)], format="csr")
