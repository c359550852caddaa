"""What the customer's mood at the start and at the end of a call is judged by.

It comes from the stored reading and the wording, so any reader will do and no call has to be read
again. An unread call has no mood, since its wording alone tells it in only two calls of three.
"""

import zlib
from collections.abc import Mapping, Sequence
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from ml.dialogue import Dialogue, Speaker
from ml.patterns.heads import FAULTS, UNSOLVED
from ml.reader.reading import BAD_CALL, Reading
from ml.text.words import COMMA, STOP, tokenise

START, END = "start", "end"
WORDING = f"wording.{END}"
# The inputs that there are with any reader. The others are named for the basis of their components.
WITH_ANY_READER = (f"heads.{START}", f"heads.{END}", WORDING)
# Of the wording: how many of the customer's last turns it is taken from, and its vector's length.
LAST_TURNS, BUCKETS = 2, 2048
# How many of the customer's turns tell the mood at each end of the call, and how much each counts
# against the one before it, going inwards.
TURNS, FADING = 4, 0.7
_HEADS_OF_TURNS = {
    START: ("upset", "trouble", "vulnerable"),
    END: ("upset", "satisfied", "unresolved", "hangs_up"),
}

# Vectors by name. A model has weights for each name that it knows, and skips the others.
Inputs = Mapping[str, NDArray[np.floating]]


def customer_turns(dialogue: Dialogue, reading: Reading) -> list[int]:
    firsts = (dialogue.utterances[first] for first in reading.turns[:, 0])
    return [
        turn
        for turn, line in enumerate(firsts)
        if line.speaker in (Speaker.CUSTOMER, Speaker.UNKNOWN) and not line.doubtful
    ]


def inputs_of(dialogue: Dialogue, reading: Reading | None) -> dict[str, Inputs]:
    """By end of the call. It is empty if there is nothing sure to go by."""
    if not reading or reading.doubt or not (turns := customer_turns(dialogue, reading)):
        return {}
    last = (reading.utterances(turn) for turn in turns[-LAST_TURNS:])
    said = [" ".join(dialogue.utterances[at].text for at in turn) for turn in last]
    return {
        START: _inputs(START, reading, turns[:TURNS]),
        END: {**_inputs(END, reading, turns[::-1][:TURNS]), **wording_of(said)},
    }


def wording_of(turns: Sequence[str]) -> Inputs:
    """Which words and pairs of words are in the turns. They are hashed, so no model holds text."""
    present = np.zeros(BUCKETS, np.float32)
    for turn in turns:
        words = [token.word for token in tokenise(turn) if token.word not in (COMMA, STOP)]
        # With the turn's edges, since a bare "No." is not the "no" of "No, you've been great."
        for term in (*words, *map(" ".join, pairwise(["^", *words, "$"]))):
            present[zlib.crc32(term.encode(errors="replace")) % BUCKETS] = 1
    return {WORDING: present / np.sqrt(max(present.sum(), 1))}


def _inputs(edge: str, reading: Reading, turns: list[int]) -> Inputs:
    weights = FADING ** np.arange(len(turns))
    values = [(reading.chances(head)[turns] * weights).max() for head in _HEADS_OF_TURNS[edge]]
    if edge == END:
        # A polite goodbye says little. What happened in the call tells how it was meant.
        values += [reading.highest(head) for head in (UNSOLVED, BAD_CALL, "upset", "satisfied")]
        values.append(max(map(reading.highest, FAULTS)))
    inputs = {f"heads.{edge}": np.array([*values, 1])}
    if reading.basis:
        inputs[f"{reading.basis}.{edge}"] = weights @ reading.components[turns] / weights.sum()
    return inputs
