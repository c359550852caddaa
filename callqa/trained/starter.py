"""The sentence models that an installation begins with, trained from the shipped sentences."""

import hashlib
import shutil
from collections.abc import Callable
from functools import partial
from importlib.metadata import version
from pathlib import Path
from tempfile import TemporaryDirectory

from django.conf import settings
from filelock import FileLock

import ml
from callqa.rubrics.versions import STARTER_RUBRIC
from callqa.trained.models import ModelKind, ModelVersion
from callqa.trained.versions import keep, make_current
from ml.rubric.file import read_rubric
from ml.speech.transcriber import default_cache

STARTER_SENTENCES = settings.FIXTURES / "sentences"


def starter_folder(progress: Callable[[float], None] = lambda share: None) -> Path:
    """The folder of the starter models, which are trained first if they are not there.

    That happens once on each machine: the demo, `callqa score` and installations share the result.
    """
    folder = default_cache() / "starter" / _recipe_digest()
    folder.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(folder.with_suffix(".lock")):
        if not folder.exists():
            _train_into(folder, progress)
    return folder


def _recipe_digest() -> str:
    code = Path(ml.__file__).parent
    inputs = [
        STARTER_RUBRIC,
        *sorted(STARTER_SENTENCES.glob("*.jsonl")),
        *sorted(p for part in ("text", "patterns", "tagging") for p in (code / part).rglob("*.py")),
    ]
    digest = hashlib.sha256(version("torch").encode())
    for path in inputs:
        digest.update(path.read_bytes())
    return digest.hexdigest()[:16]


def _train_into(folder: Path, progress: Callable[[float], None]) -> None:
    from ml.tagging.examples import load_starter_examples
    from ml.tagging.training.sentence_models import train_sentence_models

    progress(0)
    rubric = read_rubric(STARTER_RUBRIC.read_text(encoding="utf-8"))
    examples = load_starter_examples(STARTER_SENTENCES)
    models = train_sentence_models(rubric, examples, progress=progress)
    with TemporaryDirectory(dir=folder.parent) as scratch:
        models.save(Path(scratch, "models"))
        Path(scratch, "models").rename(folder)


def install_starter(progress: Callable[[float], None] = lambda share: None) -> None:
    """Give an installation that has no sentence models the starter ones."""
    if not ModelVersion.objects.filter(kind=ModelKind.SENTENCES).exists():
        copy = partial(shutil.copytree, starter_folder(progress), dirs_exist_ok=True)
        make_current(keep(ModelKind.SENTENCES, copy, is_starter=True))
