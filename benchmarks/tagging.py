"""Each tag's five detectors on MultiWOZ, and the product's own choice among them."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.base import clone
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import f1_score, precision_score, recall_score
from sklearn.tree import DecisionTreeClassifier

from benchmarks.support.multiwoz import REGEXES, read_multiwoz, tag_table, tags_in
from benchmarks.support.stopwatch import timed
from benchmarks.support.table import print_table
from ml.patterns.tags import Tag
from ml.rubric.form import Rubric
from ml.tagging.callai import SentenceModels
from ml.tagging.corpus import Corpus
from ml.tagging.evaluation import pattern_matches
from ml.tagging.examples import Example
from ml.tagging.hybrid import Detector
from ml.tagging.j48s.tree import J48S
from ml.tagging.training.sentence_models import train_sentence_models

Table = NDArray[np.bool_]


def run(data: Path) -> dict[str, Any]:
    train, test = read_multiwoz(data, "val"), read_multiwoz(data, "test")
    keys = tags_in(train)
    rubric = _rubric(keys)
    models, seconds = timed(partial(train_sentence_models, rubric, train))
    fired = _detectors(models, rubric, test)
    defaults = [models.detector(tag).value for tag in rubric.tags]
    fired["default"] = np.column_stack([fired[name][:, i] for i, name in enumerate(defaults)])
    fired |= _baselines(train, test, keys)

    truth = tag_table(test, keys)
    f1 = {name: f1_score(truth, table, average=None) for name, table in fired.items()}
    print_table(["Tag", "Chosen", *f1], zip(keys, defaults, *f1.values(), strict=True))
    print_table(
        ["Method", "Macro-F1", "Precision", "Recall", "True-negative rate"],
        ([name, f1[name].mean(), *_rates(truth, table)] for name, table in fired.items()),
    )
    tree_seconds = _slowest_tree(train + test, keys)
    print(f"Training and comparing all detectors on {len(train):,} turns took {seconds:.0f} s.")
    print(f"The slowest tag's J48S took {tree_seconds:.1f} s on 10,000 turns.")
    return {
        "macro_f1": float(f1["default"].mean()),
        "methods": {name: float(scores.mean()) for name, scores in f1.items()},
        "training_seconds": seconds,
        "j48s_seconds_per_tag": tree_seconds,
    }


def _rubric(keys: Sequence[str]) -> Rubric:
    criteria = [{"key": f"has_{key}", "title": key, "rule": key} for key in keys]
    tags = [Tag(key=k, title=k, regexes=(REGEXES[k],) if k in REGEXES else ()) for k in keys]
    return Rubric.model_validate(
        {"key": "multiwoz", "title": "MultiWOZ", "children": criteria, "tags": tags}
    )


def _detectors(models: SentenceModels, rubric: Rubric, test: Sequence[Example]) -> dict[str, Table]:
    matched, _ = pattern_matches(rubric, test)
    predictions = models.predict(test)

    def fired(key: str, detector: Detector) -> Table:
        if detector == Detector.PATTERN or key not in models.report.tags:
            return matched[key]
        learned = predictions.firing(key, detector)[1] > 0
        return learned | matched[key] if detector.uses_patterns else learned

    return {
        detector.value: np.column_stack([fired(tag.key, detector) for tag in rubric.tags])
        for detector in Detector
    }


def _baselines(
    train: Sequence[Example], test: Sequence[Example], keys: Sequence[str]
) -> dict[str, Table]:
    tables = {}
    for name, longest, model in (
        ("cart", 1, DecisionTreeClassifier(min_samples_leaf=5, random_state=0)),
        ("plain_logistic", 3, LogisticRegression(class_weight="balanced", max_iter=500)),
    ):
        counter = CountVectorizer(binary=True, ngram_range=(1, longest), min_df=2, dtype=float)
        known = counter.fit_transform([example.text for example in train])
        unseen = counter.transform([example.text for example in test])
        columns = tag_table(train, keys).T
        tables[name] = np.column_stack(
            [clone(model).fit(known, y).predict(unseen) for y in columns]
        )
    return tables


def _rates(truth: Table, fired: Table) -> list[float]:
    return [
        precision_score(truth, fired, average="macro", zero_division=0),
        recall_score(truth, fired, average="macro"),
        recall_score(~truth, ~fired, average="macro"),
    ]


def _slowest_tree(examples: Sequence[Example], keys: Sequence[str]) -> float:
    """Timed only. The first tag also pays for mining the patterns that all of them share."""
    examples = examples[:10_000]
    corpus, calls = Corpus([e.text for e in examples]), [e.call for e in examples]
    columns = tag_table(examples, keys).T
    return max(timed(partial(J48S().fit, corpus, y, groups=calls))[1] for y in columns)
