"""What one worker and two get through, by `callqa ingest` on PostgreSQL and Redis.

Speech is timed on the stereo recordings in `data`, until the last is assessed. Assessing is timed
on transcripts composed from the demo's script book. Models are loaded first, and the workers are
held back until every file is in. Two workers share the cores that one has to itself.
"""

import os
import time
from pathlib import Path
from typing import Any

from benchmarks.support.deployment import Deployment, deployed
from benchmarks.support.own_servers import PATIENCE_SECONDS, wait_for
from benchmarks.support.spoken import harper_valley
from benchmarks.support.table import print_table
from ml.speech.cores import usable_cores
from ml.speech.transcriber import DEFAULT_MODEL

MODEL = os.environ.get("CALLQA_SPEECH_MODEL") or DEFAULT_MODEL
TRANSCRIPTS = 200
SECONDS_A_DAY = 86_400
INSIDE = "benchmarks.support.workload"


def run(data: Path) -> dict[str, Any]:
    recordings = [path.resolve() for path in harper_valley(data, "stereo")]
    with deployed(on_servers=True) as deployment:
        deployment.environment["CALLQA_SPEECH_MODEL"] = MODEL
        deployment.call(f"{INSIDE}:set_up", str(deployment.folder), TRANSCRIPTS)
        one = _measure(deployment, 1, recordings)
        deployment.call(f"{INSIDE}:forget_calls")
        two = _measure(deployment, 2, recordings)
    print(f"{MODEL} on {usable_cores()} cores\n")
    print_table(("", "one worker", "two workers"), [(key, one[key], two[key]) for key in one])
    return {"model": MODEL, "cores": usable_cores(), "one_worker": one, "two_workers": two}


def _measure(deployment: Deployment, workers: int, recordings: list[Path]) -> dict[str, float]:
    deployment.start("worker", "--lane", *["speech", "quick"] * workers)
    timed = "SELECT count(*) FROM jobs_worker WHERE lane IN ('speech', 'quick')"
    _wait(deployment, timed, 2 * workers)
    _work_through(deployment, sorted((deployment.folder / "warm-up").iterdir())[: 2 * workers])
    stages = "name IN ('scoring.transcribe', 'scoring.assess')"
    ((warm,),) = deployment.query(f"SELECT count(DISTINCT worker) FROM jobs_job WHERE {stages}")
    if warm < 2 * workers:
        print("A worker got no call to warm up on, so its models' loading is in the figures.")

    speech_seconds = _work_through(deployment, recordings)
    newest = f"SELECT duration FROM calls_call ORDER BY id DESC LIMIT {len(recordings)}"
    audio_seconds = sum(duration for (duration,) in deployment.query(newest))
    quick_seconds = _work_through(deployment, [deployment.folder / "transcripts"])
    deployment.stop()
    return {
        "recordings": len(recordings),
        "seconds_a_recording": round(audio_seconds / len(recordings)),
        "calls_a_day": round(len(recordings) * SECONDS_A_DAY / speech_seconds),
        "audio_hours_a_day": round(24 * audio_seconds / speech_seconds),
        "transcripts": TRANSCRIPTS,
        "transcripts_a_second": round(TRANSCRIPTS / quick_seconds, 1),
    }


def _work_through(deployment: Deployment, paths: list[Path]) -> float:
    """The seconds that the workers take."""
    workers = deployment.processes("worker")
    _wait(deployment, "SELECT count(*) FROM jobs_job WHERE state = 'running'", 0)
    for worker in workers:
        worker.suspend()
    if deployment.start("ingest", *map(str, paths)).wait():
        raise RuntimeError(deployment.log.read_text()[-3000:])
    began = time.perf_counter()
    for worker in workers:
        worker.resume()
    _wait(deployment, "SELECT count(*) FROM calls_call WHERE state <> 'ready'", 0)
    return time.perf_counter() - began


def _wait(deployment: Deployment, count: str, wanted: int) -> None:
    if not wait_for(lambda: deployment.query(count) == [(wanted,)], PATIENCE_SECONDS, pause=0.2):
        raise RuntimeError(f"{count} never gave {wanted}:\n{deployment.log.read_text()[-3000:]}")
