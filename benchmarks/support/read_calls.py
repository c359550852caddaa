"""Labelled calls and chats for `day_one`, and the local reader with its states kept on disk."""

import json
import os
import random
import tempfile
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from benchmarks.support.maia import maia_chats
from ml.dialogue import Dialogue, Speaker, Utterance
from ml.judge.local import LocalReader
from ml.reader.heads import Heads
from ml.reader.reading import DEFAULT_MODEL
from ml.reader.state_cache import StateCache
from ml.redaction.redact import redact
from ml.transcripts.read import read_transcript

FIXTURES = Path(__file__).parents[2] / "fixtures"
HEADS = FIXTURES / "reader" / "heads.safetensors"
# Reading is slow on a small machine, so only this many chats of each public set are drawn.
CHATS = int(os.environ.get("CALLQA_BENCHMARK_CHATS", "100"))


@dataclass(frozen=True)
class TestCall:
    dialogue: Dialogue
    is_bad: bool
    answers: Mapping[str, str]
    # None if the set does not label alerts.
    alerts: Sequence[str] | None
    # The customer's at the "start" and at the "end". These two are empty if it has no such label.
    mood: Mapping[str, str]
    reason: str


def cached_reader() -> LocalReader:
    """The default reader, which reads nothing twice when a run is taken up again."""
    cache = StateCache(DEFAULT_MODEL, Path(tempfile.gettempdir(), "callqa-benchmark-states"))
    return LocalReader(lambda passage: cache.states([passage])[0], Heads.load(HEADS))


def calls_in(labels: Path) -> list[TestCall]:
    """The transcripts beside a `labels.json`, redacted as stored calls are."""
    return [
        TestCall(
            redact(read_transcript(labels.with_name(name))).dialogue,
            label["verdict"] == "bad",
            label.get("answers", {}),
            label.get("alerts"),
            label.get("mood", {}),
            label.get("reason", ""),
        )
        for name, label in json.loads(labels.read_bytes()).items()
    ]


def stc3_chats(path: Path) -> list[tuple[Dialogue, bool]]:
    """Chats from the bottom and top fifths by people's ratings, and whether each was solved."""
    chats = sorted(map(json.loads, path.read_bytes().splitlines()), key=lambda c: c["solved"])
    fifth, drawn = len(chats) // 5, []
    for is_solved, side in ((False, chats[:fifth]), (True, chats[-fifth:])):
        random.Random(0).shuffle(side)
        drawn += [
            (_chat([(t["speaker"], t["text"]) for t in chat["turns"]]), is_solved)
            for chat in side[: CHATS // 2]
        ]
    return drawn


def polite_maia_chats(path: Path) -> list[Dialogue]:
    """Chats in which people rated no turn of the agent's as impolite."""
    chats = maia_chats(path)
    polite = [c for c in chats if len(c) >= 6 and ("agent", "0") not in {t[::2] for t in c}]
    random.Random(0).shuffle(polite)
    return [_chat([turn[:2] for turn in chat]) for chat in polite[: CHATS // 4]]


def _chat(turns: Sequence[tuple[str, str]]) -> Dialogue:
    return redact(Dialogue(tuple(Utterance(Speaker(who), text) for who, text in turns))).dialogue
