"""The tuned speech model on this machine.

The storage holds only its adapter. Each machine that transcribes merges that with the model itself.
"""

import shutil
from pathlib import Path
from tempfile import TemporaryDirectory

from django.conf import settings
from filelock import FileLock

from callqa.trained.models import ModelKind, ModelVersion, current
from ml.speech.recognition.model_files import twin_of
from ml.speech.transcriber import DEFAULT_MODEL
from ml.speech.tuning.adapter import ORIGIN, Origin, can_be_tuned, merge


def speech_model() -> str:
    return settings.SPEECH_MODEL or DEFAULT_MODEL


def model_for(language: str) -> str:
    return speech_model() if language == "en" else twin_of(speech_model())


def why_not_tunable() -> str:
    """A sentence for the admin, or "" if the speech model can be tuned."""
    if settings.SPEECH_URL:
        return (
            "Speech is transcribed by an outside service (CALLQA_SPEECH_URL), whose model CallQA"
            " cannot tune. The learned vocabulary is still sent to it."
        )
    if not can_be_tuned(speech_model()):
        return (
            "The folder that CALLQA_SPEECH_MODEL names has no weights in Transformers' safetensors"
            " format, so its model cannot be tuned."
        )
    return ""


def origin_of(version: ModelVersion) -> Origin:
    return Origin.from_json((version.stored / ORIGIN).read_bytes())


def version_in_use() -> ModelVersion | None:
    """The current version, unless the settings now name another model than it was made for."""
    if settings.SPEECH_URL or not (version := current(ModelKind.SPEECH)):
        return None
    origin = origin_of(version)
    return version if origin.model == model_for(origin.language) else None


def merged_folder(version: ModelVersion) -> Path:
    """The whole model, in Transformers' format. Raises ModelUnavailable."""
    folder = _copies() / version.storage_key.hex / "model"
    folder.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(folder.with_suffix(".lock")):
        if not folder.is_dir():
            with TemporaryDirectory(dir=folder.parent) as scratch:
                merge(version.folder, Path(scratch, "model"))
                Path(scratch, "model").rename(folder)
    return folder


def drop_unused_copies() -> None:
    """They are large, and may hold the words of a call that has been erased."""
    # Listed first, so that a version that is promoted meanwhile is not among them.
    copies, version = list(_copies().glob("*")), current(ModelKind.SPEECH)
    for copy in copies:
        if not (version and copy.name == version.storage_key.hex):
            shutil.rmtree(copy, ignore_errors=True)


def _copies() -> Path:
    return Path(settings.HOME, "tuned-speech")
