import json
import shutil
import subprocess
import sys

import numpy as np
import pytest

from ml.dialogue import Speaker
from ml.errors import ModelUnavailable, UnreadableFile
from ml.speech.audio import RATE
from ml.speech.frames import Stretch
from ml.speech.playback import write_playback
from ml.speech.recognition.model_files import converted_model
from ml.speech.recognition.whisper import Whisper
from ml.speech.recording import Recording
from ml.speech.transcriber import default_cache, load_transcriber
from ml.speech.utterances import LONG_PAUSE
from ml.speech.windows import pack
from tests.ml.speech.sounds import (
    BANK,
    NOT_SPEECH,
    SHORT,
    SPANISH,
    decoded,
    greeting,
    pcm,
    plain,
    script,
    silence,
    tone,
    write_wav,
)

TINY = "openai/whisper-tiny.en"


def transcribed(transcriber, *paths, **options):
    [(_, result)] = transcriber.transcribe([Recording(paths, **options)])
    return result


def role_accuracy(dialogue):
    def truth(word):
        nearest = max(
            script(BANK), key=lambda s: min(s["end"], word.end) - max(s["start"], word.start)
        )
        return nearest["speaker"]

    return np.mean([u.speaker == truth(word) for u in dialogue.utterances for word in u.words])


@pytest.fixture
def hello(tmp_path):
    return write_wav(tmp_path / "hello.wav", greeting())


def test_a_stereo_call_gives_timed_sentences_by_the_right_speakers(transcriber):
    dialogue = transcribed(transcriber, BANK)
    assert "how can i help you today" in plain(dialogue, Speaker.AGENT)
    assert "no thank you" in plain(dialogue, Speaker.CUSTOMER)
    assert role_accuracy(dialogue) == 1
    assert {(u.speaker, u.voice) for u in dialogue.utterances} == {
        (Speaker.AGENT, "left"),
        (Speaker.CUSTOMER, "right"),
    }
    starts = [utterance.start for utterance in dialogue.utterances]
    assert starts == sorted(starts)
    assert len(starts) > len(script(BANK))
    for u in dialogue.utterances:
        times = [time for word in u.words for time in (word.start, word.end)]
        assert u.text == " ".join(word.text for word in u.words)
        assert (times[0], times[-1]) == (u.start, u.end)
        assert times == sorted(times)
        assert np.diff(times)[1::2].max(initial=0) <= LONG_PAUSE


@pytest.mark.parametrize("agent_channel", ["right", None])
def test_the_agent_is_on_the_stated_channel_or_the_one_that_talks_like_one(
    transcriber, tmp_path, agent_channel
):
    agent, customer = decoded(SHORT)[:, : 10 * RATE]
    paths = write_wav(tmp_path / "in.wav", customer), write_wav(tmp_path / "out.wav", agent)
    dialogue = transcribed(transcriber, *paths, agent_channel=agent_channel)
    assert {(u.speaker, u.voice) for u in dialogue.utterances} == {
        (Speaker.AGENT, "right"),
        (Speaker.CUSTOMER, "left"),
    }


@pytest.mark.parametrize("gains", [[1], [1, 1], [0, 1]], ids=["mono", "copied", "one channel"])
def test_a_mix_is_split_by_speaker_though_the_customer_speaks_first(transcriber, tmp_path, gains):
    mix = decoded(BANK).mean(axis=0)
    mix[: int(script(BANK)[0]["end"] * RATE)] = 0
    dialogue = transcribed(transcriber, write_wav(tmp_path / "a.wav", *np.outer(gains, mix)))
    assert role_accuracy(dialogue) > 0.95
    assert plain(dialogue).count("anything else") == 1
    assert {u.voice for u in dialogue.utterances} == {"voice 1", "voice 2"}


@pytest.mark.parametrize("gains", [[1], [1, 0]], ids=["mono", "stereo"])
def test_a_one_sided_recording_has_one_speaker(transcriber, tmp_path, gains):
    path = write_wav(tmp_path / "a.wav", *np.outer(gains, decoded(SHORT)[0]))
    assert {u.speaker for u in transcribed(transcriber, path).utterances} == {Speaker.AGENT}


def test_a_backlog_outlives_bad_and_speechless_files(transcriber, tmp_path, hello):
    empty = write_wav(tmp_path / "empty.wav", silence(0))
    noises = write_wav(tmp_path / "noises.wav", np.concatenate(list(NOT_SPEECH.values())))
    recordings = [Recording((path,), vocabulary=("Zyntrex",)) for path in (empty, hello, noises)]
    progress = []
    results = dict(transcriber.transcribe(recordings, lambda *step: progress.append(step)))
    assert isinstance(results[0], UnreadableFile)
    assert "thank you for calling" in plain(results[1])
    assert "zyntrex" not in plain(results[1])
    assert ([u.text for u in results[2].utterances], results[2].duration) == (["[keypad]"], 73)
    assert [share for index, share in progress if index == 1] == [1.0]


def test_times_do_not_drift_over_long_silences(transcriber, tmp_path):
    period = np.concatenate([silence(200), greeting()])
    dialogue = transcribed(transcriber, write_wav(tmp_path / "a.wav", np.tile(period, 3)))
    helps = [w.start for u in dialogue.utterances for w in u.words if w.text == "help"]
    assert np.diff(helps) == pytest.approx([len(period) / RATE] * 2, abs=0.2)
    assert dialogue.utterances[-1].end == pytest.approx(dialogue.duration, abs=0.2)


def test_the_playback_copy_can_be_transcribed_again_without_what_was_muted(transcriber, tmp_path):
    write_playback([SHORT], tmp_path / "a.mp3", [(0, 9.5)])
    text = plain(transcribed(transcriber, tmp_path / "a.mp3"))
    assert "is there anything else" in text
    assert "dana" not in text


