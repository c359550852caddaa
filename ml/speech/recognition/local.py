"""Recognition on this machine, by a model that knows the call's language."""

import logging
import time
from collections.abc import Mapping, Sequence
from pathlib import Path
from threading import Lock, Thread

from ml.errors import ModelUnavailable, UnknownLanguage
from ml.speech.language import language_of_text
from ml.speech.recognition.model_files import LANGUAGE_MODEL, converted_model, twin_of
from ml.speech.recognition.whisper import Whisper
from ml.speech.windows import Heard, Window

logger = logging.getLogger(__name__)

# Seconds for which a model that could not be fetched is not asked for again. Behind a firewall each
# try takes minutes, which calls should seldom spend on a model that they can do without.
_REMEMBERED, _REMEMBERED_IF_SPARE = 60, 6 * 3600
# The stated language is doubted below the first chance, and can be given up below the second.
_DOUBTED, _RULED_OUT = 0.5, 0.15
# The chance that another language needs if the words bear it out, and if they do not.
_WITH_WORDS, _BY_SOUND = 0.25, 0.7
_MOST_WORKERS = 4
_SECONDS_IN_MEMORY = 240  # Of speech being decoded, over all workers.


class Local:
    """A recogniser that runs Whisper on this machine.

    An English-only model from the hub hands other languages to its twin without the ".en".
    """

    def __init__(
        self, model: str, cache: Path, threads: int, tuned: Mapping[str, Path] | None = None
    ) -> None:
        # Workers that each take a batch waste less than threads that share one.
        self.workers = max(n for n in range(1, _MOST_WORKERS + 1) if threads % n == 0)
        self.batch_seconds = _SECONDS_IN_MEMORY / max(self.workers, 2)
        self._model, self._cache, self._threads = model, cache, threads // self.workers
        self._tuned = {
            language: Whisper(converted_model(str(folder), folder.parent), self._threads)
            for language, folder in (tuned or {}).items()
        }
        self._loaded: dict[str, Whisper] = {}
        self._failures: dict[str, tuple[float, str]] = {}
        self._loading = Lock()
        if not self._tuned:
            converted_model(model, cache)
            # It loads while the first recordings are searched for speech.
            Thread(target=self._load, args=[model]).start()

    def language_of(self, stated: str, samples: Sequence[Window]) -> str:
        if stated and not self._for(stated).knows(stated):
            raise UnknownLanguage(f'is set to "{stated}", a language unknown to {self._model}')
        needed = self._chance_to_overrule(stated, samples) if stated else 0.0
        if needed is None:
            return stated
        try:
            chances = self._multilingual().language_chances(samples, carefully=True)
        except ModelUnavailable:
            # A doubt is no reason to fail a call that the model at hand can hear.
            if not (stated and (chances := self._quick_chances(samples))):
                raise
        if not chances:
            cause = "does not seem to be in English" if stated else "needs its language set"
            raise UnknownLanguage(f"{cause}, and {self._model} knows no other language")
        likeliest = max(chances, key=chances.__getitem__)
        is_clear = chances[likeliest] >= needed and chances.get(stated, 0) < _RULED_OUT
        language = likeliest if is_clear else stated
        self._for(language)  # A missing model fails this call now, and not its whole batch later.
        return language

    def recognise(self, windows: Sequence[Window], language: str, prompt: str) -> list[Heard]:
        return self._for(language).recognise(windows, language, prompt)

    def recognise_carefully(self, windows: Sequence[Window], language: str) -> list[Heard]:
        return self._for(language).recognise_carefully(windows, language)

    def _chance_to_overrule(self, stated: str, samples: Sequence[Window]) -> float | None:
        """How likely another language must be. None for most calls, which are quickly cleared.

        An accent can sound like another language, but is recognised with confidence all the same.
        """
        chances = self._quick_chances(samples)
        if chances.get(stated, 0) > _DOUBTED:
            return None
        heard = self.recognise(samples, stated, "")
        if language_of_text((each.text for each in heard), stated) != stated:
            return _WITH_WORDS
        if not chances or all(each.is_confident for each in heard):
            return None
        return _WITH_WORDS if all(each.doubtful for each in heard) else _BY_SOUND

    def _quick_chances(self, samples: Sequence[Window]) -> dict[str, float]:
        if Path(self._model).is_dir():  # Whoever names a folder may have no hub.
            return self._load(self._model).language_chances(samples)
        try:
            return self._load(LANGUAGE_MODEL).language_chances(samples)
        except ModelUnavailable:
            return self._load(self._model).language_chances(samples)

    def _for(self, language: str) -> Whisper:
        if language in self._tuned:
            return self._tuned[language]
        return self._load(self._model) if language == "en" else self._multilingual()

    def _multilingual(self) -> Whisper:
        return self._load(twin_of(self._model))

    def _load(self, model: str) -> Whisper:
        with self._loading:
            until, cause = self._failures.get(model, (0.0, ""))
            if time.monotonic() < until:
                raise ModelUnavailable(cause)
            if model not in self._loaded:
                try:
                    folder = converted_model(model, self._cache)
                except ModelUnavailable as error:
                    logger.warning("%s", str(error))
                    is_spare = model == LANGUAGE_MODEL != twin_of(self._model)
                    wait = _REMEMBERED_IF_SPARE if is_spare else _REMEMBERED
                    self._failures[model] = (time.monotonic() + wait, str(error))
                    raise
                self._loaded[model] = Whisper(folder, self._threads)
            return self._loaded[model]
