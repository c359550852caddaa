"""TAABLM's accuracy on BANKING77 (Casanueva et al. 2020), with its ablations and two baselines."""

import csv
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.pipeline import make_pipeline, make_union
from sklearn.preprocessing import FunctionTransformer
from sklearn.svm import LinearSVC

from benchmarks.support.stopwatch import timed
from benchmarks.support.table import print_table
from ml.tagging.corpus import Corpus
from ml.tagging.taablm.model import PAPER_PARTS, TAABLM

FEW = 1000
DRAWS = 3
CALL_SENTENCES = 50
COLUMNS = ("accuracy", "accuracy_1000", "training_seconds")


def run(data: Path) -> dict[str, Any]:
    (train, intents), (test, truth) = _read(data, "train"), _read(data, "test")
    _, encoding = timed(lambda: (train.vectors, test.vectors))
    draws = [np.random.default_rng(seed).permutation(len(train))[:FEW] for seed in range(DRAWS)]
    ablations = {
        "_paper_form": ("the paper's form: aspects and TF-IDF", partial(TAABLM, PAPER_PARTS)),
        "_aspects_only": ("aspects only", partial(TAABLM, ["aspects"])),
        "_tfidf_only": ("TF-IDF only", partial(TAABLM, ["tfidf"])),
    }
    methods: dict[str, tuple[str, Callable[[], Any]]] = {
        "": ("TAABLM", TAABLM),
        "_without_neighbours": ("without neighbours", partial(TAABLM, (*PAPER_PARTS, "sentence"))),
        **ablations,
        "_baseline": ("baseline: TF-IDF, linear SVM", partial(_baseline, vectors=False)),
        "_baseline_with_vectors": ("baseline with vectors", partial(_baseline, vectors=True)),
    }
    figures: dict[str, Any] = {"encoding_seconds": encoding}
    for key, (_, make) in methods.items():
        model, figures[f"training_seconds{key}"] = timed(partial(make().fit, train, intents))
        figures[f"accuracy{key}"] = float(model.score(test, truth))
        if key not in ablations:
            scores = [make().fit(train[draw], intents[draw]).score(test, truth) for draw in draws]
            figures[f"accuracy_1000{key}"] = float(np.mean(scores))
        if not key:
            figures["call_milliseconds"] = 1000 * _call_seconds(model, test)
    print_table(
        ["Model", "All examples", f"{FEW:,} (mean of {DRAWS})", "Training, s"],
        (
            [title, *(figures.get(column + key) for column in COLUMNS)]
            for key, (title, _) in methods.items()
        ),
    )
    print(f"Encoding {len(train) + len(test):,} sentences took {encoding:.0f} s.")
    print(f"{CALL_SENTENCES} sentences with stored vectors: {figures['call_milliseconds']:.1f} ms.")
    return figures


def _read(data: Path, split: str) -> tuple[Corpus, NDArray[np.str_]]:
    with (data / "banking77" / f"{split}.csv").open(encoding="utf-8", newline="") as file:
        rows = list(csv.DictReader(file))
    return Corpus([row["text"] for row in rows]), np.array([row["category"] for row in rows])


def _baseline(*, vectors: bool) -> Any:
    def texts(vectoriser: TfidfVectorizer) -> Any:
        return make_pipeline(FunctionTransformer(lambda corpus: corpus.texts), vectoriser)

    parts = [
        texts(TfidfVectorizer(ngram_range=(1, 2), sublinear_tf=True)),
        texts(TfidfVectorizer(analyzer="char_wb", ngram_range=(2, 5), sublinear_tf=True)),
    ]
    if vectors:
        parts.append(FunctionTransformer(lambda corpus: 2 * corpus.vectors.astype(float)))
    return make_pipeline(make_union(*parts), LinearSVC(C=0.5, tol=0.01, random_state=0))


def _call_seconds(model: TAABLM, corpus: Corpus) -> float:
    """The median for a new corpus, so that reading the words is counted."""
    starts = range(0, len(corpus), CALL_SENTENCES)
    calls = [corpus[start : start + CALL_SENTENCES] for start in starts]
    fresh = [Corpus(call.texts, vectors=call.vectors) for call in calls]
    return float(np.median([timed(partial(model.predict, call))[1] for call in fresh]))
