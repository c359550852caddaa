"""Whisper in CTranslate2, doing no more work than the speech needs.

Whisper is made to hear 30 seconds at a time. On a processor, each window here goes through the
encoder at its own length instead, and is then padded with states that were encoded from silence
once. The few windows that this or the prompt leads astray are heard a second time.
"""

import logging
import re
from collections.abc import Sequence
from pathlib import Path

import ctranslate2
import numpy as np
from ctranslate2 import StorageView
from faster_whisper.feature_extractor import FeatureExtractor
from faster_whisper.tokenizer import Tokenizer
from tokenizers import Tokenizer as Tokens

from ml.dialogue import Word
from ml.speech.audio import RATE
from ml.speech.recognition.invention import screened
from ml.speech.recognition.model_files import SILENCE
from ml.speech.recognition.prompt import prompt_for
from ml.speech.windows import Heard, Window, joined

logger = logging.getLogger(__name__)

_FULL_SECONDS = 30
_STATES_PER_SECOND = 50
_TAIL_SECONDS = 0.3
_LEAST_SECONDS = 4  # A word heard with less around it is often repeated.
_SILENT_STATES = 2 * _STATES_PER_SECOND
_MOST_UNHEARD = 1.0
_BEAMS = 3
# Mean log probabilities of a token, and the chance that Whisper gives to there being no speech.
_UNSURE, _GUESSING, _NO_SPEECH = -0.8, -1.0, 0.6
_MOST_TOKENS, _MOST_PROMPT_TOKENS = 448, 200
_OPENERS = set("$£€¿¡")
_MOST_WORKERS = 4
_SECONDS_IN_MEMORY = 120  # Of speech being decoded, over all workers.


