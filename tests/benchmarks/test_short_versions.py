"""Benchmarks whose short versions check a property, run as their users run them."""

import json
import subprocess
import sys
from pathlib import Path

from tests.servers import require_programs


def quick(name):
    command = [sys.executable, "-m", "benchmarks", name, "--quick", "--json"]
    done = subprocess.run(command, cwd=Path(__file__).parents[2], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout.splitlines()[-1])


def test_no_call_or_answer_is_lost_or_doubled():
    require_programs("redis-server", "pg_virtualenv")
    figures = quick("faults")
    assert (figures["lost"], figures["duplicated"], figures["secrets_in_logs"]) == (0, 0, 0)
    assert figures["calls_accepted"] == 24
    assert figures["answers_saved"] > 0
    assert len(figures["kinds"].keys() - {"audio disk filled"}) == 10
    assert figures["alerts_sent"] == 4


def test_intervals_cover_the_truth_about_nine_times_in_ten():
    figures = quick("loop")
    assert 0.83 < figures["lift_coverage"] < 0.98
    assert 0.86 < figures["average_coverage"] < 0.96
    assert 0.83 < figures["agreement_coverage"] < 0.99
    assert abs(figures["average_bias"]) < 1
    assert figures["quotas_filled"] > 0.95
