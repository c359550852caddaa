"""Task B on USS (Sun et al. 2021): telling the user turns that raters put below normal, 3 of 5."""

from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.pipeline import make_pipeline, make_union
from sklearn.preprocessing import FunctionTransformer

from benchmarks.support.stopwatch import timed
from benchmarks.support.table import print_table
from benchmarks.support.uss import RatedDialogue, read_uss
from ml.tagging.corpus import Corpus
from ml.tagging.detection import turns_before
from ml.tagging.taablm.model import TAABLM
from ml.tagging.thresholds import folds_by_group

NORMAL = 3
FOLDS = 3
TITLES = {
    "auc": "TAABLM",
    "auc_baseline": "TF-IDF logistic",
    "auc_baseline_with_context": "The same, with the turn before",
    "training_seconds": "Training, s",
}


def run(data: Path) -> dict[str, Any]:
    sets = {name: _cross_validate(dialogues) for name, dialogues in read_uss(data).items()}
    mean = {key: float(np.mean([figures[key] for figures in sets.values()])) for key in TITLES}
    rows = ([name, *figures.values()] for name, figures in (sets | {"Mean": mean}).items())
    print_table([f"AUC, {FOLDS} folds by dialogue", *TITLES.values()], rows)
    return {**mean, "sets": sets}


def _cross_validate(dialogues: list[RatedDialogue]) -> dict[str, float]:
    corpus, poor, calls = _turns(dialogues)
    # Encoded now, so that the training time does not include it.
    _ = corpus.vectors, corpus.context and corpus.context.vectors
    fold_of = folds_by_group(calls, len(corpus), FOLDS)
    results = []
    for fold in range(FOLDS):
        train, test = fold_of != fold, fold_of == fold
        fit = partial(TAABLM(context=True).fit, corpus[train], poor[train, None])
        model, seconds = timed(partial(fit, groups=calls[train]))
        baselines = [
            _baseline(context).fit(corpus[train], poor[train]) for context in (False, True)
        ]
        scores = [m.predict_proba(corpus[test])[:, -1] for m in (model, *baselines)]
        results.append([*(roc_auc_score(poor[test], score) for score in scores), seconds])
    return dict(zip(TITLES, np.mean(results, axis=0).tolist(), strict=True))


def _turns(dialogues: list[RatedDialogue]) -> tuple[Corpus, NDArray[np.bool_], NDArray[np.intp]]:
    texts, befores, poor, calls = [], [], [], []
    for call, rated in enumerate(dialogues):
        said = [utterance.text for utterance in rated.dialogue.utterances]
        turns = zip(said, turns_before(rated.dialogue), rated.turn_ratings, strict=True)
        for text, before, ratings in turns:
            if ratings:
                texts.append(text)
                befores.append("" if before is None else said[before])
                poor.append(np.mean(ratings) < NORMAL)
                calls.append(call)
    return Corpus(texts, context=Corpus(befores)), np.array(poor), np.array(calls)


def _baseline(context: bool) -> Any:
    readers = [lambda corpus: corpus.texts, lambda corpus: corpus.context.texts][: 1 + context]
    parts = [
        make_pipeline(FunctionTransformer(read), TfidfVectorizer(ngram_range=(1, 2), min_df=2))
        for read in readers
    ]
    return make_pipeline(make_union(*parts), LogisticRegression(max_iter=500))