class Whisper:
    def __init__(self, folder: Path, threads: int) -> None:
        if gpu_model := _on_gpu(folder):
            self._model, self.workers, self.batch_seconds = gpu_model, 2, 240.0
        else:
            # Workers that each take a batch waste less than threads that share one.
            self.workers = max(n for n in range(1, _MOST_WORKERS + 1) if threads % n == 0)
            self.batch_seconds = _SECONDS_IN_MEMORY / max(self.workers, 2)
            self._model = ctranslate2.models.Whisper(
                str(folder),
                compute_type="int8",
                inter_threads=self.workers,
                intra_threads=threads // self.workers,
            )
        self._tokens = Tokens.from_file(str(folder / "tokenizer.json"))
        self._mel = FeatureExtractor(self._model.n_mels)
        self._silence = np.load(folder / SILENCE)

    def knows(self, language: str) -> bool:
        if not self._model.is_multilingual:
            return language == "en"
        return len(language) <= 3 and self._tokens.token_to_id(f"<|{language}|>") is not None

    def detect_language(self, window: Window) -> str:
        if not self._model.is_multilingual:
            return ""
        [[(token, _), *_]] = self._model.detect_language(self._encode_cut([window]))
        return str(token).strip("<|>")

    def recognise(
        self, windows: Sequence[Window], language: str, vocabulary: Sequence[str]
    ) -> list[Heard]:
        tokenizer = Tokenizer(self._tokens, self._model.is_multilingual, "transcribe", language)
        encode = self._encode_cut if self._model.device == "cpu" else self._encode_full
        heard: dict[Window, Heard] = {}
        # Given a prompt and a cough, Whisper repeats the prompt.
        for slight, prompt in ((True, ""), (False, prompt_for(language, vocabulary))):
            if batch := [window for window in windows if window.is_slight == slight]:
                attempts = self._decode(batch, encode(batch), tokenizer, prompt)
                heard.update(zip(batch, attempts, strict=True))
        return [self._mended(window, heard[window], tokenizer) for window in windows]

    def _mended(self, window: Window, first: Heard, tokenizer: Tokenizer) -> Heard:
        """A second hearing, without the prompt, where the first made up or left out words."""
        if first.doubtful:
            return self._decode([window], self._encode_full([window]), tokenizer, "")[0]
        if window.is_slight or window.longest_unheard(first) < _MOST_UNHEARD:
            return first
        halves = window.halves()
        second = joined(halves, self._decode(halves, self._encode_cut(halves), tokenizer, ""))
        return second if len(second.words) > len(first.words) and not second.doubtful else first

    def _spectrogram(self, window: Window, seconds: float) -> np.ndarray:
        sound = window.samples() / np.float32(32768)
        return np.asarray(self._mel(sound, padding=round(seconds * RATE) - len(sound)))

    def _encode_full(self, windows: Sequence[Window]) -> StorageView:
        return self._model.encode(_stacked([self._spectrogram(w, _FULL_SECONDS) for w in windows]))

    def _encode_cut(self, windows: Sequence[Window]) -> StorageView:
        spectrograms = (
            self._spectrogram(w, max(w.seconds + _TAIL_SECONDS, _LEAST_SECONDS)) for w in windows
        )
        encoded = [np.array(self._model.encode(_stacked([mels])))[0] for mels in spectrograms]
        last = len(self._silence) - 1
        length = min(max(map(len, encoded)) + _SILENT_STATES, last)
        padded = []
        for states in encoded:
            positions = np.linspace(len(states), last, length - len(states), dtype=int)
            padded.append(np.vstack([states, self._silence[positions]]))
        return _stacked(padded)

    def _decode(
        self, windows: Sequence[Window], encoded: StorageView, tokenizer: Tokenizer, prompt: str
    ) -> list[Heard]:
        start = [*tokenizer.sot_sequence, tokenizer.no_timestamps]
        if prompt:
            before = tokenizer.encode(f" {prompt}")[-_MOST_PROMPT_TOKENS:]
            start = [tokenizer.sot_prev, *before, *start]
        # Twice what fast speech needs: only a loop gets there.
        pace = 10 if tokenizer.language_code == "en" else 25
        most = 16 + round(pace * max(window.seconds for window in windows))
        most = min(most, _MOST_TOKENS // 2 - 1)
        results = self._model.generate(
            encoded,
            [start] * len(windows),
            beam_size=_BEAMS,
            return_scores=True,
            return_no_speech_prob=True,
            # CTranslate2 generates half of this at most.
            max_length=min(max(2 * most, most + len(start)), _MOST_TOKENS),
            suppress_tokens=[-1, *tokenizer.non_speech_tokens],
        )
        texts = [[t for t in result.sequences_ids[0] if t < tokenizer.eot] for result in results]
        frames = [round(100 * (window.seconds + _TAIL_SECONDS)) - 1 for window in windows]
        alignments = self._model.align(encoded, tokenizer.sot_sequence, texts, frames)
        heard = []
        for window, result, text, alignment in zip(
            windows, results, texts, alignments, strict=True
        ):
            [score] = result.scores
            if not text or (score < _UNSURE and result.no_speech_prob > _NO_SPEECH):
                heard.append(Heard(()))
                continue
            words = _timed_words(text, alignment.alignments, tokenizer)
            # A last phrase is sometimes repeated, and the repeat is timed after the speech.
            kept = screened([word for word in words if word.start < window.speech_ends])
            endless = len(result.sequences_ids[0]) >= most
            heard.append(Heard(kept.words, kept.doubtful or endless or score < _GUESSING))
        return heard


def _timed_words(text: list[int], path: list[tuple[int, int]], tokenizer: Tokenizer) -> list[Word]:
    """Join tokens into words, each with its start and end.

    `path` pairs each token, and the end of the text, with the encoder states it was heard in.
    """
    tokens, states = np.array(path).T
    times = (states[np.diff(tokens, prepend=-1) > 0] / _STATES_PER_SECOND).tolist()
    words: list[Word] = []
    at = 0
    for part, ids in zip(*tokenizer.split_to_word_tokens(text), strict=True):
        start, end = times[at], times[at + len(ids)]
        at += len(ids)
        spoken = any(character.isalnum() for character in part)
        # The tokenizer parts "9:30" and "today?" at their punctuation.
        if words and (not re.match(r"\w| (?![?!])", part) or words[-1].text in _OPENERS):
            last = words.pop()
            # Punctuation is not said, and the pause after a word is no part of it.
            words.append(Word(last.text + part.strip(), last.start, end if spoken else last.end))
        else:
            words.append(Word(part.strip(), start, end))
    return words


def _stacked(arrays: Sequence[np.ndarray]) -> StorageView:
    return StorageView.from_array(np.ascontiguousarray(np.stack(arrays), np.float32))


def _on_gpu(folder: Path) -> ctranslate2.models.Whisper | None:
    if not ctranslate2.get_cuda_device_count():
        return None
    try:
        model = ctranslate2.models.Whisper(str(folder), "cuda", compute_type="auto")
        # CUDA's libraries are only looked for when they are first needed.
        model.encode(_stacked([np.zeros((model.n_mels, 100 * _FULL_SECONDS))]))
    except RuntimeError as error:
        logger.warning("The GPU cannot be used, so speech is recognised without it: %s", str(error))
        return None
    return model
