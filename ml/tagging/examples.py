"""Labelled sentences, from a centre's own people or from the starter set."""

import json
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from ml.dialogue import Speaker
from ml.patterns.tags import Tag

GOOD = "good"
BAD = "bad"
# So many starter sentences in a row count as one call.
STRETCH = 20

# The weight of a pre-filled answer that a reviewer left standing, which proves little.
UNTOUCHED_WEIGHT = 0.3


@dataclass(frozen=True, slots=True, eq=False)
class Example:
    text: str
    speaker: Speaker = Speaker.AGENT
    # The other party's last utterance before this one.
    before: str = ""
    # The tags that it has, each with its quality: "good", "bad", or None if nobody has said.
    tags: Mapping[str, str | None] = field(default_factory=dict)
    # The tags that were considered, so that those not in `tags` are known to be absent.
    # None means all. A reviewer who rejects one piece of evidence has considered one.
    known: frozenset[str] | None = None
    # Stored sentence vectors. What is missing is encoded.
    vector: NDArray[np.floating] | None = None
    before_vector: NDArray[np.floating] | None = None
    # Sentences of one call are held out together. Without a call, a sentence stands alone.
    call: str = ""
    transcriber: str = ""
    weight: float = 1.0
    starter: bool = False


def examples_in(tags: Iterable[Tag]) -> list[Example]:
    """The tags' examples and counterexamples, each labelled for its own tag alone."""
    return [
        Example(
            text,
            Speaker.CUSTOMER if tag.speaker == "customer" else Speaker.AGENT,
            tags=labels,
            known=frozenset({tag.key}),
        )
        for tag in tags
        for texts, labels in ((tag.examples, {tag.key: None}), (tag.counterexamples, {}))
        for text in texts
    ]


def load_starter_examples(folder: Path) -> list[Example]:
    """Read the starter sentences from the folder's JSON Lines files.

    Neighbouring lines are alike, so they are grouped to be held out together. Holding out a whole
    file would take away nearly all that is known of some tags.
    """
    rows = [
        (f"{path.stem}/{number // STRETCH}", json.loads(line))
        for path in sorted(folder.glob("*.jsonl"))
        for number, line in enumerate(path.read_text(encoding="utf-8").splitlines())
        if line.strip()
    ]
    # They say nothing about a tag that a centre adds later.
    known = frozenset(tag for _, row in rows for tag in row["tags"])
    return [
        Example(
            text=row["text"],
            speaker=Speaker(row["speaker"]),
            before=row["before"],
            tags=row["tags"],
            known=known,
            call=f"starter/{stretch}",
            starter=True,
        )
        for stretch, row in rows
    ]
