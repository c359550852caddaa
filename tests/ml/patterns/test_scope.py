from dataclasses import replace

import pytest

from ml.assess import assess
from ml.dialogue import SECOND_AGENT
from tests.ml.rubric.samples import STARTER, read_call, values

MIDDLE = [
    "C 7-10: I would like to know when the shop closes.",
    "A 11-13: It closes at six this evening.",
    "C 14-16: And on Sundays, is it the same?",
    "A 17-19: On Sundays it closes at four.",
    "C 20-22: And on the holidays as well?",
    "A 23-25: Yes, on the holidays as well.",
    "C 26-28: And at the other branch?",
    "A 50-52: That one never closes at all.",
    "C 53-55: That is good to know.",
]


def answers(*lines):
    dialogue, reading = read_call(*lines)
    return values(assess(dialogue, STARTER, reading=reading))


@pytest.mark.parametrize(
    ("lines", "name", "swearing"),
    [
        (MIDDLE, "no", "yes"),
        (["A? 0-2: [not understood]", *MIDDLE], "unsure", "yes"),
        (["A? 0-6: [not understood]", *MIDDLE], "unsure", "unsure"),
        (["A? 0-6: [not understood]", "A 6-7: My name is Dana.", *MIDDLE], "yes", "unsure"),
        (["C? 0-6: [not understood]", *MIDDLE], "no", "yes"),
        ([*MIDDLE, "A? 100-102: [not understood]"], "no", "yes"),
    ],
)
def test_finding_nothing_in_speech_without_words_is_unsure(lines, name, swearing):
    found = answers(*lines)
    assert (found["agent_name"], found["no_profanity"]) == (name, swearing)


def test_an_agent_whose_call_is_taken_over_does_not_fail_to_close_it():
    assert answers(*MIDDLE)["anything_else"] == "no"
    dialogue, reading = read_call(*MIDDLE, "O 70-72: Billing, what the hell is it?")
    *first, second = dialogue.utterances
    dialogue = replace(dialogue, utterances=(*first, replace(second, voice=SECOND_AGENT)))
    found = values(assess(dialogue, STARTER, reading=reading))
    assert (found["anything_else"], found["no_profanity"]) == ("na", "yes")
