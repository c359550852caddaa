import numpy as np

from ml.reasons.rising import rose

BEFORE = {"bill": 400, "move": 400, "outage": 40}


def test_a_reason_that_leapt_rose():
    assert rose({"bill": 100, "move": 100, "outage": 40}, BEFORE, 1 / 4) == ["outage"]


def test_a_busy_week_raises_nothing():
    assert rose({"bill": 300, "move": 300, "outage": 30}, BEFORE, 1 / 4) == []


def test_the_end_of_an_outage_raises_nothing():
    assert rose({"bill": 100, "move": 100}, BEFORE | {"outage": 2000}, 1 / 4) == []


def test_nothing_rises_without_earlier_weeks():
    assert rose({"bill": 100}, {}, 1 / 4) == []


def test_chance_alone_seldom_raises_any_of_many_reasons():
    rng = np.random.default_rng(0)
    weeks = [[dict(enumerate(rng.poisson(n, 50))) for n in (20, 80)] for _ in range(60)]
    assert sum(bool(rose(now, before, 1 / 4)) for now, before in weeks) <= 3
