import numpy as np
import pytest

from ml.speech.activity import find_speech
from ml.speech.audio import RATE
from ml.speech.frames import FRAME, decibels, framed
from ml.speech.sounds import broken_speech, find_music
from ml.speech.windows import pack
from tests.ml.speech.sounds import BANK, NOT_SPEECH, decoded, greeting, pcm, script, silence


@pytest.mark.parametrize("name", NOT_SPEECH)
def test_other_sounds_are_not_speech_alone_or_mid_call(name):
    sound = NOT_SPEECH[name]
    assert find_speech(pcm(sound)) == [[]]

    call = np.concatenate([greeting(), silence(0.5), sound, silence(0.5), greeting()])
    start = len(greeting()) / RATE + 0.5
    [stretches] = find_speech(pcm(call))
    assert not [s for s in stretches if s.end > start and s.start < start + len(sound) / RATE]
    assert stretches[-1].end == pytest.approx(len(call) / RATE, abs=0.2)


@pytest.mark.parametrize("gain", [1, 0.05])
def test_edges_are_where_the_voice_is_heard_however_quiet(gain):
    sides = find_speech(pcm(*decoded(BANK) * gain))
    for line in script(BANK):
        stretches = sides[line["speaker"] == "customer"]
        assert min(abs(s.start - line["start"]) for s in stretches) < 0.2
        assert min(abs(s.end - line["end"]) for s in stretches) < 0.25


@pytest.mark.parametrize(("gain", "delay"), [(0.2, 0), (0.1, 0.12), (0.03, 0.3)])
def test_the_other_party_leaking_in_is_not_speech(gain, delay):
    clean = decoded(BANK)
    leaky = clean + gain * np.roll(clean[::-1], int(delay * RATE), axis=1)
    for found, expected in zip(find_speech(pcm(*leaky)), find_speech(clean), strict=True):
        seconds = [sum(s.end - s.start for s in side) for side in (found, expected)]
        assert seconds[0] == pytest.approx(seconds[1], rel=0.15)
        assert all(any(s.start < e.end and e.start < s.end for e in expected) for s in found)


def test_talking_over_each_other_is_not_a_leak():
    agent, customer = decoded(BANK)
    start = int(script(BANK)[1]["start"] * RATE)
    quiet = customer[start : start + 4 * RATE] * 0.2
    assert find_speech(pcm(agent[: 4 * RATE], quiet))[1] == find_speech(pcm(quiet))[0] != []


def test_speech_that_the_detector_misses_is_found_by_its_sound():
    samples = greeting()[: len(greeting()) // FRAME * FRAME]
    for sound, is_found in [(samples, True), *((s, False) for s in NOT_SPEECH.values())]:
        frames = framed(pcm(np.concatenate([samples, sound]))[0])
        detected = np.arange(len(frames)) < len(samples) // FRAME
        found = broken_speech(frames, decibels(frames), detected)[~detected]
        assert found.mean() > 0.8 if is_found else not found.any()


@pytest.mark.parametrize("name", NOT_SPEECH)
def test_only_a_tune_is_music(name):
    [call] = pcm(np.concatenate([greeting(), silence(2), NOT_SPEECH[name]]))
    found = find_music([(call, find_speech([call])[0])])
    assert [round(tune.seconds) for tune in found] == ([12] if name == "music" else [])


def test_unbroken_speech_is_packed_whole_into_windows_that_fit():
    [channel] = pcm(np.tile(greeting()[: int(1.8 * RATE)], 40))
    windows = pack(channel, find_speech([channel])[0])
    assert max(window.seconds for window in windows) < 29
    assert sum(window.seconds for window in windows) == pytest.approx(72, abs=0.2)


def test_a_moment_of_sound_is_no_speech():
    assert find_speech(pcm(np.ones(10))) == [[]]
