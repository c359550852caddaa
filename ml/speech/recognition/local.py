"""Recognition on this machine, by a model that knows the call's language."""

from collections.abc import Sequence
from pathlib import Path
from threading import Lock

from ml.errors import UnreadableFile
from ml.speech.recognition.model_files import ModelUnavailable, converted_model
from ml.speech.recognition.whisper import Whisper
from ml.speech.windows import Heard, Window


class Local:
    """A recogniser that runs Whisper on this machine.

    An English-only model from the hub hands other languages to its twin without the ".en".
    """

    def __init__(self, model: str, cache: Path, threads: int) -> None:
        self._model, self._cache, self._threads = model, cache, threads
        self._named = Whisper(converted_model(model, cache), threads)
        self._twin: Whisper | None = None
        self._loading = Lock()
        self.workers = self._named.workers
        self.batch_seconds = self._named.batch_seconds

    def language_of(self, stated: str, sample: Window) -> str:
        language = stated or self._multilingual().detect_language(sample)
        if not language:
            raise UnreadableFile(f"needs its language set: {self._model} cannot detect it")
        if not self._for(language).knows(language):
            raise UnreadableFile(f'is set to "{language}", a language unknown to {self._model}')
        return language

    def recognise(
        self, windows: Sequence[Window], language: str, vocabulary: Sequence[str]
    ) -> list[Heard]:
        return self._for(language).recognise(windows, language, vocabulary)

    def _for(self, language: str) -> Whisper:
        return self._named if language == "en" else self._multilingual()

    def _multilingual(self) -> Whisper:
        if not self._model.endswith(".en") or Path(self._model).is_dir():
            return self._named
        with self._loading:
            if self._twin is None:
                try:
                    folder = converted_model(self._model.removesuffix(".en"), self._cache)
                except ModelUnavailable as error:
                    # The English calls beside it can still go ahead.
                    raise UnreadableFile(f"needs a model for other languages. {error}") from error
                self._twin = Whisper(folder, self._threads)
            return self._twin
