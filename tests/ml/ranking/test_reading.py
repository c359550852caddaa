from dataclasses import replace

import numpy as np
import pytest

from ml.assess import Models, assess
from ml.dialogue import Dialogue, Speaker, Utterance
from ml.patterns.heads import HEADS
from ml.ranking.reading import SIGNS, p_bad_of
from ml.reader.reading import BAD_CALL, NEVER, Reading
from ml.reader.tuning import Tuning

SAID = ["Good morning, how can I help you today?", "I would like to move my delivery to Friday."]
CALL = Dialogue(tuple(map(Utterance, [Speaker.AGENT, Speaker.CUSTOMER] * 3, SAID * 3)))
ORDINARY = dict.fromkeys([*HEADS, BAD_CALL], -5.0) | {
    sign.head: sign.ordinary for sign in SIGNS.values()
}


def reading(**log_odds):
    odds = {head: np.full(6, x, np.float32) for head, x in (ORDINARY | log_odds).items()}
    turns = np.arange(6, dtype=np.int32).repeat(2).reshape(-1, 2)
    return Reading(turns, odds, np.zeros((6, 1), np.float16), "basis")


def test_misconduct_comes_first_then_a_let_down_and_a_pleased_customer_last():
    calls = [
        reading(rudeness=2, bad_call=2, satisfied=-3),
        reading(unsolved=4, satisfied=-5),
        reading(),
        reading(satisfied=-3),
    ]
    assert [p_bad_of(each) for each in calls] == pytest.approx([0.98, 0.63, 0.19, 0.1], abs=0.01)


def test_a_customer_who_ends_pleased_is_less_let_down_than_one_who_began_so():
    rising = np.linspace(-6, -2, 6)
    assert p_bad_of(reading(satisfied=rising)) < p_bad_of(reading(satisfied=rising[::-1]))


def test_a_servers_reading_keeps_its_own_estimate():
    assert p_bad_of(Reading.from_chances(6, {BAD_CALL: {5: 0.38}})) == pytest.approx(0.38)


def test_a_customer_who_is_never_heard_shows_no_sign_of_a_let_down(form):
    unheard = {key: NEVER for key, head in HEADS.items() if head.speaker == "customer"}
    one_side = Dialogue(tuple(Utterance(Speaker.AGENT, SAID[0]) for _ in range(6)))
    risk = assess(one_side, form, reading=reading(unsolved=4, **unheard)).risk
    assert risk.p_bad == pytest.approx(0.007, abs=0.001)
    assert not any("unsolved" in reason.text for reason in risk.reasons)


def test_the_reader_gives_no_estimate_where_the_speakers_are_not_told_apart(form):
    mono = Dialogue(tuple(Utterance(Speaker.UNKNOWN, text) for text in SAID * 3))
    risk = assess(mono, form, reading=reading(unsolved=4, bad_call=4)).risk
    assert (risk.p_bad, risk.value is None) == (None, False)


@pytest.mark.parametrize(
    ("log_odds", "reasons"),
    [
        ({"unsolved": 3}, ["signs that the problem was left unsolved"]),
        ({"satisfied": -5.5}, ["little sign that customer is satisfied"]),
        ({"complaint": -2.5}, []),
        ({"rudeness": 2, "bad_call": 2}, ["signs that agent is rude"]),
    ],
)
def test_only_what_a_listener_can_find_is_a_reason(form, log_odds, reasons):
    risk = assess(CALL, form, reading=reading(**log_odds)).risk
    assert [reason.text for reason in risk.reasons] == reasons


def test_tuning_the_heads_does_not_shift_the_readers_estimate(form):
    tuned = replace(Models(), tuning=Tuning("basis", {"satisfied": np.array([0, 3], np.float32)}))
    risks = [assess(CALL, form, models, reading=reading()).risk for models in (Models(), tuned)]
    assert risks[0] == risks[1]
