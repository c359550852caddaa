import pytest

from ml.dialogue import Dialogue, Speaker, Utterance
from ml.speech.notes import notes_on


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
