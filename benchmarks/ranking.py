"""Finding the worst and the best dialogues of USS (Sun et al., SIGIR 2021), in five folds.

Bad is the bottom 20% by mean overall rating. Ties, in ratings or in risk, count as their average
over all random tie-breaks. A queue is ordered by one model, so each method's folds are joined by
their ranks within the fold.

No model sees any rating of the fold on which it is tested, and the ranker must learn from calls
that are new to the sentence models. So, as in an installation, it learns from every training fold
as assessed by stand-in models that saw neither that fold nor the one under test.
"""

import multiprocessing
import os
import time
from collections.abc import Sequence
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from itertools import combinations
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array, hstack
from scipy.stats import rankdata
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import Ridge
from sklearn.model_selection import KFold
from sklearn.pipeline import make_pipeline
from threadpoolctl import threadpool_limits

from benchmarks.support.satisfaction import RUBRIC, Vectors, encode, human_score, sentence_labels
from benchmarks.support.table import print_table
from benchmarks.support.uss import RatedDialogue, read_uss
from ml.assess import Models, assess
from ml.assessment import Assessment
from ml.ranking.labels import Example
from ml.ranking.training import train_ranker
from ml.sampling.estimates import BAD_SHARE, Review, cutoff_at
from ml.tagging.callai import SentenceModels
from ml.tagging.training.sentence_models import train_sentence_models

FOLDS = 5
PARTS = ("question score", "TAABLM score", "P(bad)")
FIGURES = ("precision_at_20", "precision_at_5", "best_precision_at_20")
RATER_DRAWS = 20

Floats = NDArray[np.float64]


@dataclass(frozen=True)
class Calls:
    rated: list[RatedDialogue]
    vectors: list[Vectors]
    folds: NDArray[np.intp]

    def rows(self, folds: Sequence[int]) -> list[int]:
        return [int(row) for row in np.flatnonzero(np.isin(self.folds, folds))]

    def sentence_models(self, folds: Sequence[int]) -> SentenceModels:
        labels = (sentence_labels(str(r), self.rated[r], self.vectors[r]) for r in self.rows(folds))
        return train_sentence_models(RUBRIC, [example for call in labels for example in call])

    def assess(self, row: int, models: Models) -> Assessment:
        return assess(self.rated[row].dialogue, RUBRIC, models, self.vectors[row])


def run(data: Path) -> dict[str, Any]:
    began, sets = time.perf_counter(), read_uss(data)
    workers = min(os.cpu_count() or 1, len(sets))
    with ProcessPoolExecutor(workers, multiprocessing.get_context("spawn")) as pool:
        results = dict(zip(sets, pool.map(_measure, sets.values()), strict=True))
    methods = next(iter(results.values()))
    means = {m: np.mean([own[m] for own in results.values()], axis=0).tolist() for m in methods}
    for name, rows in (results | {"Mean": means}).items():
        headers = (name, "Worst 20%", "Worst 5%", "Best 20%")
        print_table(headers, [(method, *figures) for method, figures in rows.items()])
    return dict(zip(FIGURES, means["blend"], strict=True)) | {
        "blend_minus_best_part": means["blend"][0] - max(means[part][0] for part in PARTS),
        "methods": {m: dict(zip(FIGURES, figures, strict=True)) for m, figures in means.items()},
        "sets": {
            name: dict(zip(FIGURES, own["blend"], strict=True)) for name, own in results.items()
        },
        "seconds": time.perf_counter() - began,
    }


def _measure(rated: list[RatedDialogue]) -> dict[str, list[float]]:
    folds = np.zeros(len(rated), np.intp)
    for fold, (_, test) in enumerate(KFold(FOLDS, shuffle=True, random_state=0).split(rated)):
        folds[test] = fold
    scores = np.array([human_score(one) for one in rated])
    risks: dict[str, Floats] = {}
    with threadpool_limits(1):
        calls = Calls(rated, encode(rated), folds)
        examples: list[list[Example]] = [[] for _ in range(FOLDS)]
        for one, other in combinations(range(FOLDS), 2):
            stand_in = calls.sentence_models(_without(one, other))
            examples[one] += _examples(calls, other, stand_in)
            examples[other] += _examples(calls, one, stand_in)
        for fold in range(FOLDS):
            ranker = train_ranker(examples[fold], [], RUBRIC)
            models = Models(calls.sentence_models(_without(fold)), ranker)
            for method, values in _test_fold(calls, fold, models).items():
                ranks = rankdata(values) / (len(values) + 1)
                risks.setdefault(method, np.zeros(len(rated)))[folds == fold] = ranks
    return {
        "random": _precisions(scores, np.zeros(len(rated))),
        "one rater": _one_rater(rated),
    } | {method: _precisions(scores, values) for method, values in risks.items()}


