"""One run: calls and answers go in while faults strike, and then everything is counted."""

import random
import time
from collections import Counter
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from typing import Any

from benchmarks.support.deployment import deployed
from benchmarks.support.faults.harm import Harm, small_disk
from benchmarks.support.faults.neighbours import CHAT, HOOK, Neighbours, neighbours
from benchmarks.support.faults.reckoning import INSIDE, is_idle, reckon
from benchmarks.support.faults.traffic import PHONE, WORD, Traffic
from benchmarks.support.own_servers import PATIENCE_SECONDS, wait_for

SPEECH_MODEL = "openai/whisper-tiny.en"
# These take minutes, so they run beside the others, from this share of the way on.
LASTING = {
    "recording that kills its worker": 0.1,
    "slow worker killed while it finds reasons": 0.1,
    "webhook that hangs": 0.2,
    "mail server that hangs": 0.25,
    "mail server down": 0.6,
    "reader that hangs, and is stopped": 0.3,
    "worker frozen past its lease": 0.5,
}
UNREAD = "SELECT count(*) FROM calls_call WHERE id NOT IN (SELECT call_id FROM judge_storedreading)"
FRESH_WORK = "name IN ('scoring.transcribe', 'scoring.assess') AND attempts < 2"


@dataclass(frozen=True)
class Plan:
    on_servers: bool
    calls: int
    one_recording_in: int
    # How many of each kind.
    faults: dict[str, int]
    with_models: bool = True
    # The older calls that wait while an alert is timed.
    backlog: int = 1000
    second_workers: bool = False
    lease_seconds: int = 60
    # How long a fault waits at most for the workers to get over the last one.
    recovery_seconds: int = 30


def run_trial(plan: Plan) -> dict[str, Any]:
    with deployed(on_servers=plan.on_servers) as deployment, neighbours() as outside:
        # By default the audio shares its disk with the database and the broker.
        audio = deployment.home / "files" if plan.on_servers else deployment.home
        with small_disk(audio) as disk:
            deployment.environment |= {
                "CALLQA_SPEECH_MODEL": SPEECH_MODEL,
                "CALLQA_JUDGE_MODEL": "stand-in",
                "CALLQA_JUDGE_URL": outside.address,
                "CALLQA_JUDGE_REQUESTS_A_MINUTE": "6000",
                "CALLQA_PRIVATE_WEBHOOKS": "1",
                "CALLQA_SMTP_HOST": "127.0.0.1",
                "CALLQA_SMTP_PORT": str(outside.mail.server_address[1]),
                "CALLQA_LEASE_SECONDS": str(plan.lease_seconds),
                "OMP_NUM_THREADS": "1",
            }
            access = deployment.call(f"{INSIDE}:set_up", plan.with_models, outside.address + HOOK)

            def start() -> None:
                deployment.serve()
                if plan.second_workers:
                    deployment.start("worker", "--lane", "speech", "quick")

            start()
            harm = Harm(deployment, disk, start)
            traffic = Traffic(deployment, access, plan.one_recording_in)
            struck = _strike_while_working(plan, harm, traffic, outside)
            figures = reckon(deployment, traffic, outside, plan.calls)
            figures |= _time_an_alert(plan, harm, traffic, outside)
            deployment.stop()
        log = deployment.log.read_text()
    secrets = (PHONE, WORD, access["token"], access["session"])
    return figures | {
        "faults": struck.total(),
        "kinds": dict(struck),
        "workers_killed_at_work": harm.killed_at_work,
        "secrets_in_logs": sum(map(log.count, secrets)),
    }


def _time_an_alert(plan: Plan, harm: Harm, traffic: Traffic, outside: Neighbours) -> dict[str, Any]:
    """From a transcript's being accepted, through the reader, to both the webhook and the mail."""
    deployment, outside.reading_seconds = harm.deployment, 1

    def have_both_come() -> bool:
        calls = deployment.peek(f"SELECT id FROM calls_call WHERE external_id = '{sent.name}'")
        return sent.name in outside.alerted_at and any(
            c in outside.mail.warned_at for (c,) in calls
        )

    with harm.lanes_held("slow", "speech"):
        traffic.send_history(plan.backlog)
        wait_for(lambda: deployment.peek(UNREAD) >= [(plan.backlog // 2,)], PATIENCE_SECONDS, 0.3)
        sent = traffic.send_hint()
        ((unread,),) = deployment.query(UNREAD)
        has_come = wait_for(have_both_come, PATIENCE_SECONDS, pause=0.2)
        seconds = round(time.monotonic() - sent.at, 1) if has_come else None
    return {"alert_seconds_while_training": seconds, "calls_waiting_meanwhile": unread}


def _faults(
    plan: Plan, harm: Harm, traffic: Traffic, outside: Neighbours
) -> dict[str, Callable[[], bool]]:
    return {
        "quick worker killed": partial(harm.kill_worker, "quick"),
        "speech worker killed": partial(harm.kill_worker, "speech"),
        "reading worker killed": partial(harm.kill_worker, "reading"),
        "sending worker killed": partial(harm.kill_worker, "sending"),
        "webhook that hangs": partial(harm.hang, outside, HOOK, traffic.press),
        "reader that hangs, and is stopped": partial(harm.hang, outside, CHAT, traffic.press),
        "slow worker killed while it finds reasons": harm.kill_discovery,
        "mail server that hangs": partial(harm.hang_mail, outside),
        # In the full run, for longer than a job's attempts last.
        "mail server down": partial(harm.stop_mail, outside, 1.5 * plan.lease_seconds),
        "web server killed": partial(harm.kill, "web"),
        "scheduler killed": partial(harm.kill, "scheduler"),
        "all processes killed": harm.kill_everything,
        "Redis restarted empty": partial(harm.restart, harm.deployment.broker),
        "PostgreSQL restarted": partial(harm.restart, harm.deployment.database),
        "embedded broker emptied": harm.empty_embedded_broker,
        "audio disk filled": harm.fill_disk,
        "worker frozen past its lease": partial(harm.freeze_worker, plan.lease_seconds),
        "recording that kills its worker": harm.poison_recording,
    }


def _strike_while_working(
    plan: Plan, harm: Harm, traffic: Traffic, outside: Neighbours
) -> Counter[str]:
    faults = _faults(plan, harm, traffic, outside)
    rng, struck = random.Random(0), Counter[str]()
    order = [kind for kind in Counter(plan.faults).elements() if kind not in LASTING]
    rng.shuffle(order)
    with ThreadPoolExecutor(2 + len(LASTING)) as threads:
        people = [threads.submit(traffic.send_calls), threads.submit(traffic.review)]
        try:
            lasting: dict[str, Future[bool]] = {}
            for number, kind in enumerate(order, 1):
                for slow in LASTING.keys() & plan.faults.keys() - lasting.keys():
                    if number >= LASTING[slow] * len(order):
                        lasting[slow] = threads.submit(faults[slow])
                traffic.allowed = plan.calls * number // len(order)
                time.sleep(rng.uniform(0.15, 0.6))
                struck[kind] += faults[kind]()
                wait_for(lambda: len(traffic.sent) >= traffic.allowed, PATIENCE_SECONDS)
                # Or most faults would strike workers that are still starting.
                wait_for(lambda: is_idle(harm.deployment, FRESH_WORK), plan.recovery_seconds, 0.3)
            struck.update({kind: int(fault.result()) for kind, fault in lasting.items()})
            wait_for(lambda: traffic.saved, PATIENCE_SECONDS)
        finally:
            traffic.ended.set()
        for person in people:
            person.result()
    return +struck
