"""Recognition by a server that speaks OpenAI's transcription protocol.

Only detected speech is sent, so the server is not paid for silence and cannot invent words in it.
"""

import io
import re
import wave
from collections.abc import Sequence
from difflib import SequenceMatcher
from functools import partial
from itertools import accumulate
from math import isfinite
from typing import Any

import httpx2

from ml.dialogue import Word
from ml.errors import ModelUnavailable, ServerBusy, why_unreachable
from ml.retrying import WORTH_RETRYING, wait_asked_by, with_retries
from ml.speech.audio import RATE
from ml.speech.language import language_of_text
from ml.speech.recognition.endpoint import Endpoint
from ml.speech.recognition.invention import screened
from ml.speech.windows import Heard, Window, joined
from ml.tables.text import storable

# Seconds to leave a server that is over its limit and names no wait, and the most that it can name.
_USUAL_WAIT, _LONGEST_WAIT = 60.0, 6 * 3600.0


class Remote:
    workers = 4
    batch_seconds = 1.0  # A request holds one window.

    def __init__(self, model: str, endpoint: Endpoint) -> None:
        self._model = model
        self._endpoint = endpoint
        headers = {"Authorization": f"Bearer {endpoint.api_key}"} if endpoint.api_key else {}
        self._client = httpx2.Client(
            base_url=endpoint.url, headers=headers, timeout=endpoint.timeout
        )
        self._times_words = True

    def language_of(self, stated: str, samples: Sequence[Window]) -> str:
        """The server is asked without a language, because given the wrong one it translates."""
        for sample in samples:
            reply = self._transcription(sample, "", "")
            # Its guess at the language can follow an accent, so the words must bear it out.
            written = language_of_text([reply["text"]], stated or "en")
            if stated and written == stated:
                return stated
        from transformers.models.whisper.tokenization_whisper import TO_LANGUAGE_CODE

        # OpenAI answers with a name, other servers with a code, and some not at all.
        named = str(reply.get("language") or "").lower()
        code = str(TO_LANGUAGE_CODE.get(named, named))
        return code if code not in ("", stated) else written

    def recognise(self, windows: Sequence[Window], language: str, prompt: str) -> list[Heard]:
        return [self._heard(window, language, prompt) for window in windows]

    def recognise_carefully(self, windows: Sequence[Window], language: str) -> list[Heard]:
        return [self._heard(window, language, "") for window in windows]

    def _heard(self, window: Window, language: str, prompt: str) -> Heard:
        if self._times_words:
            reply = self._transcription(window, language, prompt)
            # "..." for a cough has no times either, and says nothing about the model.
            if reply["words"] or not any(map(str.isalnum, reply["text"])):
                return screened(_punctuated(reply["words"], reply["text"]))
            self._times_words = False
        # Without word times, only a request for each stretch can say when something was said.
        parts = window.apart()
        texts = [self._transcription(part, language, prompt)["text"].split() for part in parts]
        spread = [_spread(t, 0, part.seconds) for t, part in zip(texts, parts, strict=True)]
        return joined(parts, [screened(words) for words in spread])

    def _transcription(self, window: Window, language: str, prompt: str) -> dict[str, Any]:
        options = {"language": language, "prompt": "" if window.is_slight else prompt}
        fields = {"model": self._model} | {name: text for name, text in options.items() if text}
        sound = _wav(window)
        timed = {"response_format": "verbose_json", "timestamp_granularities[]": "word"}
        asks_times = self._times_words
        response = self._post(sound, fields | timed if asks_times else fields)
        if asks_times and response.status_code in {400, 422}:  # Not every model times words.
            response = self._post(sound, fields)
            if response.is_success:
                self._times_words = False
        asked = wait_asked_by(response) if response.status_code in WORTH_RETRYING else None
        if asked or response.status_code == 429:
            busy = str(self._failure("is busy or over its limit"))
            raise ServerBusy(busy, min(asked or _USUAL_WAIT, _LONGEST_WAIT))
        if not response.is_success:
            raise self._failure(f"answered {response.status_code} {response.reason_phrase}")
        try:
            reply = response.json()
            return {**reply, "text": storable(reply["text"] or ""), "words": _timed_words(reply)}
        except (ValueError, KeyError, TypeError, AttributeError, OverflowError) as error:
            raise self._failure("did not answer with a transcription") from error

    def _post(self, sound: bytes, fields: dict[str, str]) -> httpx2.Response:
        files = {"file": ("speech.wav", sound, "audio/wav")}
        send = partial(self._client.post, "audio/transcriptions", data=fields, files=files)
        try:
            return with_retries(send, self._endpoint.retries, self._endpoint.first_wait)
        except httpx2.RequestError as error:
            raise self._failure(f"cannot be reached: {why_unreachable(error)}") from error

    def _failure(self, cause: str) -> ModelUnavailable:
        return ModelUnavailable(f"The transcription server {self._client.base_url.host} {cause}.")


def _wav(window: Window) -> bytes:
    file = io.BytesIO()
    with wave.open(file, "wb") as wav:
        wav.setparams((1, 2, RATE, 0, "NONE", ""))
        wav.writeframes(window.samples().tobytes())
    return file.getvalue()


def _timed_words(reply: dict[str, Any]) -> list[Word]:
    nested = [
        word for segment in reply.get("segments") or [] for word in segment.get("words") or []
    ]
    words = [
        Word(word["word"].strip(), float(word["start"]), float(word["end"]))
        for word in reply.get("words") or nested
        if word.get("start") is not None and word.get("end") is not None
    ]
    if not all(isfinite(word.start + word.end) for word in words):
        raise ValueError("A time is not a number.")
    return words


def _punctuated(words: list[Word], text: str) -> list[Word]:
    """The text's own words with the times of `words`, which OpenAI gives without punctuation."""
    texts = text.split()
    timed, written = [
        [re.sub(r"\W", "", t).lower() for t in side] for side in ([w.text for w in words], texts)
    ]
    merged = []
    matcher = SequenceMatcher(None, timed, written, autojunk=False)
    for kind, i, j, first, last in matcher.get_opcodes():
        if kind == "equal":
            pairs = zip(texts[first:last], words[i:j], strict=True)
            merged += [Word(text, word.start, word.end) for text, word in pairs]
        elif kind == "insert":
            start = words[i - 1].end if i else 0.0
            end = words[i].start if i < len(words) else start + 0.3 * (last - first)
            merged += _spread(texts[first:last], start, max(start, end))
        else:
            merged += _spread(texts[first:last], words[i].start, words[j - 1].end)
    return merged


def _spread(texts: list[str], start: float, end: float) -> list[Word]:
    marks = list(accumulate((len(text) + 1 for text in texts), initial=0))
    times = [start + (end - start) * mark / max(marks[-1], 1) for mark in marks]
    return [Word(*word) for word in zip(texts, times, times[1:], strict=False)]
