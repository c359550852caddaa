"""Whisper in CTranslate2, doing no more work than the speech needs.

Whisper is made to hear 30 seconds at a time. On a processor, each window here goes through the
encoder at its own length instead, and is then padded with states that were encoded from silence
once. A careful hearing does without this short cut, and without the prompt.
"""

import re
from collections import defaultdict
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
from ml.speech.recognition.gpu import on_gpu
from ml.speech.recognition.invention import screened
from ml.speech.recognition.model_files import SILENCE
from ml.speech.windows import Heard, Window

_FULL_SECONDS = 30
_STATES_PER_SECOND = 50
_TAIL_SECONDS = 0.3
_LEAST_SECONDS = 4  # A word heard with less around it is often repeated.
_SILENT_STATES = 2 * _STATES_PER_SECOND
_BEAMS, _CAREFUL_BEAMS = 3, 5
# Mean log probabilities of a token, and the chance that Whisper gives to there being no speech.
_UNSURE, _GUESSING, _NO_SPEECH = -0.8, -1.0, 0.6
_MOST_TOKENS, _MOST_PROMPT_TOKENS = 448, 200
_OPENERS = set("$£€¿¡")
_MOST_WORKERS = 4
_SECONDS_IN_MEMORY = 120  # Of speech being decoded, over all workers.


class Whisper:
    def __init__(self, folder: Path, threads: int) -> None:
        if gpu_model := on_gpu(folder):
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

    def language_chances(self, windows: Sequence[Window]) -> dict[str, float]:
        """Each language's chance, over all of the speech. An English-only model gives none."""
        if not self._model.is_multilingual:
            return {}
        chances: dict[str, float] = defaultdict(float)
        total = sum(window.seconds for window in windows)
        found = self._model.detect_language(self._encode(windows))
        for window, tokens in zip(windows, found, strict=True):
            for token, chance in tokens:
                chances[token.strip("<|>")] += chance * window.seconds / total
        return chances

    def recognise(self, windows: Sequence[Window], language: str, prompt: str) -> list[Heard]:
        heard: dict[Window, Heard] = {}
        # Given a prompt and a cough, Whisper repeats the prompt.
        for slight, before in ((True, ""), (False, prompt)):
            if batch := [window for window in windows if window.is_slight == slight]:
                attempts = self._decode(batch, self._encode(batch), language, before, _BEAMS)
                heard.update(zip(batch, attempts, strict=True))
        return [heard[window] for window in windows]

    def recognise_carefully(self, windows: Sequence[Window], language: str) -> list[Heard]:
        return [
            self._decode([window], self._encode_full([window]), language, "", _CAREFUL_BEAMS)[0]
            for window in windows
        ]

    def _spectrogram(self, window: Window, seconds: float) -> np.ndarray:
        sound = window.samples() / np.float32(32768)
        return np.asarray(self._mel(sound, padding=round(seconds * RATE) - len(sound)))

    def _encode(self, windows: Sequence[Window]) -> StorageView:
        # A GPU's states cannot be read as an array, and it has no need of the short cut.
        is_cut = self._model.device == "cpu"
        return self._encode_cut(windows) if is_cut else self._encode_full(windows)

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
        self,
        windows: Sequence[Window],
        encoded: StorageView,
        language: str,
        prompt: str,
        beams: int,
    ) -> list[Heard]:
        tokenizer = Tokenizer(self._tokens, self._model.is_multilingual, "transcribe", language)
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
            beam_size=beams,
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
            heard.append(Heard(kept.words, kept.doubtful or endless or score < _GUESSING, score))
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
