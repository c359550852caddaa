"""Whether work survives crashes, on PostgreSQL and Redis and on the embedded default.

Each gets 500 calls through the API while a reviewer saves answers and over 50 faults strike. Every
call must end with one transcript, a reading, a summary and a reason, and every hint of self-harm
with one notice, one webhook message and a mail. Last, an alert is timed behind a backlog, with the
speech and slow lanes held.

The calls are composed here, so `data` is not read. It needs PostgreSQL's and Redis's programs, and
starts servers of its own. No language model runs: the reader is a stand-in server, which marks two
known sentences.
"""

from pathlib import Path
from typing import Any

from benchmarks.support.faults.traffic import RECORDING_SECONDS
from benchmarks.support.faults.trial import SPEECH_MODEL, Plan, run_trial
from benchmarks.support.table import print_table

CALLS, ONE_RECORDING_IN = 500, 8
DISK_FILLED = "audio disk filled"
IN_BOTH = {
    "quick worker killed": 8,
    "speech worker killed": 9,
    "reading worker killed": 4,
    "sending worker killed": 4,
    "slow worker killed while it finds reasons": 1,
    "webhook that hangs": 1,
    "mail server that hangs": 1,
    "mail server down": 1,
    "reader that hangs, and is stopped": 1,
    "web server killed": 12,
    "scheduler killed": 2,
    DISK_FILLED: 7,
    "worker frozen past its lease": 1,
    "recording that kills its worker": 1,
}
ON_SERVERS = {"Redis restarted empty": 6, "PostgreSQL restarted": 6, "all processes killed": 1}
EMBEDDED = {"embedded broker emptied": 9, "all processes killed": 4}
PLANS = {
    "postgresql": Plan(True, CALLS, ONE_RECORDING_IN, IN_BOTH | ON_SERVERS, second_workers=True),
    "embedded": Plan(False, CALLS, ONE_RECORDING_IN, IN_BOTH | EMBEDDED),
}


def run(data: Path) -> dict[str, Any]:
    print(
        f"One call in {ONE_RECORDING_IN} is a {RECORDING_SECONDS}-second recording, heard by"
        f" {SPEECH_MODEL}. To spare the processor, the rest are transcripts.\n"
    )
    trials = {}
    for name, plan in PLANS.items():
        trials[name] = figures = run_trial(plan)
        print_table((name, "times"), figures["kinds"].items())
        print_table((name, ""), [item for item in figures.items() if item[0] != "kinds"])
        if DISK_FILLED not in figures["kinds"]:
            print("No disk was filled, and nothing stood in: mounting a tmpfs needs root.\n")
    totals = {
        key: sum(figures[key] for figures in trials.values())
        for key in ("faults", "lost", "duplicated")
    }
    print_table(("In all", ""), totals.items())
    return totals | trials


def run_quick() -> dict[str, Any]:
    """Each kind of crash once, among 24 calls."""
    killed = [f"{lane} worker killed" for lane in ("quick", "speech", "reading", "sending")]
    restarted = ["Redis restarted empty", "PostgreSQL restarted"]
    hangs = ["webhook that hangs", "reader that hangs, and is stopped", "mail server down"]
    faults = dict.fromkeys([*killed, "web server killed", *restarted, *hangs, DISK_FILLED], 1)
    plan = Plan(
        True, 24, 4, faults, with_models=False, backlog=5, lease_seconds=12, recovery_seconds=2
    )
    figures = run_trial(plan)
    print_table(("", ""), [item for item in figures.items() if item[0] != "kinds"])
    return figures
