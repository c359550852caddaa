"""Candidate sentence models: the taggers and TAABLM."""

from collections.abc import Callable
from functools import cache
from pathlib import Path

from callqa.learning.cross_fitting import save_stand_ins
from callqa.learning.gate import (
    Candidate,
    Figure,
    Progress,
    TooLittle,
    folds_against,
    half_of,
    is_held_out,
)
from callqa.learning.sentences.figures import MIN_REVIEWS, MIN_SENTENCES, figures
from callqa.learning.sentences.training_set import SentenceSet, sentence_set, with_starter
from callqa.rubrics.scopes import all_rubrics
from callqa.rubrics.versions import current_version
from callqa.trained.loading import load_sentence_models
from callqa.trained.models import ModelVersion
from ml.tagging.callai import SentenceModels
from ml.tagging.examples import UNTOUCHED_WEIGHT
from ml.tagging.training.sentence_models import TooFewLabels, train_sentence_models
from ml.text.encoder import encoder_for

# With fewer calls held out, the gate cross-validates.
ENOUGH_HELD_OUT = 30


def train(progress: Progress) -> Candidate:
    version = current_version()
    progress(0, "Reading reviews and labels")
    everything = sentence_set(all_rubrics(), encoder_for(version.rubric.language))
    learning = everything.among(lambda call: not is_held_out(call))
    if len(learning.reviews) < MIN_REVIEWS and len(learning.labelled) < MIN_SENTENCES:
        raise TooLittle(
            f"The sentence models need {MIN_REVIEWS} reviews or {MIN_SENTENCES} labelled sentences,"
            f" besides those held out. They have {len(learning.reviews)} and"
            f" {len(learning.labelled)}."
        )
    learning = with_starter(learning)
    models = _fit(learning, lambda done: progress(0.1 + 0.4 * done, "Training the sentence models"))
    if models is None:
        raise TooLittle("The reviews and labels do not yet give any tag enough sentences.")

    @cache
    def without(fold: frozenset[str]) -> SentenceModels | None:
        rest = learning.among(lambda call: call not in fold)
        return _fit(rest, lambda done: progress(0.6, "Training again without some of the calls"))

    def save(folder: Path) -> None:
        models.save(folder)
        halves = (frozenset(c for c in learning.origins if half_of(c) == half) for half in range(2))
        save_stand_ins(folder, [*map(without, halves)], learning.calls)

    held_out = everything.among(is_held_out)

    def compare(rival: ModelVersion | None) -> list[Figure]:
        progress(0.5, "Trying the sentence models on calls that they have not seen")
        before = load_sentence_models(rival.folder) if rival else None
        is_enough = len(held_out.origins) >= ENOUGH_HELD_OUT
        if is_enough and (found := figures(before, [(models, held_out)])):
            return found
        folds = folds_against(rival, learning.origins)
        in_turn = [(without(fold), learning.among(fold.__contains__)) for fold in folds]
        return figures(before, [(models, held_out), *in_turn])

    answers = [given for _, call in everything.reviews for given in call.answers.values()]
    data = {
        "reviews": len(everything.reviews),
        "answers given": sum(given.is_touched for given in answers),
        "answers left standing": sum(not given.is_touched for given in answers),
        "pieces of evidence": sum(len(given.added) + len(given.struck) for given in answers),
        "labelled sentences": len(everything.labelled),
        "starter sentences": models.report.starter_sentences,
        "calls held out": len(held_out.calls),
    }
    settings = {
        "rubric version": version.number,
        "encoder": models.report.encoder,
        "tags learned": len(models.report.tags),
        "weight of an answer left standing": UNTOUCHED_WEIGHT,
    }
    return Candidate(data, settings, compare, save, [int(call) for call in learning.calls])


def _fit(lessons: SentenceSet, progress: Callable[[float], None]) -> SentenceModels | None:
    progress(0)
    examples = [*lessons.labelled, *lessons.inferred(), *lessons.starter]
    try:
        return train_sentence_models(lessons.rubric, examples, lessons.encoder, progress)
    except TooFewLabels:
        return None
