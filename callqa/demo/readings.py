"""Simulated readings of the composed calls, made from the script's tags and not by any model.

The real reader would take hours over a month of calls. These have its kinds of mistake, so that
reviewers have something to correct, but their rates are made up and say nothing of its accuracy.
"""

import math
import random
from collections import defaultdict
from collections.abc import Sequence

from callqa.calls.models import Call
from callqa.demo.script_book import BAD, Label
from callqa.judge.models import StoredReading
from ml.patterns.heads import ALERTS, FAULTS, HEADS, UNSOLVED
from ml.reader.alerts import SELF_HARM
from ml.reader.reading import BAD_CALL, Reading

READER = "The demo's simulation (no model read this call)"

# The ranges from which a line's probability is drawn.
SURE, UNCERTAIN, UNSEEN = (0.7, 0.99), (0.25, 0.5), (0.005, 0.1)
# How often each of those three is drawn, for a line that shows a head and for one that seems to.
FOR_PLAIN, FOR_SUBTLE, FOR_LOOKALIKE = (95, 4, 1), (80, 13, 7), (1, 3, 96)
SUBTLE = {*FAULTS, *ALERTS}
# For each head, the tag of the innocent lines that it is mistaken for.
LOOKALIKES = {
    "asks_secret": "asks_identity",
    "not_listening": "clarifies",
    "vague": "solution",
    "false_promise": "next_steps",
    "rudeness": "brush_off",
    "vulnerable": "trouble",
    "complaint": "unresolved",
    UNSOLVED: "upset",
}


def store_simulated_reading(call: Call, labels: Sequence[Label], rng: random.Random) -> None:
    # With no basis, it is never used to train the real reader's heads.
    data = simulated_reading(labels, rng).to_bytes()
    StoredReading.objects.create(call=call, reader=READER, data=data)


def simulated_reading(labels: Sequence[Label], rng: random.Random) -> Reading:
    """A reading of a call whose utterances have these true labels."""
    chances: dict[str, dict[int, float]] = defaultdict(dict)
    for index, label in enumerate(labels):
        for head, quality in label.items():
            if head in HEADS:
                chances[head][index] = rng.uniform(*_range_for(head, quality, rng))
    for head, tag in LOOKALIKES.items():
        if lines := [n for n, label in enumerate(labels) if tag in label and head not in label]:
            chances[head][rng.choice(lines)] = rng.uniform(*_draw_range(FOR_LOOKALIKE, rng))
    fault = max((chance for head in FAULTS for chance in chances[head].values()), default=0)
    unsolved = max(chances[UNSOLVED].values(), default=0)
    log_odds = rng.gauss(3.5 * fault + 2 * unsolved - 2.8, 0.7)
    chances[BAD_CALL][0] = 1 / (1 + math.exp(-log_odds))
    return Reading.from_chances(len(labels), chances)


def _range_for(head: str, quality: str | None, rng: random.Random) -> tuple[float, float]:
    if head == SELF_HARM:
        # The month has only one, and the visitor must get to see its alert.
        return SURE
    if quality == BAD:
        return UNCERTAIN
    return _draw_range(FOR_SUBTLE if head in SUBTLE else FOR_PLAIN, rng)


def _draw_range(weights: Sequence[int], rng: random.Random) -> tuple[float, float]:
    return rng.choices((SURE, UNCERTAIN, UNSEEN), weights)[0]
