import numpy as np
import pytest

from ml.dialogue import Dialogue, Speaker, Utterance
from ml.redaction.keypad import Keying, find_keying, silence_keying, with_keypad_lines
from ml.speech.audio import RATE, read_blocks
from tests.ml.speech.sounds import SHORT

CARD = "4539148803436467#"


def chord(pitches, seconds, level=3000):
    moments = np.arange(round(seconds * RATE)) / RATE
    return sum(level * np.sin(2 * np.pi * pitch * moments) for pitch in pitches)


def keyed(keys, held=0.1, pause=0.3, level=3000, off=1.0):
    """The sound, and the seconds at which each tone starts and ends."""
    sounds = []
    for row, column in (divmod("123456789*0#".index(key), 3) for key in keys):
        pitches = off * np.array([(697, 770, 852, 941)[row], (1209, 1336, 1477)[column]])
        sounds += [np.zeros(round(pause * RATE)), chord(pitches, held, level)]
    ends = [(n + 1) * (held + pause) for n in range(len(keys))]
    return np.concatenate([*sounds, np.zeros(RATE)]), [(end - held, end) for end in ends]


def found_in(*channels):
    return find_keying([[channel.astype(np.int16) for channel in channels]], RATE)


def all_covered(tones, keyings):
    return all(any(k.start <= start and end <= k.end for k in keyings) for start, end in tones)


@pytest.fixture(scope="module")
def speech():
    return np.hstack(list(read_blocks([SHORT]))).astype(float).sum(axis=0)


@pytest.mark.parametrize(
    "style",
    [
        {},
        {"held": 0.04, "pause": 0.04},
        {"held": 0.6, "pause": 1.7},
        {"level": 40},
        {"off": 1.015},
        {"off": 0.985},
    ],
)
@pytest.mark.parametrize("keys", ["123456789*0#", "5"])
def test_every_key_is_found_however_it_is_pressed(keys, style):
    sound, tones = keyed(keys, **style)
    noise = np.random.default_rng(0).normal(0, style.get("level", 3000) / 8, len(sound))
    assert all_covered(tones, found_in(sound + noise))


def test_keys_are_found_while_somebody_talks_over_them(speech):
    sound, tones = keyed(CARD, level=1500)
    talk = np.resize(speech[np.convolve(np.abs(speech), np.ones(800) / 800, "same") > 150], 200_000)
    assert all_covered(tones, found_in(sound + 1500 * talk[: len(sound)] / talk.std()))


def test_a_recording_gives_the_same_in_blocks_as_whole():
    sound = keyed(CARD, pause=1.1)[0].astype(np.int16)
    blocks = [[sound[at : at + 7001]] for at in range(0, len(sound), 7001)]
    assert find_keying(blocks, RATE) == found_in(sound)


def test_speech_holds_no_keys(speech):
    assert found_in(speech) == []


@pytest.mark.parametrize("seed", range(3))
def test_music_and_ringing_hold_no_keys(seed):
    chance = np.random.default_rng(seed)
    bars = [chord([440, 480], 2), chord([350, 440], 1), chord([1400], 0.5)]
    for note in chance.integers(-12, 15, 60):
        triad = 440 * 2 ** ((note + np.array([0, chance.choice([3, 4]), 7])) / 12)
        bar = sum(chord(triad * overtone, 0.25, 2000 / overtone) for overtone in (1, 2, 3))
        bars.append(bar * np.exp(-np.arange(len(bar)) / 4000))
    assert found_in(np.concatenate(bars)) == []


def test_silencing_leaves_the_other_channel_and_the_speech_alone(speech):
    sound, _ = keyed(CARD)
    typed = np.concatenate([sound, speech]).astype(np.int16)
    other = np.resize(speech, len(typed)).astype(np.int16)
    channels = [other.copy(), typed.copy()]

    assert [keying.channel for keying in silence_keying(channels, RATE)] == [1]
    assert np.array_equal(channels[0], other)
    assert not channels[1][: len(sound)].any()
    assert np.array_equal(channels[1][len(sound) :], typed[len(sound) :])


def test_each_entry_is_one_line_of_whoever_typed_it():
    said = (
        Utterance(Speaker.OTHER, "For payments, press two.", 0, 2, voice="left"),
        Utterance(Speaker.AGENT, "Please type the number.", 10, 12, voice="left"),
        Utterance(Speaker.CUSTOMER, "Done.", 30, 31, voice="right"),
    )
    keyings = [(3, 3.3, 1, 9), (13, 15, 1, 9), (13.5, 15.5, 0, 1), (17, 19, 1, 9), (40, 41, 0, 9)]
    lines = with_keypad_lines(Dialogue(said), [Keying(*each) for each in keyings]).utterances
    assert [(u.speaker.value, u.text, u.start, u.end) for u in lines[1::2]] == [
        ("other", "[keypad]", 3, 3.3),
        ("customer", "[keypad]", 13, 19),
        ("agent", "[keypad]", 40, 41),
    ]
    assert lines[::2] == said
