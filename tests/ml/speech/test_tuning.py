import wave
from dataclasses import replace

import numpy as np
import pytest

from ml.dialogue import Dialogue, Speaker, Utterance
from ml.speech.audio import RATE
from ml.speech.tuning.comparison import Errors, errors_in, objection, often_misheard
from ml.speech.tuning.examples import examples_in
from ml.speech.wer import WordErrors
from tests.ml.speech.corrected import corrected

CALL = corrected("""
    Agent: Thank you for calling {Firmway>Fernway}.
    Customer: My {cart>card} is [card number].
    Agent: Is that {[PIN]>four one}?
    Customer: It is {wrong>(inaudible)}.
    Agent: I can see the payment{.>!}
    Customer: Thanks a {lot>million}.
""")


def test_lines_that_hold_or_held_a_mask_or_a_note_are_not_learned_from():
    assert (CALL.clear_lines, CALL.clear_corrections) == ([0, 4, 5], [0, 5])


@pytest.mark.parametrize(("start", "is_clear"), [(1, True), (2, False), (9, False), (9.5, True)])
def test_a_line_is_left_out_if_the_other_partys_secret_mutes_any_of_it(start, is_clear):
    lines = list(CALL.dialogue.utterances[:2])
    lines[0] = replace(lines[0], start=start, end=start + 3)
    call = replace(CALL, dialogue=Dialogue(tuple(lines)), originals={0: CALL.originals[0]})
    assert call.clear_corrections == [0] * is_clear


def test_a_correction_too_long_to_have_been_said_is_a_remark():
    assert corrected(f"Agent: {{Yes>{'he was rude here ' * 7}}}.").clear_lines == []


def test_examples_hold_each_partys_own_sound_and_none_of_a_masked_line(tmp_path):
    levels = np.zeros((30 * RATE, 2), np.int16)
    for at in range(6):
        levels[5 * at * RATE : (5 * at + 3) * RATE, at % 2] = 1000 + at
    with wave.open(str(tmp_path / "call.wav"), "wb") as wav:
        wav.setparams((2, 2, RATE, 0, "NONE", ""))
        wav.writeframes(levels.tobytes())
    agent, customer = examples_in(CALL, tmp_path / "call.wav")
    assert agent.lines == (
        ("Thank you for calling Fernway.", True),
        ("I can see the payment!", False),
    )
    assert customer.lines == (("Thanks a million.", True),)
    assert (set(agent.samples), set(customer.samples)) == ({0, 1000, 1004}, {0, 1005})


def test_errors_fall_to_their_lines_however_the_new_hearing_parts_them():
    call = corrected("""
        Agent: This is {Firmway>Fernway} Energy.
        Customer: My PIN is [PIN].
        Agent: How can I help?
        Customer: My bill is too high.
        Agent: Firmway will refund it.
    """)
    heard = [
        ("right", "My pin is"),
        ("left", "This is Fenway energy, how can I"),
        ("right", "My pill is too too high."),
        ("left", "help? Fernway will refund it."),
    ]
    hearing = Dialogue(tuple(Utterance(Speaker.UNKNOWN, t, voice=v) for v, t in heard))
    misheard = often_misheard([call, call])
    assert misheard == {"firmway"}
    assert errors_in([(call, hearing)], misheard) == Errors(WordErrors(1, 4), WordErrors(2, 9))


@pytest.mark.parametrize(
    ("in_corrected", "in_standing", "verdict"),
    [
        (10, 30, ""),
        (10, 38, ""),
        (30, 0, "no better"),
        (10, 41, "other speech worse"),
        (25, 35, "other speech worse"),
    ],
)
def test_a_model_must_win_on_corrections_and_not_lose_it_elsewhere(
    in_corrected, in_standing, verdict
):
    old = Errors(WordErrors(30, 100), WordErrors(30, 1000))
    found = objection(old, Errors(WordErrors(in_corrected, 100), WordErrors(in_standing, 1000)))
    assert found.endswith(verdict)
    assert bool(found) == bool(verdict)
