"""Candidate sentence models: the taggers and TAABLM."""

from collections.abc import Callable
from functools import cache
from pathlib import Path

from callqa.learning.cross_fitting import save_stand_ins
from callqa.learning.gate import Candidate, Progress, TooLittle, half_of, is_held_out
from callqa.learning.sentences.figures import MIN_REVIEWS, MIN_SENTENCES, figures
from callqa.learning.sentences.training_set import SentenceSet, sentence_set, with_starter
from callqa.rubrics.scopes import all_rubrics
from callqa.rubrics.versions import current_version
from callqa.trained.loading import load_sentence_models
from callqa.trained.models import ModelKind, current
from ml.tagging.callai import SentenceModels
from ml.tagging.examples import UNTOUCHED_WEIGHT
from ml.tagging.training.corrections import with_phrases_overruled
from ml.tagging.training.sentence_models import TooFewLabels, train_sentence_models
from ml.text.encoder import encoder_for


def train(progress: Progress) -> Candidate:
    version, in_use = current_version(), current(ModelKind.SENTENCES)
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
    def stand_in(half: int) -> SentenceModels | None:
        return _fit(
            learning.among(lambda call: half_of(call) != half),
            lambda done: progress(0.6 + 0.2 * (half + done), "Training on each half of the calls"),
        )

    def save(folder: Path) -> None:
        models.save(folder)
        save_stand_ins(folder, [stand_in(0), stand_in(1)], learning.calls)

    progress(0.5, "Trying the sentence models on held-out calls")
    rival = load_sentence_models(in_use.folder) if in_use else None
    held_out = everything.among(is_held_out)
    found = figures(rival, [(models, held_out)])
    # Models that learned from none of the centre's calls can be tried on all of them.
    if not found and (in_use is None or in_use.is_starter):
        halves = [learning.among(lambda call, h=h: half_of(call) == h) for h in range(2)]  # type: ignore[misc]
        turns = [(models, held_out), *((stand_in(h), half) for h, half in enumerate(halves))]
        found = figures(rival, turns)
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
    return Candidate(data, settings, found, save, [int(call) for call in learning.calls])


def _fit(lessons: SentenceSet, progress: Callable[[float], None]) -> SentenceModels | None:
    progress(0)
    examples = [*lessons.labelled, *lessons.inferred(), *lessons.starter]
    try:
        models = train_sentence_models(lessons.rubric, examples, lessons.encoder, progress)
    except TooFewLabels:
        return None
    return with_phrases_overruled(models, lessons.rubric, examples)
