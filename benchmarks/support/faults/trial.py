"""One run: calls and answers go in while faults strike, and then everything is counted."""

import random
import time
from collections import Counter, defaultdict
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from typing import Any

from benchmarks.support.deployment import Deployment, deployed
from benchmarks.support.faults.harm import Harm, small_disk
from benchmarks.support.faults.neighbours import CHAT, HOOK, Neighbours, neighbours
from benchmarks.support.faults.traffic import LINES, PHONE, WORD, Traffic
from benchmarks.support.own_servers import PATIENCE_SECONDS, wait_for

SPEECH_MODEL = "openai/whisper-tiny.en"
INSIDE = "benchmarks.support.faults.inside"
# These take minutes, so they run beside the others, from this share of the way on.
LASTING = {
    "recording that kills its worker": 0.1,
    "webhook that hangs": 0.2,
    "reader that hangs, and is stopped": 0.3,
    "worker frozen past its lease": 0.5,
}
FRESH_WORK = "name IN ('scoring.transcribe', 'scoring.assess') AND attempts < 2"


@dataclass(frozen=True)
class Plan:
    on_servers: bool
    calls: int
    one_recording_in: int
    # How many of each kind.
    faults: dict[str, int]
    with_models: bool = True
    second_workers: bool = False
    lease_seconds: int = 60
    # How long a fault waits at most for the workers to get over the last one.
    recovery_seconds: int = 6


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
            figures = _reckon(deployment, traffic, outside, plan.calls)
            figures["alert_seconds_while_training"] = _time_an_alert(harm, traffic, outside)
            deployment.stop()
        log = deployment.log.read_text()
    secrets = (PHONE, WORD, access["token"], access["session"])
    return figures | {
        "faults": struck.total(),
        "kinds": dict(struck),
        "workers_killed_at_work": harm.killed_at_work,
        "secrets_in_logs": sum(map(log.count, secrets)),
    }


def _time_an_alert(harm: Harm, traffic: Traffic, outside: Neighbours) -> float | None:
    """From a transcript's being accepted, through the reader, to the webhook."""
    with harm.lanes_held("slow", "speech"):
        sent = traffic.send_hint()
        came = wait_for(lambda: outside.alerted_at.get(sent.name), PATIENCE_SECONDS)
    return round(came - sent.at, 1) if came else None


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
                wait_for(lambda: _is_idle(harm.deployment, FRESH_WORK), plan.recovery_seconds, 0.3)
            struck.update({kind: int(fault.result()) for kind, fault in lasting.items()})
            wait_for(lambda: traffic.saved, PATIENCE_SECONDS)
        finally:
            traffic.ended.set()
        for person in people:
            person.result()
    return +struck


def _is_idle(deployment: Deployment, among: str = "true") -> bool:
    stages = "name LIKE 'scoring.%' OR name LIKE 'intake.%' OR lane IN ('reading', 'sending')"
    unfinished = f"state IN ('waiting', 'running') AND ({stages})"
    return deployment.peek(f"SELECT count(*) FROM jobs_job WHERE {unfinished} AND {among}") == [
        (0,)
    ]


def _settled(deployment: Deployment) -> Any:
    wait_for(lambda: _is_idle(deployment, "lane <> 'sending'"), 2 * PATIENCE_SECONDS, pause=0.5)
    deployment.call(f"{INSIDE}:skip_pauses")
    wait_for(lambda: _is_idle(deployment), 2 * PATIENCE_SECONDS, pause=0.5)
    return deployment.call(f"{INSIDE}:stored")


def _reckon(
    deployment: Deployment, traffic: Traffic, outside: Neighbours, planned: int
) -> dict[str, Any]:
    """A visible failure is let off only if pressing Retry then brings its call through."""
    stored = _settled(deployment)
    if failed := sum(call["can_be_retried"] for call in stored["calls"]):
        wait_for(lambda: traffic.press("/system/retry/", all="1") == 302, PATIENCE_SECONDS, 1)
        stored = _settled(deployment)
    named = defaultdict(list)
    for call in stored["calls"]:
        named[call["name"]].append(call)

    def is_whole(call: dict[str, Any], is_recording: bool) -> bool:
        has_all = call["lines"] and call["is_playable"] if is_recording else call["lines"] >= LINES
        return bool(call["is_ready"] and call["is_read"] and call["forms"] and has_all)

    def is_double(call: dict[str, Any], is_recording: bool) -> bool:
        too_long = not is_recording and call["lines"] > LINES
        # A call gets one form before it is read, and one after.
        return bool(call["transcripts"] > 1 or call["forms"] > 2 or too_long)

    sent = traffic.sent
    # Every file is sound, so one that was turned away for good, or never got in, is lost too.
    whole = sum(any(is_whole(call, s.is_recording) for call in named[s.name]) for s in sent)
    doubles = sum(is_double(call, s.is_recording) for s in sent for call in named[s.name])
    extra_calls = len(stored["calls"]) - sum(bool(named[s.name]) for s in sent)
    answers = {(call, key): value for call, key, value in stored["answers"]}
    answers_lost = sum(answers.get(question) != value for question, value in traffic.saved.items())
    alerts = [len(outside.alert_ids.get(s.name, ())) for s in sent if s.has_hint]
    return {
        "lost": planned - whole + answers_lost + alerts.count(0),
        "duplicated": doubles + extra_calls + sum(count > 1 for count in alerts),
        "alerts_sent": len(alerts) - alerts.count(0),
        "alerts_lost": alerts.count(0),
        "calls_accepted": sum(each.status in (200, 201) for each in sent),
        "recordings": sum(each.is_recording for each in sent),
        "sent_again": traffic.resent,
        "failed_visibly_then_retried": failed,
        "answers_saved": len(traffic.saved),
        "answers_lost": answers_lost,
        "stray_originals": stored["stray_originals"],
    }
