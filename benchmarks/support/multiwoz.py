"""MultiWOZ (Budzianowski et al. 2018): agent turns, tagged with their dialogue acts."""

import json
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from ml.tagging.examples import Example
from ml.text.encoder import encoder_for

# What an admin might write after reading `val`, whose text has spaces around punctuation.
REGEXES = {
    "book": r"(booking|reservation|table|room).*\b(reference|confirmation)\b|i (have )?booked",
    "bye": r"bye\b|have a (\w+ ){1,2}(day|trip|stay|time|night|evening|visit)|enjoy|for using",
    "greet": r"^(hello|hi)\b|(happy|glad) to (help|assist)|for (contacting|calling)",
    "inform": r"there (is|are)|\bi (have|found)\b|address is|number is|post ?code|located|leaves",
    "nobook": r"unsuccessful|(unable|not able|n't able) to (book|make|get|reserve)|booked up",
    "nooffer": r"there (are|is) no\b|there (are|is) n't|(n't|not) (have|find|see) any|no match",
    "offerbook": r"(like|want|shall i|should i|can i).*(book|reserve).*(train|ticket|seat)",
    "offerbooked": r"total fee|payable at|(tickets?|seats?|train).*reference",
    "recommend": r"recommend|suggest|how about",
    "reqmore": r"(any|some)thing (else|more)|any other|further (help|assistance)|that be all",
    "request": r"\b(what|which) (day|time|area|type|kind|price|part)|where|how many|preference",
    "select": r"(prefer|like|want|rather)[^.?]* or [^.?]*\?|which (one|would you)",
    "welcome": r"(re|your|very|most) welcome|my pleasure|glad (i|we) could",
}


def read_multiwoz(data: Path, split: str, *, context: bool = True) -> list[Example]:
    """The agent turns, encoded. A tag is the part of an act after its hyphen."""
    lines = (data / "multiwoz" / f"{split}.jsonl").read_text(encoding="utf-8").splitlines()
    turns = [
        (
            dialogue["id"],
            turn,
            dialogue["turns"][position - 1]["text"] if position and context else "",
        )
        for dialogue in (json.loads(line) for line in lines if line.strip())
        for position, turn in enumerate(dialogue["turns"])
        if turn["speaker"] == "agent"
    ]
    vectors = encoder_for("en").encode([turn["text"] for _, turn, _ in turns])
    before_vectors = encoder_for("en").encode([before for _, _, before in turns])
    return [
        Example(
            turn["text"],
            before=before,
            tags={act.partition("-")[2].lower(): None for act in turn["acts"]},
            vector=vectors[row],
            before_vector=before_vectors[row],
            call=call,
        )
        for row, (call, turn, before) in enumerate(turns)
    ]


def tags_in(examples: Sequence[Example]) -> list[str]:
    return sorted({tag for example in examples for tag in example.tags})


def tag_table(examples: Sequence[Example], tags: Sequence[str]) -> NDArray[np.bool_]:
    return np.array([[tag in example.tags for tag in tags] for example in examples])
