"""Assessing reviewed calls as if they were new.

On a call that they learned from, sentence models look far better than they will on the next one.
So each version keeps two stand-ins, each trained without one half of its calls (cross-fitting).
"""

import json
from collections.abc import Callable, Collection, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from callqa.learning.gate import half_of
from callqa.trained.loading import load_sentence_models, load_tuning, with_chosen_detectors
from callqa.trained.models import ModelKind, current
from ml.assess import Models
from ml.assessment import Method

if TYPE_CHECKING:
    from ml.tagging.callai import SentenceModels

CALLS_FILE = "calls.json"


def save_stand_ins(
    folder: Path, stand_ins: Sequence["SentenceModels | None"], learned_from: Collection[str]
) -> None:
    (folder / CALLS_FILE).write_text(json.dumps(sorted(learned_from)), encoding="utf-8")
    for half, models in enumerate(stand_ins):
        if models:
            models.save(folder / f"without-half-{half}")


def cross_fitted_models(
    unreliable: frozenset[tuple[str, Method]] = frozenset(),
) -> Callable[[int], Models]:
    """Give, for a call's id, the current models or stand-ins that did not learn from that call."""
    sentences_for, version = _sentence_models(), current(ModelKind.READER)
    tuning = load_tuning(version.folder) if version else None
    # The shipped heads stand in for tuned ones.
    tuned_on = set(version.lessons.values_list("call", flat=True)) if version else set()
    return lambda call: Models(
        sentences_for(call), unreliable=unreliable, tuning=None if call in tuned_on else tuning
    )


def _sentence_models() -> Callable[[int], "SentenceModels | None"]:
    version = current(ModelKind.SENTENCES)
    if version is None:
        return lambda call: None
    models = with_chosen_detectors(load_sentence_models(version.folder))
    if not (version.folder / CALLS_FILE).exists():
        return lambda call: models
    seen = set(json.loads((version.folder / CALLS_FILE).read_bytes()))
    folders = [version.folder / f"without-half-{half}" for half in range(2)]
    stand_ins = [with_chosen_detectors(models.load(f)) if f.exists() else None for f in folders]
    return lambda call: stand_ins[half_of(call)] if str(call) in seen else models
