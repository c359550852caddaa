"""Letting the work finish, and counting what was lost or doubled."""

from collections import defaultdict
from typing import Any

from benchmarks.support.deployment import Deployment
from benchmarks.support.faults.neighbours import Neighbours
from benchmarks.support.faults.traffic import LINES, Traffic
from benchmarks.support.own_servers import PATIENCE_SECONDS, wait_for

INSIDE = "benchmarks.support.faults.inside"
STAGES = (
    "name LIKE 'scoring.%' OR name LIKE 'intake.%' OR name LIKE 'reasons.%'"
    " OR lane IN ('reading', 'sending')"
)


def is_idle(deployment: Deployment, among: str = "true") -> bool:
    unfinished = f"state IN ('waiting', 'running') AND ({STAGES})"
    found = deployment.peek(f"SELECT count(*) FROM jobs_job WHERE {unfinished} AND {among}")
    return found == [(0,)]


def _settled(deployment: Deployment) -> Any:
    unpaused = "lane <> 'sending' AND name <> 'reasons.discover'"
    wait_for(lambda: is_idle(deployment, unpaused), 2 * PATIENCE_SECONDS, pause=0.5)
    deployment.call(f"{INSIDE}:skip_pauses")
    wait_for(lambda: is_idle(deployment), 2 * PATIENCE_SECONDS, pause=0.5)
    return deployment.call(f"{INSIDE}:stored")


def reckon(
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
        return bool(call["is_ready"] and call["forms"] and has_all)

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
    calls, mails = stored["calls"], outside.mail.warned_at
    # For each hint: its notices, its webhook's message ids, and its mails.
    alerts = [
        (call["warnings"], len(outside.alert_ids.get(s.name, ())), len(mails[call["id"]]))
        for s in sent
        if s.has_hint
        for call in named[s.name]
    ]
    lost = {
        "calls_lost": planned - whole,
        "answers_lost": answers_lost,
        "readings_lost": sum(not call["is_read"] for call in calls),
        "summaries_lost": sum(not call["is_summarised"] for call in calls),
        "reasons_lost": sum(not call["is_classified"] for call in calls if stored["reasons"]),
        "alerts_lost": sum(0 in counts for counts in alerts),
    }
    doubled = {
        "calls_doubled": doubles + extra_calls,
        "alerts_doubled": sum(notices > 1 or ids > 1 for notices, ids, _ in alerts),
    }
    return {
        "lost": sum(lost.values()),
        "duplicated": sum(doubled.values()),
        **lost,
        **doubled,
        "alerts_sent": len(alerts) - lost["alerts_lost"],
        # Mail cannot be sent exactly once: a worker that dies just after sending sends it again.
        "alerts_mailed_again": sum(count > 1 for *_, count in alerts),
        "reasons_found": stored["reasons"],
        "calls_accepted": sum(each.status in (200, 201) for each in sent),
        "recordings": sum(each.is_recording for each in sent),
        "sent_again": traffic.resent,
        "failed_visibly_then_retried": failed,
        "answers_saved": len(traffic.saved),
        "stray_originals": stored["stray_originals"],
    }
