"""Who spoke, on mono calls: the share of transcribed words that are given the right role.

A word's true role is that of the reference segment it overlaps most, or lies nearest to. An
unknown speaker is wrong. The baseline changes speaker at every long pause, starting with the agent.
"""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from benchmarks.support.speech_runs import MODEL, THREADS
from benchmarks.support.spoken import Segment, harper_valley, percent_with_interval
from benchmarks.support.table import print_table
from ml.dialogue import Dialogue, Speaker, Word
from ml.speech.recording import Recording
from ml.speech.transcriber import default_cache, load_transcriber
from ml.speech.utterances import LONG_PAUSE


def run(data: Path) -> dict[str, Any]:
    calls = harper_valley(data, "mono")
    transcriber = load_transcriber(MODEL, default_cache(), THREADS)
    results = dict(transcriber.transcribe([Recording((path,)) for path in calls]))
    rows = []
    for index, (path, segments) in enumerate(calls.items()):
        dialogue = results[index]
        if not isinstance(dialogue, Dialogue):
            raise SystemExit(f"{path.name}: {dialogue}")
        words = [word for utterance in dialogue.utterances for word in utterance.words]
        given = [u.speaker for u in dialogue.utterances for _ in u.words]
        truth = [_true_role(word, segments) for word in words]
        right, baseline = (
            sum(a is b for a, b in zip(roles, truth, strict=True))
            for roles in (given, _alternating(words))
        )
        rows.append((path.name, len(words), right, given.count(Speaker.UNKNOWN), baseline))
    print_table(["call", "words", "right", "unknown", "right in baseline"], rows)

    accuracy, interval = percent_with_interval([(row[2], row[1]) for row in rows])
    figures = {
        "role_accuracy": accuracy / 100,
        "worst_call": min(row[2] / max(row[1], 1) for row in rows),
        "baseline_accuracy": percent_with_interval([(row[4], row[1]) for row in rows])[0] / 100,
    }
    print_table(["", "share of words"], figures.items())
    return {**figures, "interval": [end / 100 for end in interval], "model": MODEL}


def _true_role(word: Word, segments: Sequence[Segment]) -> Speaker:
    return max(segments, key=lambda s: min(s.end, word.end) - max(s.start, word.start)).speaker


def _alternating(words: Sequence[Word]) -> list[Speaker]:
    roles, turns = [], 0
    for index, word in enumerate(words):
        turns += index > 0 and word.start - words[index - 1].end > LONG_PAUSE
        roles.append(Speaker.CUSTOMER if turns % 2 else Speaker.AGENT)
    return roles
