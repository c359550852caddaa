"""Finding the worst and the best dialogues of USS (Sun et al., SIGIR 2021).

Every row is measured on the tested part of the read sample; see `support/uss_sample.py`. Bad is
the bottom 20% of each file's tested dialogues by mean overall rating. Ties, in ratings or in risk,
count as their average over all random tie-breaks.

Day one has no trained model. For the other rows, sentence models learn from the turn ratings of the
unread dialogues. The ranker learns from the overall ratings of all but the tested fold, of five. As
in an installation, it sees each unread dialogue through a stand-in that learned from the other
half. The baselines learn from every rating but the tested fold's.
"""

import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array, hstack
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import Ridge
from threadpoolctl import threadpool_limits

from benchmarks.support.intervals import interval
from benchmarks.support.satisfaction import RUBRIC, human_score, sentence_labels
from benchmarks.support.table import print_table
from benchmarks.support.uss_sample import RatedCall, uss_calls
from ml.assess import NO_MODELS, Models, assess
from ml.assessment import Assessment
from ml.ranking.labels import Example
from ml.ranking.risk import rank
from ml.ranking.training import train_ranker
from ml.reader.reading import BAD_CALL
from ml.sampling.estimates import BAD_SHARE, Review, cutoff_at
from ml.tagging.training.sentence_models import train_sentence_models

FOLDS = 5
DAY_ONE, TRAINED = "day one", "trained"
PARTS = ("question score", "TAABLM score", "P(bad)")
BASELINES = ("turn ratings, averaged", "TF-IDF ridge")
FIGURES = ("precision_at_20", "precision_at_5", "best_precision_at_20")

Floats = NDArray[np.float64]
Rows = NDArray[np.intp]


def run(data: Path) -> dict[str, Any]:
    began = time.perf_counter()
    sets = uss_calls(data, with_unread=True)
    with threadpool_limits(1):
        found = [_risks(calls) for calls in sets.values()]
    tested = [(name, call) for name, calls in sets.items() for call in calls if call.is_tested]
    files = np.array([name for name, _ in tested])
    scores = np.array([human_score(call.rated) for _, call in tested])
    risks = {method: np.concatenate([own[method] for own in found]) for method in found[0]}
    return _report(files, scores, risks) | {"seconds": time.perf_counter() - began}


def _report(files: NDArray[np.str_], scores: Floats, risks: dict[str, Floats]) -> dict[str, Any]:
    def figures(method: str, rows: Rows) -> list[float]:
        """The mean over the files."""
        parts = [rows[files[rows] == name] for name in np.unique(files[rows])]
        each = [_precisions(scores[own], risks[method][own]) for own in parts]
        return [float(figure) for figure in np.mean(each, axis=0)]

    def interval_of(method: str, less: str | None = None) -> list[float]:
        return interval(
            lambda rows: figures(method, rows)[0] - (figures(less, rows)[0] if less else 0),
            len(scores),
        )

    means = {method: figures(method, np.arange(len(scores))) for method in risks}
    intervals = {method: interval_of(method) for method in risks}
    print_table(
        (f"{len(scores)} dialogues", "Worst 20%", "Its 95% interval", "Worst 5%", "Best 20%"),
        [(method, first, intervals[method], *rest) for method, (first, *rest) in means.items()],
    )
    strongest = max(BASELINES, key=lambda method: means[method][0])
    return dict(zip(FIGURES, means[TRAINED], strict=True)) | {
        "interval": intervals[TRAINED],
        "day_one_precision_at_20": means[DAY_ONE][0],
        "day_one_interval": intervals[DAY_ONE],
        "lead_over_day_one_interval": interval_of(TRAINED, less=DAY_ONE),
        "lead_over_baseline_interval": interval_of(TRAINED, less=strongest),
        "blend_minus_best_part": means[TRAINED][0] - max(means[part][0] for part in PARTS),
        "dialogues": len(scores),
        "methods": {m: dict(zip(FIGURES, own, strict=True)) for m, own in means.items()},
        "sets": {
            str(name): dict(zip(FIGURES, figures(TRAINED, rows), strict=True))
            for name in np.unique(files)
            for rows in [np.flatnonzero(files == name)]
        },
    }


