import re

import pytest

from ml.dialogue import RECORDED, SECOND_AGENT, Dialogue, Speaker, Utterance
from ml.redaction.redact import redact, redact_text
from tests.ml.redaction.dialogues import redacted


def test_a_name_that_is_asked_for_with_an_address_stays():
    lines = ("A: And your name and postcode?", "C: Colin Achebe, LE3 2RR.")
    assert redacted(*lines)[1] == "Colin Achebe, [address]."
    lines = ("A: Your name and address?", "C: Neil Sturgess, flat nine Harker House, on Elm Lane.")
    assert redacted(*lines)[1] == "Neil Sturgess, [address]."


def test_names_are_masked_only_when_asked_for():
    lines = (
        "A: Thanks for calling Northwind, this is Dana. May I have your name?",
        "C: Priya Raman.",
        "A: Thank you, Ms. Raman. I'll call on Monday, Priya.",
        "C: Fine, Dana.",
    )
    assert redacted(*lines) == [line[3:] for line in lines]
    assert redacted(*lines, names=True) == [
        "Thanks for calling Northwind, this is [name]. May I have your name?",
        "[name].",
        "Thank you, Ms. [name]. I'll call on Monday, [name].",
        "Fine, [name].",
    ]


@pytest.mark.parametrize(
    "said",
    [
        "It's <<Clara>> on the line.",
        "This is <<Jun>>. Your plan renews on Jun 5.",
        "You're through to <<May>> at Northwind. You may pay in May.",
        "Northwind support, <<Will>> speaking.",
        "You've reached <<Tomas>> in billing.",
        "Okay, <<Priya>>, let me look. Anything else, <<Marco>>?",
        "Remind me who I'm talking to? Sorry, who's calling again?",
        "It is not in your name so I will not be able to say.",
        "Dear Ladies and Gentlemen.",
        "That's spelled <<N G U Y E N>>.",
        "It's Monday, and it's Visa only. Okay, Tuesday, then.",
    ],
)
def test_names_are_found_however_people_give_them(said):
    masked = redact_text(re.sub("<<|>>", "", said), names=True)
    assert masked == re.sub("<<.*?>>", "[name]", said)


def test_a_speaker_labelled_by_phone_number_is_relabelled():
    voices = ["Dana", "+1 715 555 0142", "kim@example.org", "1555****00"]
    chat = Dialogue(tuple(Utterance(Speaker.UNKNOWN, "Hi.", voice=voice) for voice in voices))
    safe = [utterance.voice for utterance in redact(chat).dialogue.utterances]
    assert safe == ["Dana", "Party 2", "Party 3", "Party 4"]


def test_the_transcribers_own_voices_are_no_names():
    voices = ["voice 1", "mono", RECORDED, SECOND_AGENT]
    said = "My voice is on the recording."
    call = Dialogue(tuple(Utterance(Speaker.UNKNOWN, said, voice=voice) for voice in voices))
    assert redact(call, names=True).dialogue == call
