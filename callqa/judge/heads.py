"""A model's heads: shipped for the default, and fitted once on this machine for any other."""

import hashlib
from collections.abc import Callable
from functools import cache
from pathlib import Path

from django.conf import settings
from filelock import FileLock

from ml.reader.heads import Heads
from ml.reader.prompt import INSTRUCTIONS
from ml.reader.reading import DEFAULT_MODEL
from ml.speech.transcriber import default_cache

LABELLED_CALLS = settings.FIXTURES / "reader"
SHIPPED_HEADS = LABELLED_CALLS / "heads.safetensors"

_load = cache(Heads.load)


def heads_for(model: str, progress: Callable[[float], None] = lambda share: None) -> Heads:
    # By its last part, so that a folder with a copy of the default model gets them too.
    if Path(model).name == Path(DEFAULT_MODEL).name:
        return _load(SHIPPED_HEADS)
    path = default_cache() / "reader" / f"{_recipe_digest(model)}.safetensors"
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(path.with_suffix(".lock")):
            if not path.exists():
                fit_into(path, model, progress)
    return _load(path)


def fit_into(path: Path, model: str, progress: Callable[[float], None]) -> None:
    """Have the model read the labelled calls, going on from where it last stopped, and fit."""
    from ml.reader.fitting import fit_heads
    from ml.reader.labelled_calls import read_calls
    from ml.reader.prompt import turns_of
    from ml.reader.state_cache import StateCache
    from ml.reader.states import Passage

    states = StateCache(model, default_cache() / "reader" / "states")
    calls = read_calls(LABELLED_CALLS)
    passages = [Passage(turns_of(call.dialogue), has_closing=call.is_whole) for call in calls]
    heads = fit_heads(calls, states.states(passages, progress))
    heads.save(draft := path.with_suffix(".part"))
    draft.replace(path)


@cache
def _recipe_digest(model: str) -> str:
    digest = hashlib.sha256(f"{model}{INSTRUCTIONS}".encode())
    for path in sorted(LABELLED_CALLS.glob("calls/*.txt")):
        digest.update(path.read_bytes())
    return digest.hexdigest()[:16]
