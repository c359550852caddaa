import random
from collections import Counter

import pytest

from callqa.demo.readings import simulated_reading
from ml.assess import assess
from ml.reader.reading import BAD_CALL
from tests.callqa.demo.test_dialogues import RUBRIC, compose_many

CONDUCT = ("courteous", "no_misleading", "understands_need", "no_brush_off", "resolved")


@pytest.fixture(scope="module")
def read_calls():
    rng = random.Random(0)
    calls = [call for call in compose_many(200, skill=0.5) if call.scorable]
    return [(call, simulated_reading(call.labels, rng)) for call in calls]


def test_the_same_seed_gives_the_same_reading():
    [call] = compose_many(1, skill=0.5)
    first, again, other = (simulated_reading(call.labels, random.Random(n)) for n in (1, 1, 2))
    assert first.to_bytes() == again.to_bytes() != other.to_bytes()


def test_answers_are_mostly_right_and_leave_reviewers_something_to_correct(read_calls):
    pairs = Counter()
    for call, reading in read_calls:
        found = assess(call.dialogue, RUBRIC, reading=reading)
        assert found.score is not None
        pairs.update((call.truth[key], found.findings.answers[key].value) for key in CONDUCT)
    assert 0 < pairs["no", "yes"] < pairs["no", "no"] / 5
    assert 0 < pairs["yes", "no"] < pairs["yes", "yes"] / 30
    assert 0 < pairs["yes", "unsure"] < pairs["yes", "yes"] / 10


def test_calls_with_a_brush_off_look_worse(read_calls):
    def mean_chance(answer):
        own = [r.highest(BAD_CALL) for c, r in read_calls if c.truth["no_brush_off"] == answer]
        return sum(own) / len(own)

    assert mean_chance("no") > 2 * mean_chance("yes")


def test_self_harm_is_never_missed_or_invented(read_calls):
    assert max(reading.highest("self_harm") for _, reading in read_calls) < 0.001
    hint = [{"self_harm": None}]
    readings = [simulated_reading(hint, random.Random(seed)) for seed in range(100)]
    assert min(reading.highest("self_harm") for reading in readings) > 0.6
