"""Fitting the shipped mood model on the reader's labelled calls and on labelled endings."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from ml.patterns.heads import UNSOLVED
from ml.reader.fitting import cross_fit
from ml.reader.heads import Heads
from ml.reader.labelled_calls import LabelledCall
from ml.reader.prompt import turns_of
from ml.reader.reading import BAD_CALL, Reading
from ml.reader.states import States
from ml.summaries.mood import MoodLabel, MoodModel, labelled
from ml.summaries.mood_inputs import WITH_ANY_READER, inputs_of, wording_of


def held_out_readings(
    calls: Sequence[LabelledCall], states: Sequence[States], heads: Heads
) -> list[Reading]:
    """Readings of whole calls by heads that never saw the call's file.

    The shipped heads were fitted on these calls, and are surer of them than of any new one.
    """
    _, turn_odds, call_odds = cross_fit(calls, states)
    readings = []
    for call, own, odds, whole in zip(calls, states, turn_odds, call_odds, strict=True):
        reading = heads.reading(turns_of(call.dialogue), own)
        unsolved, bad = (np.full(len(reading.turns), each, np.float32) for each in whole)
        readings.append(replace(reading, log_odds=odds | {UNSOLVED: unsolved, BAD_CALL: bad}))
    return readings


def labels_of(call: LabelledCall, reading: Reading) -> list[MoodLabel]:
    return labelled(inputs_of(call.dialogue, reading), call.headers["mood"].split())


def read_endings(folder: Path) -> list[MoodLabel]:
    """Customers' last turns, without a call. `fixtures/README.md` has the format."""
    lines = (folder / "endings.txt").read_text(encoding="utf-8").splitlines()
    parts = (line.split(": ", 1) for line in lines)
    return [MoodLabel(wording_of(turns.split(" | ")), mood) for mood, turns in parts]


def fit_mood(
    calls: Sequence[LabelledCall], readings: Sequence[Reading], endings: Sequence[MoodLabel]
) -> MoodModel:
    labels = [label for pair in zip(calls, readings, strict=True) for label in labels_of(*pair)]
    # The components come last, since the readings of a server or another model lack them.
    plain = [
        label._replace(inputs={n: x for n, x in label.inputs.items() if n in WITH_ANY_READER})
        for label in labels
    ]
    return MoodModel({}).taught(endings).taught(plain).taught(labels)
