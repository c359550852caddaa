"""What the customer's mood at the start and at the end of a call is judged by.

It all comes from the stored reading, so any reader will do and no call has to be read again.
An unread call has no mood, since its wording alone tells it in only half of all calls.
"""

from collections.abc import Mapping

import numpy as np
from numpy.typing import NDArray

from ml.dialogue import Dialogue, Speaker
from ml.patterns.heads import FAULTS, UNSOLVED
from ml.reader.reading import BAD_CALL, Reading

START, END = "start", "end"
# The inputs that every reader gives. The others are named for the basis of their components.
OF_HEADS = (f"heads.{START}", f"heads.{END}")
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
    return {
        START: _inputs(START, reading, turns[:TURNS]),
        END: _inputs(END, reading, turns[::-1][:TURNS]),
    }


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
