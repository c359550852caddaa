import numpy as np
import pytest
from scipy.special import softmax

from ml.judge.judgement import question_digest
from ml.judge.precedents import Precedents, offsets, wording_weights
from ml.reader.lines import readable_lines
from tests.ml.judge.samples import REFUNDED, call


def lines(*said):
    return readable_lines(call(*said))


def precedents(calls, chosen, options=2):
    weights = wording_weights(options, calls, chosen, [1] * len(chosen))
    return Precedents({question_digest(REFUNDED): weights})


def test_it_matters_who_said_the_words():
    calls = [
        lines("Agent: So sorry.", "Customer: Well."),
        lines("Agent: Well.", "Customer: So sorry."),
    ]
    taught = precedents(calls * 5, [0, 1] * 5)
    assert taught.leaning(REFUNDED, lines("Agent: I am sorry.")).argmax() == 0
    assert taught.leaning(REFUNDED, lines("Customer: I am sorry.")).argmax() == 1


def test_a_reworded_question_has_no_precedents():
    taught = precedents([lines("Agent: Done."), lines("Agent: Never.")], [0, 1])
    reworded = REFUNDED.model_copy(update={"title": "Did the agent refuse?"})
    assert taught.leaning(REFUNDED, lines("Agent: Done.")).any()
    assert not taught.leaning(reworded, lines("Agent: Done.")).any()


@pytest.mark.parametrize("chosen", [[2, 0], [3, 0, 1]])
def test_each_of_many_options_gets_its_own_wording(chosen):
    calls = [lines(f"Agent: Option {number}.") for number in chosen]
    taught = precedents(calls * 5, chosen * 5, options=4)
    assert [taught.leaning(REFUNDED, each).argmax() for each in calls] == chosen


@pytest.mark.parametrize(("said", "chosen"), [(["Agent: Done."], [0, 0]), ([], [0, 1])])
def test_one_answer_or_no_words_teach_no_wording(said, chosen):
    assert not wording_weights(2, [lines(*said)] * 2, chosen, [1, 1]).any()


def test_offsets_cure_a_model_that_ranks_well_but_always_says_no():
    scores = np.array([[-2, 0], [-4, 0]] * 50, np.float32)
    shift = offsets(scores, [0, 1] * 50, [1] * 100)
    assert shift[0] - shift[1] == pytest.approx(3, abs=0.1)


def test_two_answers_move_the_model_only_halfway():
    shift = offsets(np.zeros((2, 2), np.float32), [0, 0], [1, 1])
    assert softmax(shift) == pytest.approx([0.75, 0.25])