def test_keypad_tones_give_one_line_and_are_not_in_the_playback_copy(transcriber, tmp_path):
    tones, wait = tone(3, 770, 1336, on=0.15, every=0.5), silence(len(greeting()) / RATE + 0.5)
    customer = np.concatenate([wait, tones, silence(1)])
    agent = np.pad(greeting(), (0, len(customer) - len(greeting())))
    path = write_wav(tmp_path / "a.wav", agent, customer)
    last = transcribed(transcriber, path).utterances[-1]
    assert (last.speaker, last.text) == (Speaker.CUSTOMER, "[keypad]")
    assert max(write_playback([path], tmp_path / "a.mp3").peaks[1]) == 0


def test_vocabulary_steers_spelling(transcriber, hello):
    assert "is dana" in plain(transcribed(transcriber, hello))
    assert "is daina" in plain(transcribed(transcriber, hello, vocabulary=("Daina",)))


@pytest.mark.parametrize("name", ["ringing", "music", "noise"])
def test_a_noise_mistaken_for_speech_gives_no_evidence_and_no_echo(name):
    whisper = Whisper(converted_model(TINY, default_cache()), threads=1)
    [heard] = whisper.recognise(pack(*pcm(NOT_SPEECH[name]), [Stretch(0.2, 1)]), "en", "Zyntrex.")
    assert heard.doubtful or not heard.words
    assert not any("Zyntrex" in word.text for word in heard.words)


@pytest.mark.parametrize("language", ["es-MX", "", "en"])
def test_an_english_only_model_hands_spanish_to_its_twin(transcriber, tmp_path, language):
    path = write_wav(tmp_path / "a.wav", np.append(NOT_SPEECH["ringing"], decoded(SPANISH)))
    dialogue = transcribed(transcriber, path, language=language)
    assert dialogue.language == "es"
    assert "gracias por" in plain(dialogue)


@pytest.fixture
def without_hub(tmp_path, monkeypatch):
    """A transcriber whose cache holds only the English model."""
    (tmp_path / "whisper").mkdir()
    english = converted_model(TINY, default_cache())
    (tmp_path / "whisper" / english.name).symlink_to(english)
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    monkeypatch.setenv("HF_HUB_CACHE", str(tmp_path / "hub"))
    return load_transcriber(TINY, tmp_path)


def test_without_the_hub_english_goes_ahead_and_no_other_file_is_blamed(without_hub, hello):
    recordings = [Recording((SPANISH,), language="es"), Recording((hello,))]
    results = dict(without_hub.transcribe(recordings))
    assert type(results[0]) is ModelUnavailable
    assert "thank you for calling" in plain(results[1])


def test_without_the_twin_a_mere_doubt_of_the_language_fails_no_call(
    without_hub, hello, monkeypatch
):
    local = without_hub._recogniser
    monkeypatch.setattr(local, "_chance_to_overrule", lambda *_: 0.7)
    monkeypatch.setattr(local, "_quick_chances", lambda _: {"en": 0.3, "cy": 0.4})
    assert "thank you for calling" in plain(transcribed(without_hub, hello))
    monkeypatch.setattr(local, "_quick_chances", lambda _: {"en": 0.05, "es": 0.9})
    assert type(transcribed(without_hub, hello)) is ModelUnavailable


def test_a_cache_that_cannot_be_written_is_the_models_fault(tmp_path):
    (tmp_path / "whisper").touch()
    with pytest.raises(ModelUnavailable, match="cannot be stored"):
        converted_model(TINY, tmp_path)


def test_alignment_heads_that_a_model_does_not_have_are_replaced(tmp_path, hello):
    folder = shutil.copytree(converted_model(TINY, default_cache()), tmp_path / "whisper" / "mine")
    config = json.loads((folder / "config.json").read_text())
    (folder / "config.json").write_text(json.dumps(config | {"alignment_heads": [[3, 0], [9, 7]]}))
    transcriber = load_transcriber("mine", tmp_path)
    assert "thank you for calling" in plain(transcribed(transcriber, hello))


def test_an_unknown_language_is_refused(transcriber, hello):
    assert '"klingon"' in str(transcribed(transcriber, hello, language="Klingon"))


def test_a_model_loads_from_a_folder_and_keeps_to_its_languages(tmp_path, hello):
    folder = shutil.copytree(converted_model(TINY, default_cache()), tmp_path / "mine")
    transcriber = load_transcriber(str(folder), tmp_path / "cache")
    assert "thank you for calling" in plain(transcribed(transcriber, hello))
    assert "unknown to" in str(transcribed(transcriber, hello, language="es"))
    assert "needs its language set" in str(transcribed(transcriber, hello, language=""))


def test_a_folder_without_a_model_is_named_and_leaves_no_model_behind(tmp_path):
    (tmp_path / "mine").mkdir()
    (tmp_path / "mine" / "model.bin").write_text("nothing")
    with pytest.raises(ModelUnavailable, match="mine cannot be loaded"):
        load_transcriber(str(tmp_path / "mine"), tmp_path / "cache")
    assert not list((tmp_path / "cache").glob("*/*/"))


def test_once_converted_a_model_needs_neither_the_hub_nor_transformers(transcriber, monkeypatch):
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    program = f"""
import sys
from ml.speech.speakers import roles
from ml.speech import transcriber
from ml.speech import wer
assert not {{"numpy", "torch"}} & set(sys.modules)
transcriber.load_transcriber("{TINY}", transcriber.default_cache())
assert "transformers" not in sys.modules
"""
    subprocess.run([sys.executable, "-c", program], check=True)
