from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.management.base import BaseCommand, CommandError, CommandParser

from callqa.judge.backends import base_model
from callqa.judge.heads import heads_for
from callqa.trained.starter import starter_folder
from ml.speech.recognition.model_files import LANGUAGE_MODEL, converted_model, twin_of
from ml.speech.transcriber import DEFAULT_MODEL, default_cache

PARTS = ("speech", "english", "multilingual", "judge")


class Command(BaseCommand):
    help = "Fetch every model that the settings name, after which CallQA needs no internet."
    requires_system_checks = []

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument(
            "--without", nargs="+", default=[], choices=PARTS, help="models that you will not use"
        )

    def handle(self, *args: str, **options: Any) -> None:
        from huggingface_hub.constants import HF_HUB_CACHE

        failed = []
        for part, title, fetch in _models():
            if part in options["without"]:
                continue
            self.stdout.write(title)
            self.stdout.flush()
            try:
                fetch()
            except Exception as error:
                self.stderr.write(f"  {error}")
                failed.append(title)
        if failed:
            raise CommandError(f"These could not be fetched: {'; '.join(failed)}.")
        self.stdout.write(f"The models are in {HF_HUB_CACHE} and {default_cache()}.")


def _models() -> Iterator[tuple[str, str, Callable[[], object]]]:
    """Yield each model's group, its title and the function that fetches it.

    Two need no download: voice activity ships inside faster-whisper, and telling speakers apart
    uses no model.
    """
    from ml.reader.model import LanguageModel, Node
    from ml.text.encoder import ENGLISH, MULTILINGUAL, SentenceEncoder

    def encode_with(name: str) -> None:
        SentenceEncoder(name).encode(["Hello."])

    def fetch(name: str) -> None:
        converted_model(name, default_cache())

    def read_a_line() -> None:
        model = LanguageModel(base_model())
        model.run([Node(None, model.tokens("Hello."))], whole=False)

    if not settings.SPEECH_URL:
        speech = settings.SPEECH_MODEL or DEFAULT_MODEL
        yield "speech", f"Speech: {speech}", partial(fetch, speech)
        if not Path(speech).is_dir():
            yield (
                "speech",
                f"Noticing the language: {LANGUAGE_MODEL}",
                partial(fetch, LANGUAGE_MODEL),
            )
        if (twin := twin_of(speech)) != speech:
            yield "multilingual", f"Speech in other languages: {twin}", partial(fetch, twin)
    yield "english", f"English sentences: {ENGLISH}", partial(encode_with, ENGLISH)
    yield "english", "Starter models, trained here", starter_folder
    yield "multilingual", f"Other languages: {MULTILINGUAL}", partial(encode_with, MULTILINGUAL)
    yield "judge", f"Reader: {base_model()}", read_a_line
    yield "judge", "The reader's heads", partial(heads_for, base_model())
