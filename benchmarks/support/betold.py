"""BETOLD (Terragni et al. 2022): real calls to a telephone bot, as intents without words."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from ml.escalation.turns import Turn


class Call(NamedTuple):
    turns: list[Turn]
    # Whether it ended in a late hang-up or a transfer.
    failed: bool
    # Both parties' intents so far, in order, for a baseline.
    intents: str
    # Its place in the file, from 0.
    position: int


def calls_going_on(path: Path, turn: int) -> Iterator[Call]:
    """The calls in which either party says anything after the caller's turn of this number."""
    for position, call in enumerate(json.loads(path.read_bytes())):
        said = call["utterances_annotations"]
        intents = [each["intent"] for each in said]
        replies = [at for at, each in enumerate(said) if each["caller_name"] == "nlu"]
        if len(replies) < turn or replies[turn - 1] == len(said) - 1:
            continue
        turns = [
            Turn(activity=" ".join(intents[before + 1 : at]), interpretation=intents[at])
            for before, at in zip([-1, *replies], replies, strict=False)
        ]
        so_far = " ".join(intents[: replies[turn - 1] + 1])
        yield Call(turns, call["LUHF"] == "luhf", so_far, position)
