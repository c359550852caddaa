"""Early warning: the learner against its peers, STAR, BETOLD, real recogniser logs, and speed.

The peers' rows are skipped without `pip install '.[peers]'`, in an environment of its own.
CALLQA_BENCHMARK_DIALOGUES times fewer generated dialogues than 70,000.

Settings are chosen on the design half: the first dialogue of each data set, the third, and so on.
`other_half` figures take the same five-fold predictions, for the remaining dialogues alone.
"""

import os
import time
import warnings
from collections.abc import Sequence
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np
from sklearn import datasets
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import StratifiedKFold, cross_val_predict
from sklearn.pipeline import make_pipeline
from threadpoolctl import threadpool_limits

from benchmarks.support.annoyance import annoyance
from benchmarks.support.betold import calls_going_on
from benchmarks.support.installation import in_fresh_installation
from benchmarks.support.intervals import interval
from benchmarks.support.stopwatch import timed
from benchmarks.support.table import print_table
from ml.escalation.features import Features
from ml.escalation.simulation import simulated_logs
from ml.escalation.slipper import SlipperClassifier
from ml.escalation.training import examples_of, rules_after, train_warning
from ml.escalation.turns import Scheme, Turn
from ml.rubric.file import read_rubric
from ml.rubric.form import Rubric

FOLDS = StratifiedKFold(5, shuffle=True, random_state=0)
# Fewer, since one peer takes a quarter of a minute for a fit.
PEERS_FOLDS = StratifiedKFold(3, shuffle=True, random_state=0)
STARTER_RUBRIC = Path(__file__).parents[1] / "fixtures" / "rubrics" / "support.yaml"
DIALOGUES = int(os.environ.get("CALLQA_BENCHMARK_DIALOGUES", 70_000))


def run(data: Path) -> dict[str, Any]:
    rubric = read_rubric(STARTER_RUBRIC.read_text(encoding="utf-8"))
    with threadpool_limits(1):
        figures = learner()
        if (data / "star" / "dialogues.jsonl").exists():
            figures |= star(data, rubric)
        for path in sorted((data / "betold").glob("*.json"))[:1]:
            figures |= betold(path, rubric)
        if (calls := data / "dstc2" / "calls.jsonl").exists():
            figures |= shown(in_fresh_installation("benchmarks.support.live:dstc2", calls))
        figures |= shown(training_time(rubric))
        return figures | shown(in_fresh_installation("benchmarks.support.live:latency"))


def shown(figures: dict[str, Any]) -> dict[str, Any]:
    print_table(list(figures), [list(figures.values())])
    return figures


def learner() -> dict[str, Any]:
    """Each with its defaults. The peers take two classes, so each set is made a two-class one."""
    digits, digit = datasets.load_digits(return_X_y=True)
    alike = np.isin(digit, (3, 8))
    sets = {
        "iris, versicolor": datasets.load_iris(return_X_y=True),
        "wine, second cultivar": datasets.load_wine(return_X_y=True),
        "breast cancer": datasets.load_breast_cancer(return_X_y=True),
        "digits, 3 or 8": (digits[alike], digit[alike] == 8),
    }
    learners = {"ours": SlipperClassifier} | _peers()
    results = np.array(
        [
            [_cross_validated(make, X, (y == 1).astype(int)) for make in learners.values()]
            for X, y in sets.values()
        ]
    )
    accuracy, seconds = results[:, :, 0], results[:, :, 1]
    print_table(
        ["set", *(f"{name}, {what}" for what in ("accuracy", "CPU s") for name in learners)],
        [[name, *accuracy[at], *seconds[at]] for at, name in enumerate(sets)],
    )
    means, totals = accuracy.mean(axis=0).tolist(), seconds.sum(axis=0).tolist()
    figures = {f"accuracy_{name}": mean for name, mean in zip(learners, means, strict=True)}
    if "imodels" in learners:
        figures["speedup_over_imodels"] = totals[1] / totals[0]
    return shown(figures)


