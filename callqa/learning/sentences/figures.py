"""The gate's figures for sentence models: against people's answers, and against their labels."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from callqa.learning.gate import Figure
from callqa.learning.sentences.training_set import SentenceSet, call_of
from callqa.learning.submitted import ANSWERS, answers_matched
from callqa.trained.loading import current_models, with_chosen_detectors
from ml.assess import Models
from ml.tagging.callai import SentenceModels
from ml.tagging.evaluation import evaluate

MIN_REVIEWS = 10
MIN_SENTENCES = 30
LABELS = "F1 on labelled sentences"

# A candidate, and calls that it did not learn from.
Turn = tuple[SentenceModels | None, SentenceSet]


def figures(current: SentenceModels | None, turns: Sequence[Turn]) -> list[Figure]:
    """Measure the current and the new models, by each figure that has enough held-out data."""
    rivals = [
        [(models and with_chosen_detectors(models), calls) for models, calls in side]
        for side in ([(current, calls) for _, calls in turns], turns)
    ]
    reviews = sum(len(calls.reviews) for _, calls in turns)
    labelled = [example for _, calls in turns for example in calls.labelled]
    measures = [
        (ANSWERS, _answers_matched, reviews, reviews >= MIN_REVIEWS),
        (LABELS, _labels_matched, len(set(map(call_of, labelled))), len(labelled) >= MIN_SENTENCES),
    ]
    found = []
    for title, measure, calls, is_enough in measures:
        old, new = map(measure, rivals) if is_enough else (None, None)
        if old is not None and new is not None:
            found.append(Figure(title, old, new, calls, in_turn=len(turns) > 1))
    return found


def _answers_matched(turns: Sequence[Turn]) -> float | None:
    in_use = current_models().models
    return answers_matched(
        ([review for review, _ in held_out.reviews], Models(models, tuning=in_use.tuning))
        for models, held_out in turns
    )


def _labels_matched(turns: Sequence[Turn]) -> float | None:
    merits = []
    for models, held_out in turns:
        examples = held_out.labelled
        if models and models.report.encoder != held_out.encoder.name:
            examples = [replace(e, vector=None, before_vector=None) for e in examples]
        if (merit := evaluate(models, held_out.rubric, examples)) is not None:
            merits.append((merit, len(examples)))
    if not merits:
        return None
    values, sizes = zip(*merits, strict=True)
    return float(np.average(values, weights=sizes))
