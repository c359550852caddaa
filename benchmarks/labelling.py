"""How many labels the workbench's order needs to match 2,000 random ones, simulated on MultiWOZ.

After each round TAABLM is trained on the labels so far, and its doubts order the next round.
"""

from pathlib import Path
from typing import Any

import numpy as np
from sklearn.metrics import f1_score

from benchmarks.support.multiwoz import read_multiwoz, tag_table, tags_in
from benchmarks.support.stopwatch import timed
from benchmarks.support.table import print_table
from ml.tagging.labels import corpus_of
from ml.tagging.selection import next_to_label
from ml.tagging.taablm.model import TAABLM
from ml.text.encoder import encoder_for

RANDOM_LABELS = 2000
ROUNDS = (100, 200, 300, 400, 500, 650, 800, 1000, 1250, 1500, 2000)
RUNS = 3
LARGE_POOL = 50_000


class Simulation:
    def __init__(self, data: Path) -> None:
        pool, test = (read_multiwoz(data, split, context=False) for split in ("val", "test"))
        self.pool, self.test = (corpus_of(part, "en", encoder_for("en")) for part in (pool, test))
        self.labels, self.truth = (tag_table(part, tags_in(pool)) for part in (pool, test))
        self.calls = np.array([example.call for example in pool])

    def train(self, rows: list[int]) -> TAABLM:
        return TAABLM().fit(self.pool[rows], self.labels[rows], groups=self.calls[rows])

    def macro_f1(self, model: TAABLM) -> float:
        return float(f1_score(self.truth, model.predict(self.test), average="macro"))

    def at_random(self, count: int) -> float:
        orders = [np.random.default_rng(run).permutation(len(self.pool)) for run in range(RUNS)]
        return float(np.mean([self.macro_f1(self.train(list(order[:count]))) for order in orders]))

    def in_order(self, until: float) -> dict[int, float]:
        """Mean macro-F1 by the number of labels, as far as the first round that reaches `until`."""
        labelled: list[list[int]] = [[] for _ in range(RUNS)]
        models: dict[int, TAABLM] = {}
        curve = {}
        for count in ROUNDS:
            for run, rows in enumerate(labelled):
                doubts = models[run].predict_proba(self.pool) if run in models else None
                rows += next_to_label(self.pool.vectors, doubts, rows, count - len(rows), seed=run)
                models[run] = self.train(rows)
            curve[count] = float(np.mean([self.macro_f1(model) for model in models.values()]))
            if curve[count] >= until:
                break
        return curve


def run(data: Path) -> dict[str, Any]:
    simulation = Simulation(data)
    goal = simulation.at_random(RANDOM_LABELS)
    curve, seconds = timed(lambda: simulation.in_order(until=goal))
    last = max(curve)
    needed = last if curve[last] >= goal else None
    random = {last: simulation.at_random(last), RANDOM_LABELS: goal}
    print_table(
        ["Labels", f"The workbench's order: macro-F1, mean of {RUNS}", "Random order"],
        ([count, curve.get(count), random.get(count)] for count in sorted({*curve, *random})),
    )
    choosing = _choosing_seconds(simulation)
    print(f"Labels needed to match {RANDOM_LABELS:,} random ones: {needed or 'not reached'}.")
    print(f"Training and choosing took {seconds:.0f} s in all.")
    print(f"Choosing 100 of {LARGE_POOL:,} sentences, 2,000 labelled, took {choosing:.2f} s.")
    return {
        "labels_needed": needed,
        "share_of_random": needed and needed / RANDOM_LABELS,
        "macro_f1_random": goal,
        "macro_f1_by_labels": curve,
        "choosing_seconds": choosing,
    }


def _choosing_seconds(simulation: Simulation) -> float:
    """On the pool repeated, which is as full of duplicates as scripted calls are."""
    rng = np.random.default_rng(0)
    vectors = simulation.pool.vectors[rng.integers(len(simulation.pool), size=LARGE_POOL)]
    probabilities = rng.random((LARGE_POOL, simulation.labels.shape[1]))
    return timed(lambda: next_to_label(vectors, probabilities, np.arange(2000), 100))[1]
