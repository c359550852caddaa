"""Fitting the shipped mood model on the reader's labelled calls."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ml.patterns.heads import UNSOLVED
from ml.reader.fitting import cross_fit
from ml.reader.heads import Heads
from ml.reader.labelled_calls import LabelledCall
from ml.reader.prompt import turns_of
from ml.reader.reading import BAD_CALL, Reading
from ml.reader.states import States
from ml.summaries.mood import MoodLabel, MoodModel, labelled
from ml.summaries.mood_inputs import OF_HEADS, inputs_of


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


def fit_mood(calls: Sequence[LabelledCall], readings: Sequence[Reading]) -> MoodModel:
    labels = [label for pair in zip(calls, readings, strict=True) for label in labels_of(*pair)]
    # First without the components, which the readings of a server or another model lack.
    plain = [
        label._replace(inputs={name: x for name, x in label.inputs.items() if name in OF_HEADS})
        for label in labels
    ]
    return MoodModel({}).taught(plain).taught(labels)
