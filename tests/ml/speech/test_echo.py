import numpy as np
import pytest
from scipy.signal import fftconvolve

from ml.speech.activity import find_speech
from ml.speech.audio import BLOCK, RATE
from ml.speech.channels import CopyDetector
from ml.speech.echo import without_echo
from ml.speech.playback import write_playback
from tests.ml.speech.sounds import BANK, DEMO, decoded, loudness, pcm, script, write_wav

TALK_OVER = DEMO / "recordings" / "talk-over.opus"


def late(sound, seconds):
    return np.pad(sound, (int(seconds * RATE), 0))[: len(sound)]


def in_a_room(sound):
    ring = np.random.default_rng(0).normal(0, 0.05, 2400) * np.exp(-np.arange(2400) / 500)
    return fftconvolve(sound, np.r_[1, ring] / np.linalg.norm(np.r_[1, ring]))[: len(sound)]


def speech_in(channels):
    """For each channel, whether it has speech in each hundredth of a second."""
    found = np.zeros((2, len(channels[0]) * 100 // RATE), bool)
    for own, stretches in zip(found, find_speech(channels), strict=True):
        for stretch in stretches:
            own[int(stretch.start * 100) : int(stretch.end * 100)] = True
    return found


def is_mono(*channels):
    copies, both = CopyDetector(), pcm(*channels)
    for start in range(0, both.shape[1], BLOCK):
        copies.add(both[:, start : start + BLOCK])
    return copies.is_mono


@pytest.mark.parametrize(
    ("into_agent", "into_customer"),
    [
        (lambda sound: 0, lambda sound: 0.7 * late(sound, 0.003)),
        (lambda sound: 0, lambda sound: -0.7 * late(sound, 1)),
        (lambda sound: 0.7 * late(sound, 0.9), lambda sound: 0.7 * late(sound, 0.3)),
        (lambda sound: 0, lambda sound: 0.7 * late(in_a_room(sound), 0.3)),
    ],
    ids=["speakerphone", "a second late", "both ways", "a room"],
)
def test_an_echo_is_taken_out_and_what_is_said_over_it_stays(into_agent, into_customer):
    agent, customer = clean = decoded(TALK_OVER)[:, : 30 * RATE] // 2
    leaky = pcm(agent + into_agent(customer), customer + into_customer(agent))
    assert not is_mono(*leaky)
    found, expected = speech_in(without_echo(leaky)), speech_in(clean)
    assert (found != expected).sum() < 0.08 * expected.sum()


def test_channels_without_an_echo_are_left_as_they_are():
    assert np.array_equal(without_echo(decoded(TALK_OVER)), decoded(TALK_OVER))


@pytest.mark.parametrize("seconds", [0.005, 0.04])
def test_a_late_copy_is_mono(seconds):
    mix = decoded(BANK).mean(axis=0)
    assert is_mono(mix, 0.8 * late(mix, seconds))
    assert is_mono(late(mix, seconds), mix)


def test_a_customer_who_hardly_speaks_under_a_loud_leak_is_not_lost_as_a_copy():
    agent, customer = decoded(BANK).astype(float)
    customer[int((script(BANK)[1]["start"] + 1) * RATE) :] = 0
    assert not is_mono(agent, customer + 0.7 * agent)


def test_the_echo_of_what_is_muted_is_muted_too(tmp_path):
    agent, customer = decoded(BANK)
    path = write_wav(tmp_path / "a.wav", agent + 0.5 * late(customer, 1), customer)
    line = script(BANK)[1]
    write_playback([path], tmp_path / "a.mp3", [(line["start"], line["end"])])
    after = slice(int(line["end"] * RATE), int((line["end"] + 0.9) * RATE))
    assert loudness(decoded(path)[0, after]) > 300
    assert loudness(decoded(tmp_path / "a.mp3")[0, after]) < 10
