"""Fitting a model to all labels, while learning what it says of calls that it has not seen."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ml.tagging.binary import BinaryTagger
from ml.tagging.callai import Column
from ml.tagging.comparison import Mask
from ml.tagging.corpus import Corpus
from ml.tagging.examples import Example
from ml.tagging.labels import Table, corpus_of
from ml.tagging.taablm.model import TAABLM
from ml.tagging.thresholds import folds_by_group
from ml.text.encoder import SentenceEncoder

FOLDS = 3
# How many starter sentences one of the centre's own is worth.
OWN_WEIGHT = 4.0
# With this many of each answer, the centre's own labels alone set a tag's thresholds and default.
MIN_OWN_LABELS = 15
# Starter sentences never say if the turn before helps: it is written to fit them, so it gives more
# away than on real calls. Beside them, it takes this many of the centre's own, held out.
MIN_TO_JUDGE_CONTEXT = 200


@dataclass(frozen=True)
class TrainingSet:
    """The examples as the estimators read them."""

    corpus: Corpus
    weights: NDArray[np.float64]
    calls: NDArray[np.str_]
    folds: NDArray[np.intp]
    own: Mask
    has_context: Mask
    transcribers: NDArray[np.str_]

    def judges(self, labels: Column) -> tuple[Mask, bool]:
        """The rows on which to tune and compare, and whether they are all the centre's own."""
        own = labels[self.own]
        enough = min((own == 1).sum(), (own == 0).sum()) >= MIN_OWN_LABELS
        rows = ~np.isnan(labels) & (self.own if enough else True)
        return rows, bool(self.own[rows].all())

    def context_judges(self, rows: Mask) -> Mask:
        """Which of the rows to test on whether the turn before helps: none, if they are too few."""
        own = rows & self.own & self.has_context
        enough = own.sum() >= MIN_TO_JUDGE_CONTEXT or self.own.all()
        return np.asarray(own & enough)


def lessons_of(examples: Sequence[Example], language: str, encoder: SentenceEncoder) -> TrainingSet:
    own = np.array([not example.starter for example in examples])
    calls = np.array([example.call or f"sentence {n}" for n, example in enumerate(examples)])
    return TrainingSet(
        corpus=corpus_of(examples, language, encoder),
        weights=np.array([example.weight for example in examples]) * np.where(own, OWN_WEIGHT, 1),
        calls=calls,
        folds=folds_by_group(calls, len(examples), FOLDS),
        own=own,
        has_context=np.array([bool(example.before) for example in examples]),
        transcribers=np.array([example.transcriber for example in examples]),
    )


def fit_taablm(lessons: TrainingSet, labels: Table) -> tuple[TAABLM, Table]:
    """The model of all the labels, and each sentence's outputs from one that never saw its call."""
    labelled = np.asarray(~np.isnan(labels).all(axis=1))

    def fitted(rows: Mask, context: bool) -> TAABLM:
        model = TAABLM(context=context)
        return model.fit(
            lessons.corpus[rows], labels[rows], lessons.weights[rows], lessons.calls[rows]
        )

    def error(outputs: Table, rows: Mask) -> float:
        return float((lessons.weights * rows) @ np.nansum((outputs - labels) ** 2, axis=1))

    held_out = np.zeros(labels.shape)
    context = None
    for fold in np.unique(lessons.folds[labelled]):
        held = lessons.folds == fold
        if not (rest := labelled & ~held).any():
            continue
        held_out[held] = fitted(rest, bool(context)).predict_proba(lessons.corpus[held])
        # The first fold that can tell tries both, and the rest follow it.
        if context is None and (judges := lessons.context_judges(labelled & held)).any():
            with_context = held_out.copy()
            with_context[held] = fitted(rest, True).predict_proba(lessons.corpus[held])
            context = error(with_context, judges) < error(held_out, judges)
            held_out = with_context if context else held_out
    return fitted(labelled, bool(context)), held_out


def fit_tagger(model: BinaryTagger, lessons: TrainingSet, labels: Column) -> Column:
    """Fit the model to all the labels. Gives each sentence's probability with its call held out."""

    def fit(rows: Mask) -> None:
        # As one group, since the thresholds are tuned here and the tagger need not hold any out.
        model.fit(lessons.corpus[rows], labels[rows], lessons.weights[rows], np.zeros(rows.sum()))

    labelled = ~np.isnan(labels)
    held_out = np.zeros(len(labels))
    for fold in np.unique(lessons.folds[labelled]):
        held = labelled & (lessons.folds == fold)
        if (labelled & ~held).any():
            fit(labelled & ~held)
            held_out[held] = model.predict_proba(lessons.corpus[held])[:, 1]
    fit(labelled)
    return held_out
