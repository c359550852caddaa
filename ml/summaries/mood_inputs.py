"""What the customer's mood at the start and at the end of a call is judged by.

It all comes from the stored reading, so any reader will do and no call has to be read again.
"""

import re
from collections.abc import Mapping
from itertools import groupby

import numpy as np
from numpy.typing import NDArray

from ml.dialogue import Dialogue, Speaker
from ml.patterns.heads import FAULTS, UNSOLVED
from ml.reader.reading import BAD_CALL, Reading
from ml.summaries import cues
from ml.summaries.sentences import Sentence

START, END = "start", "end"
# How many of the customer's turns tell the mood at each end of the call.
TURNS = 3
# Each counts this much as the one before it, going inwards.
FADING = 0.7

Vector = NDArray[np.float32]
# Vectors by name. A model has weights for each name that it knows, and skips the others.
Inputs = Mapping[str, Vector]


def is_usable(reading: Reading | None) -> bool:
    return reading is not None and not reading.doubt


def customer_turns(dialogue: Dialogue, reading: Reading) -> list[int]:
    firsts = (dialogue.utterances[first] for first in reading.turns[:, 0])
    return [
        turn
        for turn, line in enumerate(firsts)
        if line.speaker in (Speaker.CUSTOMER, Speaker.UNKNOWN) and not line.doubtful
    ]


def inputs_of(
    dialogue: Dialogue, sentences: list[Sentence], reading: Reading | None
) -> dict[str, Inputs]:
    """By end of the call. It is empty if there is nothing to go by."""
    said = [
        [*turn] for who, turn in groupby(sentences, lambda s: s.speaker) if who != Speaker.AGENT
    ]
    if reading and is_usable(reading) and (turns := customer_turns(dialogue, reading)):
        return {edge: _from_reading(edge, reading, turns, said) for edge in (START, END)}
    if said and dialogue.language[:2].lower() in ("", "en"):
        return {
            edge: {f"wording.{edge}": np.append(_wording(edge, said), 1)} for edge in (START, END)
        }
    return {}


def _from_reading(
    edge: str, reading: Reading, turns: list[int], said: list[list[Sentence]]
) -> Inputs:
    nearest = (turns if edge == START else turns[::-1])[:TURNS]
    weights = FADING ** np.arange(len(nearest))
    heads = (
        ("upset", "trouble", "vulnerable")
        if edge == START
        else ("upset", "satisfied", "unresolved", "hangs_up")
    )
    values = [(reading.chances(head)[nearest] * weights).max() for head in heads]
    if edge == END:
        # A polite goodbye says little. What happened in the call tells how it was meant.
        values += [reading.highest(head) for head in (UNSOLVED, BAD_CALL, "upset", "satisfied")]
        values.append(max(map(reading.highest, FAULTS)))
    inputs = {f"reading.{edge}": np.array([*values, *_wording(edge, said), 1], np.float32)}
    if reading.basis:
        inputs[f"{reading.basis}.{edge}"] = weights @ reading.components[nearest] / weights.sum()
    return inputs


def _wording(edge: str, said: list[list[Sentence]]) -> list[float]:
    nearest = (said if edge == START else said[::-1])[:TURNS]

    def near(cue: re.Pattern[str]) -> float:
        return max(FADING**at * each.has(cue) for at, turn in enumerate(nearest) for each in turn)

    return [near(cue) for cue in (cues.ANGER, cues.GIVES_UP, cues.PLEASED, cues.TROUBLE)]
