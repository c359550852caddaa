"""Who spoke, in calls joined from the demo's lines. The words are given, so no model runs."""

from functools import cache
from types import SimpleNamespace

import numpy as np
import pytest

from ml.speech.activity import find_speech
from ml.speech.audio import RATE
from ml.speech.frames import Stretch
from ml.speech.sounds import find_music
from ml.speech.speakers.attribution import attributed
from ml.speech.speakers.transfers import second_agent
from ml.speech.windows import Phrase
from tests.ml.speech.sounds import DEMO, decoded, music, pcm, script

# Three voices, each as a call and a part in it. The two women have one pitch and one line.
CAST = {
    "woman": ("double-charge", "agent"),
    "man": ("double-charge", "customer"),
    "briton": ("announced-hold", "agent"),
}
HELLO = "My name is Dana, how can I help you?"
TALK = [
    ("woman", HELLO, "agent"),
    ("man", "I was charged twice on my card.", "customer"),
    ("woman", "Could I have your account number?", "agent"),
    ("man", "I need to find my letter.", "customer"),
    ("woman", "Let me check that for you.", "agent"),
]
CLOSE = [
    ("man", "I would like my money back.", "customer"),
    ("woman", "Is there anything else I can do?", "agent"),
]
TUNE = ("music", "[music]", "recording")


@cache
def sounds_of(voice):
    name, part = CAST[voice]
    path = DEMO / "recordings" / f"{name}.opus"
    channel = decoded(path)[int(part == "customer")]
    lines = [line for line in script(path) if line["speaker"] == part]
    sounds = [channel[int(line["start"] * RATE) : int(line["end"] * RATE)] for line in lines]
    return [sound[: 4 * RATE] for sound in sounds if len(sound) > 2 * RATE]


def who_spoke(lines, *, mono, prompts=()):
    """Each line's role, or its voice if it is neither party's. The man is on the right."""
    sound, phrases, at = np.zeros((2, 90 * RATE)), ([], []), RATE
    for number, (voice, text, _) in enumerate(lines):
        own = [music(6)] if voice == "music" else sounds_of(voice)
        said = own[sum(line[0] == voice for line in lines[:number]) % len(own)]
        side = int(voice == "man")
        sound[side, at : at + len(said)] = said
        if voice != "music":
            stretch = Stretch(at / RATE, (at + len(said)) / RATE)
            phrases[0 if mono else side].append(Phrase.of(text, stretch))
        at += len(said) + int(0.8 * RATE)
    channels = pcm(sound[:, :at].sum(axis=0)) if mono else pcm(*sound[:, :at])
    tunes = find_music(zip(channels, find_speech(channels), strict=True))
    found = attributed(channels, phrases[: len(channels)], tunes, "left", prompts)
    return [line.voice if line.speaker == "other" else str(line.speaker) for line in found]


def prompt(text):
    return ("briton", text, "recording")


def colleague(text):
    return ("briton", text, "second agent")


CALLS = {
    "a menu and a queue": [
        prompt("Thank you for calling."),
        prompt("For payments, press two."),
        TUNE,
        prompt("We will not keep you long."),
        *TALK,
    ],
    "the customer talks to the menu": [
        prompt("In a few words, how can I help you?"),
        ("man", "A refund.", "customer"),
        prompt("Please hold for the next available agent."),
        *TALK,
    ],
    "the agent gives the notice": [("woman", "This call may be recorded.", "agent"), *TALK],
    "a menu in unknown words": [prompt("Croeso i'r banc."), TUNE, *TALK],
    "an announcement on hold": [
        *TALK,
        TUNE,
        prompt("Did you know that we have an app?"),
        TUNE,
        ("woman", "Thank you for holding.", "agent"),
        *CLOSE,
    ],
    "the agent checks in during a hold": [
        *TALK,
        TUNE,
        ("woman", "Still looking, just wait.", "agent"),
        TUNE,
        *CLOSE,
    ],
    "a survey at the end": [*TALK, *CLOSE, TUNE, prompt("To rate this call, press one.")],
    "the agent says press one": [*TALK, CLOSE[0], ("woman", "Now press one on it.", "agent")],
    "the customer quotes the menu": [
        ("man", "It told me to press two.", "customer"),
        *TALK,
    ],
    "an agent who gives no name says press one": [
        ("woman", "Yes, what is it?", "agent"),
        TALK[1],
        ("woman", "Go to the main menu and press one.", "agent"),
        *TALK[3:],
        *CLOSE,
    ],
    "a menu before an agent who gives no name": [
        prompt("For payments, press two."),
        TUNE,
        ("woman", "Yes, what is it?", "agent"),
        *TALK[1:],
        *CLOSE,
    ],
    "a cold transfer": [
        *TALK,
        TUNE,
        colleague("Billing, this is Kim speaking."),
        CLOSE[0],
        colleague("Is there anything else I can do?"),
    ],
    "a warm transfer": [
        *TALK[:-1],
        ("woman", "I will transfer you to billing.", "agent"),
        TUNE,
        colleague("Kim speaking, how can I help you?"),
        ("woman", "Kim, this customer needs a refund from you.", "agent"),
        CLOSE[0],
        colleague("Is there anything else I can do?"),
    ],
    "the same agent is back": [
        *TALK[:-1],
        ("woman", "I will try to transfer you.", "agent"),
        TUNE,
        ("woman", "Hello, this is Dana again.", "agent"),
        *CLOSE,
    ],
}


@pytest.mark.parametrize("mono", [False, True], ids=["stereo", "mono"])
@pytest.mark.parametrize("name", CALLS)
def test_every_line_goes_to_whoever_said_it(name, mono):
    assert who_spoke(CALLS[name], mono=mono) == [who for *_, who in CALLS[name]]


def test_a_notice_is_a_recording_if_its_voice_is_not_the_agents():
    lines = [("man", "This call may be recorded.", "recording"), TALK[0], TALK[2], TALK[4]]
    assert who_spoke(lines, mono=True)[:2] == ["recording", "agent"]


def test_a_prompt_with_no_telling_words_is_known_from_other_calls():
    lines = [prompt("Oakfield, the bank that listens."), ("man", "Hm.", "customer"), *TALK]
    assert who_spoke(lines, mono=False)[0] == "agent"
    assert (
        who_spoke(lines, mono=False, prompts={"oakfield the bank that listens"})[0] == "recording"
    )


@pytest.mark.parametrize("mono", [False, True], ids=["stereo", "mono"])
def test_a_scripted_greeting_is_the_agents_although_the_menu_has_its_words(mono):
    lines = [("woman", "Thank you for calling Oakfield.", "agent"), *TALK[1:], *CLOSE]
    found = who_spoke(lines, mono=mono, prompts={"thank you for calling oakfield"})
    assert found == [who for *_, who in lines]


@pytest.mark.parametrize(
    "text",
    [
        "This is already in the post.",
        "Stop speaking, will you?",
        "Thanks, how can I help you?",
        "Can I get you to spell that?",
    ],
)
def test_everyday_words_are_no_sign_of_a_second_agent(text):
    said = [HELLO, text, "Let me check that for you."]
    pieces = [Phrase.of(line, Stretch(8 * n, 8 * n + 4)) for n, line in enumerate(said)]
    # As unlike as one person sounds when calm and when angry.
    voices = SimpleNamespace(distance=lambda *_: 5.0)
    assert second_agent(pieces, voices, []) == []
