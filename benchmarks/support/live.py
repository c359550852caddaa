"""The parts of the escalation benchmark that need an installation."""

import json
import time
from pathlib import Path
from typing import Any

import numpy as np
from django.conf import settings
from django.test import Client
from knox.models import AuthToken

from callqa.accounts.models import User
from callqa.live import logs
from callqa.live.models import BusinessModel, Log
from callqa.live.training import train
from callqa.trained.models import ModelKind
from ml.escalation.simulation import simulated_logs

OPEN_DIALOGUES = 100


def quietly(share: float, doing: str) -> None:
    pass


def dstc2(calls: Path) -> dict[str, Any]:
    """Henderson, Thomson and Williams 2014. Too few of these calls failed to measure accuracy."""
    converted = settings.HOME / "dstc2.jsonl"
    with calls.open(encoding="utf-8") as lines, converted.open("w", encoding="utf-8") as out:
        for call in map(json.loads, lines):
            succeeded = call["label"]["task-information"]["feedback"]["success"]
            dialogue = {
                "id": call["log"]["session-id"],
                "outcome": "automated" if succeeded else "not_automated",
                "turns": [_turn(turn) for turn in call["log"]["turns"]],
            }
            print(json.dumps(dialogue), file=out)
    batch = logs.new_import(converted.name)
    logs.import_file(batch, converted, quietly)
    run = train(ModelKind.BOT_WARNING, quietly)
    print(f"DSTC2: {batch.summary}. {run.reason}", *batch.problems, run.settings, sep="\n")
    return {
        "dstc2_imported": Log.objects.count(),
        "dstc2_left_out": len(batch.problems),
        "dstc2_run": str(run.outcome),
    }


def _turn(turn: dict[str, Any]) -> dict[str, Any]:
    system, caller = turn["output"], turn["input"]
    heard, meant = caller["live"]["asr-hyps"][0], caller["live"]["slu-hyps"][0]["slu-hyp"]
    start, end = system.get("start-time"), caller.get("end-time")
    return {
        "prompt": system["transcript"],
        "text": heard["asr-hyp"],
        "confidence": min(float(np.exp(heard["score"])), 1),
        "status": "complete" if meant else "no_match" if heard["asr-hyp"] else "no_input",
        "barge_in": system.get("aborted"),
        "interpretation": " ".join(sorted({act["act"] for act in meant})),
        "activity": " ".join(sorted({act["act"] for act in system["dialog-acts"]})),
        "duration": None if start is None or end is None else max(end - start, 0),
    }


def latency() -> dict[str, Any]:
    """Whole requests, from token to commit, without the network. The first warms the process."""
    logs.store_logs(logs.new_import("generated"), list(simulated_logs(1000)), quietly)
    assert train(ModelKind.BOT_WARNING, quietly).version
    BusinessModel.objects.create(pk=1, per_minute=0.1, automated=1)
    _, token = AuthToken.objects.create(User.objects.create(name="Bot", is_admin=True))
    client = Client(headers={"Authorization": f"Token {token}", "Host": "localhost"})
    dialogues = list(simulated_logs(OPEN_DIALOGUES, seed=1))
    wall, cpu = [], []
    for at in range(max(len(log.turns) for log in dialogues)):
        for log in (log for log in dialogues if at < len(log.turns)):
            body = {"turn": at + 1, **log.turns[at].as_dict()}
            start, cpu_start = time.perf_counter(), time.process_time()
            reply = client.post(f"/api/v1/dialogues/{log.id}/turns/", body, "application/json")
            wall.append(1000 * (time.perf_counter() - start))
            cpu.append(1000 * (time.process_time() - cpu_start))
            assert reply.json()["risk"] is not None
    return {
        "live_turns": len(wall),
        "live_first_ms": wall[0],
        "live_p50_ms": float(np.median(wall)),
        "live_p95_ms": float(np.percentile(wall, 95)),
        "live_p95_cpu_ms": float(np.percentile(cpu, 95)),
    }
