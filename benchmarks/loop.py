"""Does reviewing make the queue better? USS (Sun et al., SIGIR 2021) as 20 days of arrivals.

Each seed shuffles the read sample (see `support/uss_sample.py`) into a fresh installation with no
trained model. Every day one reviewer hears about a sixth of the day's number of calls, and answers
as one of each dialogue's raters did. Every fifth evening the models are trained. The same days are
also replayed with no training.

Bad is the bottom 20% of each file's tested dialogues by the mean of all raters, with ties shared.
Lift is the bad calls per review of a tested dialogue, random draws included, over the 0.2 that
random picks would find. CALLQA_BENCHMARK_SEEDS sets the number of seeds.
"""

import os
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from benchmarks.support.coverage import Centre, coverage_of_centres, interval_coverage
from benchmarks.support.installation import in_fresh_installation
from benchmarks.support.intervals import interval
from benchmarks.support.satisfaction import human_score
from benchmarks.support.table import print_table
from benchmarks.support.uss_sample import RatedCall, uss_calls
from ml.sampling.estimates import BAD_SHARE, cutoff_at

SEEDS = int(os.environ.get("CALLQA_BENCHMARK_SEEDS", "6"))
DAYS = 20
TRAIN_EVERY = 5
REVIEWED_SHARE = 0.17

Floats = NDArray[np.float64]


def run(data: Path) -> dict[str, Any]:
    began = time.perf_counter()
    figures = measure(list(uss_calls(data, with_unread=False).values()))
    coverage = coverage_of_centres()
    print_table(("Simulated months", ""), coverage.items())
    return figures | coverage | {"seconds": time.perf_counter() - began}


def measure(files: list[list[RatedCall]]) -> dict[str, Any]:
    calls = [call for own in files for call in own]
    bad = np.concatenate([_badness(own) for own in files])
    tested = np.flatnonzero(~np.isnan(bad))
    reviews = max(1, round(REVIEWED_SHARE * len(calls) / DAYS))

    def replay(seed: int, train_every: int) -> Any:
        task = "benchmarks.support.replay:replay"
        return in_fresh_installation(task, calls, seed, DAYS, train_every, reviews)

    with ThreadPoolExecutor(os.cpu_count()) as pool:
        trained, untrained = (
            list(pool.map(replay, range(SEEDS), [every] * SEEDS)) for every in (TRAIN_EVERY, DAYS)
        )
    heard, control = (
        np.array([_times_heard(days, len(calls)) for days, _ in replays])
        for replays in (trained, untrained)
    )

    def lifts(times: Floats, rows: Any = tested) -> Floats:
        """For each period, over all the seeds."""
        counts = times.sum(axis=0)[:, rows]
        return np.asarray(counts @ bad[rows] / np.maximum(counts.sum(axis=1), 1) / BAD_SHARE)

    def interval_of(period: int) -> list[float]:
        return interval(lambda rows: lifts(heard, tested[rows])[period], len(tested))

    starts = range(0, DAYS, TRAIN_EVERY)
    rows = [
        [f"Seed {seed}", *lifts(heard[[seed]]), ", ".join(promoted)]
        for seed, (_, promoted) in enumerate(trained)
    ]
    rows += [["All seeds", *lifts(heard)], ["Never trained", *lifts(control)]]
    print_table(["", *(f"Days {day + 1}-{day + TRAIN_EVERY}" for day in starts), "Promoted"], rows)
    return {
        "lift": float(lifts(heard)[-1]),
        "lift_interval": interval_of(-1),
        "least_lift": float(lifts(heard).min()),
        "lift_by_seed": [float(lifts(heard[[seed]])[-1]) for seed in range(SEEDS)],
        "lift_before_training": float(lifts(heard)[0]),
        "lift_before_training_interval": interval_of(0),
        "lift_never_trained": float(lifts(control)[-1]),
        "reviews_a_day": reviews,
    }


def _badness(calls: list[RatedCall]) -> Floats:
    """How far each call is in the bottom 20%, or NaN if it is not tested."""
    scores = np.array([human_score(call.rated) for call in calls])
    is_tested = np.array([call.is_tested for call in calls])
    return np.where(is_tested, cutoff_at(scores, is_tested, BAD_SHARE).below(scores), np.nan)


def _times_heard(days: list[list[int]], calls: int) -> list[Any]:
    """For each period between trainings, how often each call was reviewed in it."""
    periods = (days[day : day + TRAIN_EVERY] for day in range(0, DAYS, TRAIN_EVERY))
    return [np.bincount(np.concatenate(own).astype(int), minlength=calls) for own in periods]


def run_quick() -> dict[str, float]:
    """Only the coverage of the intervals, in a small centre."""
    centre = Centre(agents=6, calls_a_day=30, lists_a_day=1, minutes=40, open_days=3)
    coverage = interval_coverage(centre, months=80)
    print_table(("Simulated months", ""), coverage.items())
    return coverage
