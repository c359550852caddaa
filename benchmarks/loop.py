"""Does reviewing make the queue better? USS (Sun et al., SIGIR 2021) as 20 days of arrivals.

Each seed shuffles all the dialogues into a fresh installation with no model. Every day a simulated
reviewer is dealt an hour's list and gives the recorded ratings; every fifth evening the models are
trained. Bad is the bottom 20% of all the dialogues by mean overall rating, with ties shared. Lift
is the bad calls per review, random draws included, over the 0.2 that random picks would find.
"""

import os
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks.support.coverage import Centre, interval_coverage
from benchmarks.support.installation import in_fresh_installation
from benchmarks.support.satisfaction import Vectors, encode, human_score
from benchmarks.support.table import print_table
from benchmarks.support.uss import RatedDialogue, read_uss
from ml.sampling.estimates import BAD_SHARE, cutoff_at

SEEDS = 4
DAYS = 20
TRAIN_EVERY = 5
MINUTES = 60


def run(data: Path) -> dict[str, Any]:
    began = time.perf_counter()
    rated = [one for own in read_uss(data).values() for one in own]
    figures = measure(rated, encode(rated), SEEDS)
    coverage = interval_coverage(Centre())
    print_table(("Simulated months", ""), coverage.items())
    return figures | coverage | {"seconds": time.perf_counter() - began}


def measure(rated: list[RatedDialogue], vectors: list[Vectors], seeds: int) -> dict[str, Any]:
    def replay(seed: int) -> Any:
        task = "benchmarks.support.replay:replay"
        return in_fresh_installation(task, rated, vectors, seed, DAYS, TRAIN_EVERY, MINUTES)

    with ThreadPoolExecutor(os.cpu_count()) as pool:
        replays = list(pool.map(replay, range(seeds)))
    scores = np.array([human_score(one) for one in rated])
    bad = cutoff_at(scores, np.ones(len(scores)), BAD_SHARE).below(scores)
    starts = range(0, DAYS, TRAIN_EVERY)
    lifts = np.array(
        [
            [
                bad[np.concatenate(heard[day : day + TRAIN_EVERY])].mean() / BAD_SHARE
                for day in starts
            ]
            for heard, _ in replays
        ]
    )
    rows = [
        [seed, *lifts[seed], sum(map(len, heard)), ", ".join(promoted)]
        for seed, (heard, promoted) in enumerate(replays)
    ]
    periods = [f"Days {day + 1}-{day + TRAIN_EVERY}" for day in starts]
    print_table(["Seed", *periods, "Reviews", "Promoted"], [*rows, ["Mean", *lifts.mean(axis=0)]])
    return {
        "lift": float(lifts[:, -1].mean()),
        "lift_by_seed": lifts[:, -1].tolist(),
        "lift_before_training": float(lifts[:, 0].mean()),
    }


def run_quick() -> dict[str, float]:
    """Only the coverage of the intervals, in a small centre."""
    centre = Centre(agents=6, calls_a_day=30, lists_a_day=1, minutes=40, open_days=3)
    coverage = interval_coverage(centre, months=80)
    print_table(("Simulated months", ""), coverage.items())
    return coverage
