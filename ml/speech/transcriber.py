"""Recordings in, dialogues out. Importing this module loads no model and no heavy library."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING

from platformdirs import user_cache_path

from ml.speech.cores import usable_cores
from ml.speech.recognition.endpoint import Endpoint

if TYPE_CHECKING:
    from ml.speech.backlog import Transcriber

DEFAULT_MODEL = "openai/whisper-small.en"


def default_cache() -> Path:
    return user_cache_path("callqa")


def load_transcriber(
    model: str,
    cache: Path,
    threads: int = 0,
    endpoint: Endpoint | None = None,
    tuned: Mapping[str, Path] | None = None,
) -> "Transcriber":
    """A transcriber that runs a model on this machine, or uses `endpoint` if there is one.

    `model` is a name on the hub, a folder, or the endpoint's name for its model.

    `tuned` gives, for a language, the folder of a model to hear it with instead. That one is
    converted beside its folder and not into `cache`, so deleting their parent leaves nothing of it.

    No `threads` means every usable core. Raises ModelUnavailable, as `transcribe` may too.
    """
    from ml.speech.backlog import Transcriber

    if endpoint:
        from ml.speech.recognition.remote import Remote

        return Transcriber(model, Remote(model, endpoint))

    # Huge pages save a tenth of the time. torch reads this once, as it starts.
    os.environ.setdefault("THP_MEM_ALLOC_ENABLE", "1")
    from ml.speech.recognition.local import Local

    return Transcriber(model, Local(model, cache, threads or usable_cores(), tuned))
