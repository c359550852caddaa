"""The network against CTranslate2's, which reads the same file."""

import json

import ctranslate2
import numpy as np
import pytest
import torch
from faster_whisper.feature_extractor import FeatureExtractor

from ml.speech.audio import RATE
from ml.speech.frames import Stretch
from ml.speech.recognition.model_files import converted_model
from ml.speech.recognition.network.decoder import Decoder
from ml.speech.recognition.network.encoder import Encoded, Encoder
from ml.speech.recognition.network.layers import Hardware
from ml.speech.recognition.network.search import Hypothesis, Search, beam_search
from ml.speech.recognition.network.weights import Weights
from ml.speech.recognition.whisper import Whisper, _unsure_words
from ml.speech.recognition.word_times import token_starts
from ml.speech.transcriber import default_cache
from ml.speech.windows import pack
from tests.ml.speech.sounds import greeting

END, START, NO_TIMES = 50256, 50257, 50362
SEARCH = Search([START, NO_TIMES], 0, NO_TIMES - 1, END, [], [END], beams=3)


@pytest.fixture(scope="module")
def folder():
    return converted_model("openai/whisper-tiny.en", default_cache())


@pytest.fixture(scope="module")
def network(folder):
    weights = Weights.read(folder / "model.bin")
    return Encoder(weights / "encoder", Hardware()), Decoder(weights / "decoder", Hardware(), [])


def spectrogram(heard, padded_to):
    sound = greeting()[: round(heard * RATE)] / np.float32(32768)
    return FeatureExtractor()(sound, padding=round(padded_to * RATE) - len(sound))


def test_a_full_window_gives_the_words_and_score_that_ctranslate2_does(folder, network):
    encoder, decoder = network
    full = spectrogram(4, 30)
    [expected] = ctranslate2.models.Whisper(str(folder), compute_type="float32").generate(
        ctranslate2.StorageView.from_array(full[None].copy()),
        [SEARCH.prompt],
        beam_size=3,
        return_scores=True,
    )
    [found] = beam_search(decoder, [encoder(full)], SEARCH, [50])
    assert found.tokens == expected.sequences_ids[0]
    assert found.score == pytest.approx(expected.scores[0], abs=0.05)


def test_a_few_silent_states_stand_for_the_whole_padding(network):
    full, cut = (network[0](spectrogram(4, seconds)) for seconds in (30, 4.48))
    assert len(cut.states) < 300
    assert cut.counts.sum() == 1500
    assert torch.cosine_similarity(full.states[:200], cut.states[:200]).mean() > 0.95


def test_merging_joins_the_alike_neighbours_and_keeps_their_places():
    sounds = torch.randn(48, 64, generator=torch.Generator().manual_seed(0))
    lengths = [1, 2, 1] * 16
    states = sounds.repeat_interleave(torch.tensor(lengths), 0)
    merged = Encoded(states, np.ones(64, int)).merged(heard=65)
    assert merged.counts.tolist() == lengths
    assert torch.allclose(merged.states, sounds)
    assert merged.by_position(np.ones(48))[:4].tolist() == [1, 0.5, 0.5, 1]


def test_a_window_is_heard_the_same_whatever_shares_its_batch(network):
    encoder, decoder = network
    windows = [encoder(spectrogram(seconds, seconds + 0.4)) for seconds in (1.5, 4, 2.5)]
    together = beam_search(decoder, windows, SEARCH, [50] * 3)
    for window, found in zip(windows, together, strict=True):
        [alone] = beam_search(decoder, [window], SEARCH, [50])
        assert (found.tokens, found.score) == (alone.tokens, pytest.approx(alone.score, abs=1e-3))


def test_a_text_that_reaches_its_limit_is_unfinished(network):
    encoder, decoder = network
    [found] = beam_search(decoder, [encoder(spectrogram(4, 4.48))], SEARCH, [3])
    assert (len(found.tokens), found.is_finished) == (3, False)


@pytest.mark.parametrize(
    "hardware",
    [Hardware(), Hardware(levels=63), Hardware(dtype=torch.float16), Hardware.found()],
    ids=["floats", "without VNNI", "a GPU's halves", "this machine"],
)
def test_every_number_type_hears_the_greeting(folder, hardware):
    if hardware.levels and not Hardware.found().levels:
        pytest.skip("This machine has no 8-bit kernels.")
    [heard] = Whisper(folder, 1, hardware).recognise(pack(greeting(), [Stretch(0, 4)]), "en", "")
    assert "thank you for calling" in heard.text.lower()


def test_a_gpu_that_cannot_take_the_model_leaves_it_to_the_processor(folder, caplog):
    whisper = Whisper(folder, 1, Hardware("unusable", torch.float16))
    [heard] = whisper.recognise(pack(greeting(), [Stretch(0, 4)]), "en", "")
    assert "thank you for calling" in heard.text.lower()
    assert "The GPU cannot be used" in caplog.text


def test_a_model_that_lists_no_tokens_to_suppress_and_no_alignment_heads_hears(folder, tmp_path):
    for name in ("model.bin", "tokenizer.json"):
        (tmp_path / name).symlink_to(folder / name)
    (tmp_path / "config.json").write_text(json.dumps({"suppress_ids": None}))
    [heard] = Whisper(tmp_path, 1).recognise(pack(greeting(), [Stretch(0, 4)]), "en", "")
    assert "thank you for calling" in heard.text.lower()


def test_recognising_leaves_the_threads_of_other_models_alone(folder):
    before = torch.get_num_threads()
    Whisper(folder, threads=5).recognise(pack(greeting(), [Stretch(0, 1)]), "en", "")
    assert torch.get_num_threads() == before


def test_tokens_start_where_attention_moves_on():
    attention = np.full((2, 4, 100), 0.001)
    for token, (start, end) in enumerate([(0, 20), (20, 35), (35, 80), (80, 100)]):
        attention[:, token, start:end] = 1
    assert token_starts(attention) == pytest.approx([0, 20, 35, 80], abs=1)


def test_a_word_is_unsure_only_if_other_words_rival_it(folder):
    tokenizer = Whisper(folder, 1)._tokenizer("en")
    steps = [{" That": 0.5, " that": 0.45}, {" was": 0.7, " w": 0.2}, {" damn": 0.7, " done": 0.3}]
    choices = [{tokenizer.encode(t)[0]: np.log(p) for t, p in step.items()} for step in steps]
    found = Hypothesis(tokenizer.encode(" That was damn"), 0, torch.empty(0), choices, 0, True)
    assert _unsure_words(found, tokenizer) == {"damn"}