def _peers() -> dict[str, Any]:
    peers: dict[str, Any] = {}
    if find_spec("imodels"):
        from imodels import SlipperClassifier as TheirSlipper

        peers["imodels"] = TheirSlipper
    if find_spec("wittgenstein"):
        from wittgenstein import RIPPER

        peers["ripper"] = lambda: RIPPER(random_state=0)
    if len(peers) < 2:
        print("Peers that are not installed are skipped. They come with the `peers` extra.")
    return peers


def _cross_validated(make: Any, X: Any, y: Any) -> tuple[float, float]:
    right, seconds = 0, 0.0
    for train, test in PEERS_FOLDS.split(X, y):
        np.random.seed(0)  # imodels draws from the global generator.
        with warnings.catch_warnings(action="ignore"):
            model, start = make(), time.process_time()
            model.fit(X[train], y[train])
            seconds += time.process_time() - start
            right += int((np.asarray(model.predict(X[test])) == y[test]).sum())
    return right / len(y), seconds


def star(data: Path, rubric: Rubric) -> dict[str, Any]:
    """Every chat counts at every turn, as for the baseline: a shorter one is read whole."""
    dialogues, annoyed = annoyance(data)
    figures: dict[str, Any] = {}
    for turn in (1, 3, 5):
        texts = [" ".join(each.text for each in turns[:turn]) for turns in dialogues]
        figures |= shown(_compared(dialogues, annoyed, texts, range(len(texts)), turn, rubric))
    return figures


def betold(path: Path, rubric: Rubric) -> dict[str, Any]:
    """Late hang-ups and transfers, among the calls that go on after the turn."""
    figures: dict[str, Any] = {}
    for turn in (5, 8):
        dialogues, failed, intents, positions = zip(*calls_going_on(path, turn), strict=True)
        found = _compared(dialogues, failed, intents, positions, turn, rubric)
        figures |= shown({f"betold_{key}": figure for key, figure in found.items()})
    return figures


def _compared(
    dialogues: Sequence[Sequence[Turn]],
    labels: Sequence[bool],
    texts: Sequence[str],
    positions: Sequence[int],
    turn: int,
    rubric: Rubric,
) -> dict[str, Any]:
    """The AUC after this turn, beside that of logistic regression on the TF-IDF of `texts`."""
    failed, features = np.array(labels), Features(rubric.tags, rubric.terms)
    examples, ours = examples_of(dialogues, labels, features), np.zeros(len(failed))
    for train, test in FOLDS.split(failed, failed):
        rules = rules_after(turn, [examples[at] for at in train], features)
        ours[test] = [rules.probability(features.of(dialogues[at][:turn])) for at in test]
    baseline = make_pipeline(
        TfidfVectorizer(ngram_range=(1, 2), min_df=2, sublinear_tf=True),
        LogisticRegression(class_weight="balanced"),
    )
    theirs = cross_val_predict(baseline, list(texts), failed, cv=FOLDS, method="decision_function")

    def lead(rows: Any) -> float:
        return float(
            roc_auc_score(failed[rows], ours[rows]) - roc_auc_score(failed[rows], theirs[rows])
        )

    other = np.flatnonzero(np.array(positions) % 2)
    return {
        f"auc_at_{turn}": float(roc_auc_score(failed, ours)),
        f"logistic_auc_at_{turn}": float(roc_auc_score(failed, theirs)),
        f"lead_interval_at_{turn}": interval(lead, len(failed)),
        f"other_half_auc_at_{turn}": float(roc_auc_score(failed[other], ours[other])),
        f"other_half_lead_at_{turn}": lead(other),
        f"other_half_interval_at_{turn}": interval(lambda rows: lead(other[rows]), len(other)),
    }


def training_time(rubric: Rubric) -> dict[str, Any]:
    logs = list(simulated_logs(DIALOGUES))
    dialogues, failed = [log.turns for log in logs], [Scheme.L1.escalates(g.outcome) for g in logs]
    start = time.process_time()
    model, seconds = timed(lambda: train_warning(dialogues, failed, rubric.tags, rubric.terms))
    assert model
    return {
        "dialogues": DIALOGUES,
        "models": len(model.by_turn),
        "train_seconds": seconds,
        "train_cpu_seconds": time.process_time() - start,
    }
