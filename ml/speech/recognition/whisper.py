"""One Whisper model: windows of speech in, timed words out.

A careful hearing has more beams, no prompt, and all 30 seconds that Whisper is made to hear.
"""

import json
import logging
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from math import ceil, exp
from pathlib import Path

import numpy as np
import torch
from faster_whisper.feature_extractor import FeatureExtractor
from faster_whisper.tokenizer import Tokenizer
from tokenizers import Tokenizer as Tokens

from ml.speech.audio import RATE
from ml.speech.recognition.invention import bare, screened
from ml.speech.recognition.network.decoder import Decoder
from ml.speech.recognition.network.encoder import LENGTH_STEP, STATES_PER_SECOND, Encoded, Encoder
from ml.speech.recognition.network.layers import Hardware
from ml.speech.recognition.network.search import Hypothesis, Search, beam_search
from ml.speech.recognition.network.weights import Weights
from ml.speech.recognition.word_times import timed_words, token_starts
from ml.speech.windows import Heard, Window

logger = logging.getLogger(__name__)

BEAMS, _CAREFUL_BEAMS = 3, 5
_FULL_SECONDS = 30
_TAIL_SECONDS = 0.3
_STEP_SECONDS = LENGTH_STEP / STATES_PER_SECOND
# Mean log probabilities of a token, and the chance that Whisper gives to there being no speech.
_UNSURE, _GUESSING, _NO_SPEECH = -0.8, -1.0, 0.6
_SURE_WORD = 0.8
_MOST_TOKENS, _MOST_PROMPT_TOKENS = 223, 200
_MULTILINGUAL_VOCABULARY = 51865
_USUAL_THREADS = torch.get_num_threads()


class Whisper:
    """Several threads may call it at once. Each then computes on `threads` cores."""

    def __init__(self, folder: Path, threads: int, hardware: Hardware | None = None) -> None:
        self._threads = threads
        config = json.loads((folder / "config.json").read_bytes())
        # Many tuned models list no tokens, which the converter writes as null.
        self._suppressed = config.get("suppress_ids") or ()
        weights, heads = Weights.read(folder / "model.bin"), config.get("alignment_heads") or ()
        self._encoder, self._decoder = _network(weights, heads, hardware or Hardware.found())
        self._is_multilingual = self._decoder.vocabulary_size >= _MULTILINGUAL_VOCABULARY
        self._tokens = Tokens.from_file(str(folder / "tokenizer.json"))
        self._mel = FeatureExtractor(self._encoder.bands)

    def knows(self, language: str) -> bool:
        if not self._is_multilingual:
            return language == "en"
        return len(language) <= 3 and self._tokens.token_to_id(f"<|{language}|>") is not None

    def language_chances(
        self, windows: Sequence[Window], *, carefully: bool = False
    ) -> dict[str, float]:
        """Each language's chance, over all of the speech. An English-only model gives none."""
        if not self._is_multilingual:
            return {}
        tokenizer = self._tokenizer("en")
        languages = range(tokenizer.sot + 1, tokenizer.translate)
        with self._computing():
            cache = self._decoder.start([self._encode(window, carefully) for window in windows])
            states, _ = self._decoder.read(cache, [tokenizer.sot])
            chances = self._decoder.logits(states)[:, 0, languages].softmax(-1).cpu()
        seconds = torch.tensor([window.seconds for window in windows])
        names = [str(self._tokens.id_to_token(token)).strip("<|>") for token in languages]
        return dict(zip(names, (seconds @ chances / seconds.sum()).tolist(), strict=True))

    def recognise(self, windows: Sequence[Window], language: str, prompt: str) -> list[Heard]:
        heard: dict[Window, Heard] = {}
        # Given a prompt and a cough, Whisper repeats the prompt.
        prompts = {window: "" if window.is_slight else prompt for window in windows}
        for before in set(prompts.values()):
            batch = [window for window in windows if prompts[window] == before]
            heard.update(zip(batch, self._hear(batch, language, before), strict=True))
        return [heard[window] for window in windows]

    def recognise_carefully(self, windows: Sequence[Window], language: str) -> list[Heard]:
        return [self._hear([window], language, "", carefully=True)[0] for window in windows]

    @contextmanager
    def _computing(self) -> Iterator[None]:
        # The count is this thread's own, but at its first use of torch a thread takes the last one
        # set by any. Asking for the count gets that over with.
        torch.get_num_threads()
        torch.set_num_threads(self._threads)
        try:
            with torch.inference_mode():
                yield
        finally:
            torch.set_num_threads(_USUAL_THREADS)

    def _tokenizer(self, language: str) -> Tokenizer:
        return Tokenizer(self._tokens, self._is_multilingual, "transcribe", language)

    def _encode(self, window: Window, carefully: bool) -> Encoded:
        sound = window.samples().astype("float32") / 32768
        steps = ceil((window.seconds + _TAIL_SECONDS) / _STEP_SECONDS)
        seconds = _FULL_SECONDS if carefully else steps * _STEP_SECONDS
        return self._encoder(self._mel(sound, padding=round(seconds * RATE) - len(sound)))

    def _hear(
        self, windows: Sequence[Window], language: str, prompt: str, *, carefully: bool = False
    ) -> list[Heard]:
        tokenizer = self._tokenizer(language)
        said = tokenizer.encode(f" {prompt}")[-_MOST_PROMPT_TOKENS:]
        before = [tokenizer.sot_prev, *said] if prompt else []
        barred = {*self._suppressed, *tokenizer.non_speech_tokens}
        search = Search(
            prompt=[*before, *tokenizer.sot_sequence, tokenizer.no_timestamps],
            opening=len(before),
            no_speech=tokenizer.no_timestamps - 1,
            end=tokenizer.eot,
            barred=[token for token in barred if token < tokenizer.eot],
            barred_first=[tokenizer.eot, *tokenizer.encode(" ")],
            beams=_CAREFUL_BEAMS if carefully else BEAMS,
        )
        # Twice what fast speech needs: only a loop gets there.
        pace = 10 if tokenizer.language_code == "en" else 25
        limits = [min(16 + round(pace * window.seconds), _MOST_TOKENS) for window in windows]
        with self._computing():
            encoded = [self._encode(window, carefully) for window in windows]
            found = beam_search(self._decoder, encoded, search, limits)
            return [_heard(*each, tokenizer) for each in zip(windows, encoded, found, strict=True)]


