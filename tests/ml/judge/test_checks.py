import numpy as np
import pytest

from ml.judge.checks import WithOffsets, expected_by_answer, fit_offset, spanning
from ml.judge.judgement import question_digest
from ml.judge.precedents import Precedent, learn
from ml.judge.probes import STATE_SIZE
from ml.reader.lines import readable_lines
from tests.ml.judge.samples import CALL, REFUNDED


def scores(*odds):
    return [[each / 2, -each / 2] for each in odds]


def test_the_chosen_calls_hold_both_ends_and_the_middle():
    expected = [*np.linspace(0.9, 1, 55), 0.01, 0.02, 0.03, 0.45, 0.55]
    chosen = spanning(expected, 20)
    assert len(set(chosen)) == 20
    assert {54, 55, 56, 57, 58, 59} <= set(chosen)
    assert len([at for at in chosen if 15 < at < 50]) >= 3


@pytest.mark.parametrize("calls", [0, 7, 20, 21])
def test_a_small_or_uniform_pool_gives_what_it_has(calls):
    assert len(set(spanning([0.9] * calls, 20))) == min(calls, 20)


def test_a_server_s_answers_are_ordered_by_their_confidence():
    said = [("no", 0.9), ("no", 0.6), ("na", 0.9), ("yes", 0.6), ("yes", 0.9)]
    expected = [expected_by_answer(REFUNDED, *each) for each in said]
    assert expected == pytest.approx([0.05, 0.2, 0.5, 0.8, 0.95])


def test_an_offset_undoes_a_leaning_towards_yes():
    values = ["no"] * 6 + ["yes"] * 14
    (yes, no), answers = fit_offset(REFUNDED, scores(*[3] * 6, *[9] * 14), values)
    assert answers == values
    assert 3 < no - yes < 9


def test_a_call_has_no_part_in_the_offset_that_it_is_measured_with():
    table, others = scores(*[0.5] * 9), ["yes"] * 4 + ["no"] * 4
    assert (
        len({fit_offset(REFUNDED, table, [*others, own])[1][-1] for own in ("yes", "no", "na")})
        == 1
    )


def test_precedents_for_a_question_supersede_its_offset():
    lines, features = readable_lines(CALL), np.zeros((3, 1 + STATE_SIZE), np.float16)
    taught = learn(Precedent(REFUNDED, lines, features, value) for value in ("yes", "no"))
    offsets = {question_digest(REFUNDED): [-2, 2]}
    assert WithOffsets({}, offsets).leaning(REFUNDED, lines, features).tolist() == [-2, 2]
    leaning = WithOffsets(taught.weights, offsets).leaning(REFUNDED, lines, features)
    assert leaning == pytest.approx([0, 0], abs=0.01)
