import pytest

from ml.dialogue import Dialogue, Speaker, Utterance
from ml.speech.notes import SEEM_SWAPPED, notes_on
from tests.factories import GOOD_CALL, POOR_CALL, dialogue


@pytest.mark.parametrize(
    ("speaker", "later", "is_doubted"),
    [
        (Speaker.AGENT, "Billing, my name is Michael.", True),
        (Speaker.AGENT, "Again, my name is Jenifer.", False),
        (Speaker.AGENT, "This is already in the post.", False),
        (Speaker.CUSTOMER, "My name is Michael.", False),
    ],
)
def test_an_agent_with_two_names_may_be_two_people(speaker, later, is_doubted):
    lines = Utterance(Speaker.AGENT, "Hello, my name is Jennifer."), Utterance(speaker, later)
    notes = notes_on(Dialogue(lines), None)
    assert ["two names" in note for note in notes] == [True] * is_doubted


def test_roles_that_the_words_contradict_are_in_doubt():
    swapped = GOOD_CALL.replace("Agent", "X").replace("Customer", "Agent").replace("X", "Customer")
    assert notes_on(dialogue(swapped), None) == [SEEM_SWAPPED]
    assert notes_on(dialogue(GOOD_CALL), None) == notes_on(dialogue(POOR_CALL), None) == []
