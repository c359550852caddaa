"""STAR (Mosig, Mehri and Kober 2020): chats, with their participants' answers about them."""

import json
import random
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

import yaml

from ml.assessment import NO, YES, Method
from ml.dialogue import Dialogue, Speaker, Utterance
from ml.rubric.form import Criterion, PlanPoint


@dataclass(frozen=True)
class Pair:
    id: int
    dialogue: Dialogue
    criterion: Criterion
    value: str


def balanced_pairs(data: Path, most: int) -> dict[str, list[Pair]]:
    """For each question as many of "yes" as of "no", alternating, and at most `most` of each."""
    known = yaml.safe_load(Path(__file__).with_suffix(".yaml").read_bytes())
    criteria = {
        entry["wordings"]: Criterion(
            key=entry["key"],
            title=entry["title"],
            method=Method.JUDGE,
            plan=tuple(PlanPoint(title=t, description=d) for t, d in entry["plan"].items()),
        )
        for entry in known
    }
    found: dict[tuple[str, str], dict[int, Pair]] = defaultdict(dict)
    with (data / "star" / "dialogues.jsonl").open(encoding="utf-8") as file:
        for chat in map(json.loads, file):
            turns = tuple(Utterance(Speaker(t["speaker"]), t["text"]) for t in chat["turns"])
            for asked in chat["questions"]:
                for criterion in (c for words, c in criteria.items() if words in asked["question"]):
                    pair = Pair(
                        chat["id"], Dialogue(turns), criterion, YES if asked["answer"] else NO
                    )
                    found[criterion.key, pair.value][pair.id] = pair
    sides = {key: list(own.values()) for key, own in found.items()}
    for side in sides.values():
        random.Random(0).shuffle(side)

    def alternating(key: str) -> list[Pair]:
        both_sides = (sides.get((key, value), []) for value in (YES, NO))
        return [pair for both in zip(*both_sides, strict=False) for pair in both]

    return {c.key: alternating(c.key)[: 2 * most] for c in criteria.values()}
