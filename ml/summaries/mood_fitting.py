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
from ml.summaries.mood import MoodLabel, MoodModel
from ml.summaries.mood_inputs import END, START, inputs_of
from ml.summaries.sentences import sentences_of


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


def labels_of(call: LabelledCall, reading: Reading | None) -> list[MoodLabel]:
    inputs = inputs_of(call.dialogue, sentences_of(call.dialogue, reading), reading)
    moods = zip((START, END), call.headers["mood"].split(), strict=True)
    return [MoodLabel(inputs[edge], mood) for edge, mood in moods if inputs]


def fit_mood(calls: Sequence[LabelledCall], readings: Sequence[Reading]) -> MoodModel:
    read = [x for pair in zip(calls, readings, strict=True) for x in labels_of(*pair)]
    unread = [x for call in calls for x in labels_of(call, None)]
    # First without the components, which the readings of a server or another model lack.
    plain = [
        label._replace(inputs={n: x for n, x in label.inputs.items() if n.startswith("reading.")})
        for label in read
    ]
    return MoodModel({}).taught(plain + unread).taught(read)