def _risks(calls: list[RatedCall]) -> dict[str, Floats]:
    """Each method's risk for each tested call. Where a method has none, its average stands in."""
    tested = np.flatnonzero([call.is_tested for call in calls])
    examples, words, turns = _examples(calls), _words(calls), _Turns(calls)
    scores = np.array([human_score(call.rated) for call in calls])
    found: list[dict[str, float | None]] = []
    for fold in np.array_split(tested, FOLDS):
        rest = np.setdiff1d(np.arange(len(calls)), fold)
        ranker = train_ranker([examples[row] for row in rest], [], RUBRIC)
        by_words = Ridge().fit(words[rest], scores[rest]).predict(words)
        by_turns = turns.predicted(rest)
        for row in fold:
            call, findings = calls[row], examples[row].findings
            risk = rank(call.rated.dialogue, RUBRIC, findings, ranker)
            risks: dict[str, float | None] = {
                DAY_ONE: _assessed(call, NO_MODELS).risk.value,
                "day one, without the reader": assess(call.rated.dialogue, RUBRIC).risk.value,
                "the reader's misconduct alone": call.reading and call.reading.highest(BAD_CALL),
                TRAINED: risk.value,
                "P(bad)": risk.p_bad,
                "TAABLM score": findings.taablm_score and -findings.taablm_score,
                "question score": findings.question_score and -findings.question_score,
                "turn ratings, averaged": -by_turns[row],
                "TF-IDF ridge": -by_words[row],
                "random": 0,
            }
            found.append(risks)
    columns = {m: np.array([own[m] for own in found], np.float64) for m in found[0]}
    return {
        method: np.nan_to_num(
            values, nan=0 if np.isnan(values).all() else float(np.nanmean(values))
        )
        for method, values in columns.items()
    }


def _assessed(call: RatedCall, models: Models) -> Assessment:
    dialogue = call.rated.dialogue
    return assess(dialogue, RUBRIC, models, call.vectors, explain=False, reading=call.reading)


def _examples(calls: Sequence[RatedCall]) -> list[Example]:
    """Every call, as assessed by sentence models that did not learn from it."""

    def learned_from(rows: Sequence[int]) -> Models:
        labels = (sentence_labels(str(r), calls[r].rated, calls[r].vectors) for r in rows)
        return Models(train_sentence_models(RUBRIC, [each for own in labels for each in own]))

    unread = [row for row, call in enumerate(calls) if call.reading is None]
    in_use = learned_from(unread)
    stand_ins = [learned_from([row for row in unread if row % 2 != half]) for half in range(2)]
    return [
        Example(
            row,
            call.rated.dialogue,
            _assessed(call, in_use if call.reading else stand_ins[row % 2]).findings,
            Review(human_score(call.rated), weight=1, random=True),
        )
        for row, call in enumerate(calls)
    ]


def _words(calls: Sequence[RatedCall]) -> Any:
    texts = [" ".join(u.text for u in call.rated.dialogue.utterances) for call in calls]
    return TfidfVectorizer(ngram_range=(1, 2), sublinear_tf=True).fit_transform(texts)


class _Turns:
    """Ridge regression on each rated turn's TF-IDF and sentence vector."""

    def __init__(self, calls: Sequence[RatedCall]) -> None:
        turns = [
            (row, utterance.text, vector, np.mean(ratings))
            for row, call in enumerate(calls)
            for utterance, vector, ratings in zip(
                call.rated.dialogue.utterances, call.vectors, call.rated.turn_ratings, strict=True
            )
            if ratings
        ]
        self._rows, texts, vectors, self._ratings = map(np.array, zip(*turns, strict=True))
        tfidf = TfidfVectorizer(ngram_range=(1, 2), min_df=3, sublinear_tf=True)
        dense = csr_array(vectors.astype(float))
        self._inputs = hstack([tfidf.fit_transform(texts), dense], format="csr")

    def predicted(self, training: Rows) -> Floats:
        """For each call, the mean of its turns' predicted ratings."""
        known = np.isin(self._rows, training)
        model = Ridge(alpha=8, tol=0.01).fit(self._inputs[known], self._ratings[known])
        totals = np.bincount(self._rows, model.predict(self._inputs))
        return totals / np.maximum(np.bincount(self._rows), 1)


def _precisions(scores: Floats, risks: Floats) -> list[float]:
    def lowest(values: Floats, share: float) -> Floats:
        return cutoff_at(values, np.ones(len(values)), share).below(values)

    bad, good = lowest(scores, BAD_SHARE), lowest(-scores, BAD_SHARE)
    return [
        float(np.average(bad, weights=lowest(-risks, BAD_SHARE))),
        float(np.average(bad, weights=lowest(-risks, 0.05))),
        float(np.average(good, weights=lowest(risks, BAD_SHARE))),
    ]