def _network(
    weights: Weights, heads: Sequence[list[int]], hardware: Hardware
) -> tuple[Encoder, Decoder]:
    """On the processor instead, if the GPU is too full for the model or too old for torch."""
    try:
        encoder = Encoder(weights / "encoder", hardware)
        if hardware.device != "cpu":  # That its kernels are missing shows only when they are run.
            encoder(np.zeros((encoder.bands, 2 * LENGTH_STEP), np.float32))
        return encoder, Decoder(weights / "decoder", hardware, heads)
    except RuntimeError as error:
        if hardware.device == "cpu":
            raise
        logger.warning("The GPU cannot be used, so speech is recognised without it: %s", str(error))
    return _network(weights, heads, Hardware.processor())


def _heard(window: Window, encoded: Encoded, found: Hypothesis, tokenizer: Tokenizer) -> Heard:
    if found.score < _UNSURE and found.no_speech_chance > _NO_SPEECH:
        return Heard(())
    attention = encoded.by_position(found.attention.float().cpu().numpy())
    end = int((window.seconds + _TAIL_SECONDS) * STATES_PER_SECOND)
    starts = token_starts(attention[:, :, :end])
    words = timed_words(found.tokens, [start / STATES_PER_SECOND for start in starts], tokenizer)
    # A last phrase is sometimes repeated, and the repeat is timed after the speech.
    kept = screened([word for word in words if word.start < window.speech_ends])
    is_doubtful = kept.doubtful or not found.is_finished or found.score < _GUESSING
    return Heard(kept.words, is_doubtful, found.score, _unsure_words(found, tokenizer))


def _unsure_words(found: Hypothesis, tokenizer: Tokenizer) -> frozenset[str]:
    """The words that might well have been others. Another case or a part of the word is not one."""
    unsure, at = set(), 0
    for word, tokens in zip(*tokenizer.split_to_word_tokens(found.tokens), strict=True):
        options = [(bare(tokenizer.decode([t])), exp(log)) for t, log in found.choices[at].items()]
        if sum(chance for start, chance in options if bare(word).startswith(start)) < _SURE_WORD:
            unsure.add(bare(word))
        at += len(tokens)
    return frozenset(unsure)
