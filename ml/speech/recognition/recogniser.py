"""What the transcriber asks of Whisper, be it on this machine or on a server."""

from collections.abc import Sequence
from typing import Protocol

from ml.speech.windows import Heard, Window


class Recogniser(Protocol):
    # How many batches it can work on at once, and how many seconds of speech suit one.
    workers: int
    batch_seconds: float

    def language_of(self, stated: str, samples: Sequence[Window]) -> str:
        """The language to recognise in: the stated one, unless the samples are in another."""

    def recognise(self, windows: Sequence[Window], language: str, prompt: str) -> list[Heard]:
        """The quickest hearing. It may make up or leave out words."""

    def recognise_carefully(self, windows: Sequence[Window], language: str) -> list[Heard]:
        """The best hearing, at several times the cost."""
