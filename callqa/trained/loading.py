"""The current models, for workers and commands: loading the sentence models imports torch."""

from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

from callqa.trained.models import DetectorChoice, ModelKind, ModelVersion, Unreliable
from ml.assess import Models
from ml.assessment import Method
from ml.ranking.ranker import Ranker
from ml.reader.tuning import Tuning
from ml.tagging.hybrid import Detector

if TYPE_CHECKING:
    from ml.tagging.callai import SentenceModels


@dataclass(frozen=True)
class Loaded:
    models: Models
    # Each kind's version number, to store with what the models answer.
    versions: dict[str, int]


def current_models() -> Loaded:
    versions = {version.kind: version for version in ModelVersion.objects.filter(is_current=True)}
    sentences = ranker = None
    if version := versions.get(ModelKind.SENTENCES):
        sentences = with_chosen_detectors(load_sentence_models(version.folder))
    if version := versions.get(ModelKind.RANKER):
        ranker = load_ranker(version.folder)
    tuning = load_tuning(version.folder) if (version := versions.get(ModelKind.READER)) else None
    numbers = {kind: version.number for kind, version in versions.items()}
    return Loaded(Models(sentences, ranker, unreliable_methods(), tuning), numbers)


def with_chosen_detectors(models: "SentenceModels") -> "SentenceModels":
    choices = DetectorChoice.objects.all()
    return models.with_detectors({choice.tag: Detector(choice.detector) for choice in choices})


def unreliable_methods() -> frozenset[tuple[str, Method]]:
    return frozenset((each.criterion, Method(each.method)) for each in Unreliable.objects.all())


@lru_cache(maxsize=2)
def load_sentence_models(folder: Path) -> "SentenceModels":
    from ml.tagging.callai import SentenceModels

    return SentenceModels.load(folder)


load_ranker = lru_cache(maxsize=2)(Ranker.load)
load_tuning = lru_cache(maxsize=2)(Tuning.load)