def _without(*folds: int) -> list[int]:
    return [fold for fold in range(FOLDS) if fold not in folds]


def _examples(calls: Calls, fold: int, sentences: SentenceModels) -> list[Example]:
    return [
        Example(
            row,
            calls.rated[row].dialogue,
            calls.assess(row, Models(sentences)).findings,
            Review(human_score(calls.rated[row]), weight=1, random=True),
        )
        for row in calls.rows([fold])
    ]


def _test_fold(calls: Calls, fold: int, models: Models) -> dict[str, Floats]:
    """Each method's risks. A call for which a method has none gets that method's average."""
    training, test = calls.rows(_without(fold)), calls.rows([fold])
    assessed = [calls.assess(row, models) for row in test]
    columns = {
        "TF-IDF ridge": -_ridge(calls, training, test),
        "turn ratings, averaged": -_turn_ridge(calls, training, test),
        "question score": -np.array([a.findings.question_score for a in assessed], float),
        "TAABLM score": -np.array([a.findings.taablm_score for a in assessed], float),
        "P(bad)": np.array([a.risk.p_bad for a in assessed], float),
        "blend": np.array([a.risk.value for a in assessed], float),
    }
    return {
        method: np.nan_to_num(values, nan=0 if np.isnan(values).all() else np.nanmean(values))
        for method, values in columns.items()
    }


def _ridge(calls: Calls, training: list[int], test: list[int]) -> Floats:
    texts = [" ".join(u.text for u in rated.dialogue.utterances) for rated in calls.rated]
    model = make_pipeline(TfidfVectorizer(ngram_range=(1, 2), sublinear_tf=True), Ridge())
    model.fit([texts[row] for row in training], [human_score(calls.rated[row]) for row in training])
    return np.asarray(model.predict([texts[row] for row in test]))


def _turn_ridge(calls: Calls, training: list[int], test: list[int]) -> Floats:
    """The mean of a call's turn ratings, as predicted from TF-IDF and the sentence vectors."""
    turns = [
        (row, utterance.text, vector, np.mean(ratings))
        for row, rated in enumerate(calls.rated)
        for utterance, vector, ratings in zip(
            rated.dialogue.utterances, calls.vectors[row], rated.turn_ratings, strict=True
        )
        if ratings
    ]
    rows, texts, vectors, ratings = map(np.array, zip(*turns, strict=True))
    known = np.isin(rows, training)
    tfidf = TfidfVectorizer(ngram_range=(1, 2), min_df=3, sublinear_tf=True).fit(texts[known])
    inputs = hstack([tfidf.transform(texts), csr_array(vectors.astype(float))], format="csr")
    predicted = Ridge(alpha=8, tol=0.01).fit(inputs[known], ratings[known]).predict(inputs)
    return np.array([predicted[rows == row].mean() for row in test])


def _one_rater(rated: list[RatedDialogue]) -> list[float]:
    """One rating of each dialogue, against the mean of its others."""
    rng = np.random.default_rng(0)
    panels = [one.overall_ratings for one in rated if len(one.overall_ratings) > 1]
    draws = []
    for _ in range(RATER_DRAWS):
        shuffled = [rng.permutation(panel) for panel in panels]
        rest, one = np.array([(panel[1:].mean(), panel[0]) for panel in shuffled]).T
        draws.append(_precisions(rest, -one))
    return [float(figure) for figure in np.mean(draws, axis=0)]


def _precisions(scores: Floats, risks: Floats) -> list[float]:
    def lowest(values: Floats, share: float) -> Floats:
        return cutoff_at(values, np.ones(len(values)), share).below(values)

    bad, good = lowest(scores, BAD_SHARE), lowest(-scores, BAD_SHARE)
    return [
        float(np.average(bad, weights=lowest(-risks, BAD_SHARE))),
        float(np.average(bad, weights=lowest(-risks, 0.05))),
        float(np.average(good, weights=lowest(risks, BAD_SHARE))),
    ]
