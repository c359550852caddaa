"""From labelled sentences to a rubric's sentence models."""

from collections.abc import Callable, Sequence

import numpy as np

from ml.patterns.limits import speaks
from ml.patterns.tags import Tag, TagKind, lineage
from ml.rubric.form import Rubric
from ml.tagging.callai import Column, SentenceModels, through_layers
from ml.tagging.comparison import (
    FALSE_POOR_COST,
    STARTER_POOR_FLOOR,
    Trial,
    figures,
)
from ml.tagging.evaluation import quoted_by
from ml.tagging.examples import Example, examples_in
from ml.tagging.hybrid import Detector
from ml.tagging.j48s.tree import J48S
from ml.tagging.labels import Table, poorness, presence
from ml.tagging.logistic import LogisticTagger
from ml.tagging.report import QualityReport, Report, TagReport, limits_of, wording_of
from ml.tagging.taablm.model import TAABLM
from ml.tagging.training.choosing import DetectorTests
from ml.tagging.training.held_out import TrainingSet, fit_taablm, fit_tagger, lessons_of
from ml.text.encoder import SentenceEncoder, base_language, encoder_for

MIN_POSITIVES = 3
# With fewer, sentences that nobody checked for a tag are presumed not to have it.
MIN_NEGATIVES = 200


class TooFewLabels(ValueError):
    """No tag has enough labelled sentences to learn from."""


def train_sentence_models(
    rubric: Rubric,
    examples: Sequence[Example],
    encoder: SentenceEncoder | None = None,
    progress: Callable[[float], None] = lambda share: None,
) -> SentenceModels:
    """Train and compare the detectors of every tag that has enough labelled sentences.

    The tags' own examples and counterexamples are added to the labels. Every threshold and figure
    comes from predictions on calls that were held out.

    `encoder` must be the one that made the examples' vectors. `progress` gets the share done.
    """
    encoder = encoder or encoder_for(rubric.language)
    examples = _usable([*examples, *examples_in(rubric.tags)], rubric.language)
    labels = _learnable(rubric.tags, examples)
    tags = [tag for tag in rubric.tags if tag.key in labels]
    if not tags:
        raise TooFewLabels(f"No tag has {MIN_POSITIVES} labelled sentences yet.")
    lessons = lessons_of(examples, rubric.language, encoder)
    progress(0.2)
    above = _layers(tags)
    finder, outputs = fit_taablm(lessons, _within_parents(labels, above))
    found = through_layers(outputs, above)
    progress(0.5)
    judge, qualities = _task_b(lessons, examples, tags)
    tests = DetectorTests(rubric, examples, lessons)
    logistic, trees, choices, reports = {}, {}, {}, {}
    for done, tag in enumerate(tags):
        progress(0.7 + 0.3 * done / len(tags))
        key = tag.key
        logistic[key], trees[key] = LogisticTagger(), J48S()
        held_out = {
            Detector.TAABLM: found[key],
            Detector.LOGISTIC: fit_tagger(logistic[key], lessons, labels[key]),
            Detector.J48S: fit_tagger(trees[key], lessons, labels[key]),
        }
        choices[key] = tests.choose(tag, labels[key], held_out)
    for tag in tags:
        key, choice, measured = tag.key, choices[tag.key], tests.measure(tag.key, choices)
        reports[key] = TagReport(
            above=above[key],
            positives=int(np.nansum(labels[key])),
            on_own_labels=measured.on_own_labels,
            default=choice.default,
            partner=choice.comparison.partner,
            thresholds=choice.comparison.thresholds,
            figures=measured.figures,
            by_transcriber=measured.by_transcriber,
            wording=wording_of(tag),
            limits=limits_of(tag),
            top_terms=tuple(logistic[key].top_terms()),
            tree=trees[key].describe(),
            quality=qualities.get(key),
        )
    report = Report(
        encoder=encoder.name,
        language=rubric.language,
        own_sentences=int(lessons.own.sum()),
        starter_sentences=int((~lessons.own).sum()),
        with_context=tuple(sorted({e.speaker.value for e in examples if e.before})),
        tags=reports,
    )
    return SentenceModels(report, finder, judge, logistic, trees)


def _usable(examples: Sequence[Example], language: str) -> list[Example]:
    """The examples to train on: those with a weight, less the starter sentences that do not suit.

    Starter sentences are English, and give way where the centre has labelled the same words.
    """
    own = {e.text.casefold() for e in examples if not e.starter}
    english = base_language(language) == "en"
    return [
        e
        for e in examples
        if e.weight > 0 and (not e.starter or (english and e.text.casefold() not in own))
    ]


def _learnable(tags: Sequence[Tag], examples: Sequence[Example]) -> dict[str, Column]:
    """The labels of each tag that has enough to learn from, and some sentence to be tried on."""
    quoted, labels = quoted_by(tags, examples), {}
    for tag, stated in zip(tags, presence(examples, tags).T, strict=True):
        if np.nansum(stated) >= MIN_POSITIVES:
            column = _with_negatives(stated, tag, examples)
            if not np.isnan(column[~quoted[tag.key]]).all():
                labels[tag.key] = column
    return labels


def _with_negatives(labels: Column, tag: Tag, examples: Sequence[Example]) -> Column:
    if (labels == 0).sum() >= MIN_NEGATIVES:
        return labels
    could_have_it = np.array([speaks(example.speaker, tag) for example in examples])
    return np.where(np.isnan(labels) & could_have_it, 0, labels)


def _layers(tags: Sequence[Tag]) -> dict[str, tuple[str, ...]]:
    """Each tag's ancestors, as far up as they listen to its speaker.

    A forbidden tag has none: an insult is so unlike the rest of its section that doubt about the
    section would keep it from ever reaching its high threshold.
    """
    speakers = {tag.key: tag.speaker for tag in tags}
    parents = {
        tag.key: tag.parent
        for tag in tags
        if tag.kind != TagKind.FORBIDDEN
        and speakers.get(tag.parent or "") in (tag.speaker, "either")
    }
    return {tag.key: tuple(lineage(tag.key, parents)[1:]) for tag in tags}


def _within_parents(labels: dict[str, Column], above: dict[str, tuple[str, ...]]) -> Table:
    columns = [
        np.where(labels[above[key][0]] == 0, np.nan, column) if above[key] else column
        for key, column in labels.items()
    ]
    return np.column_stack(columns)


def _task_b(
    lessons: TrainingSet, examples: Sequence[Example], tags: Sequence[Tag]
) -> tuple[TAABLM | None, dict[str, QualityReport]]:
    labels = {
        tag.key: column
        for tag, column in zip(tags, poorness(examples, tags).T, strict=True)
        if tag.quality and min((column == 0).sum(), (column == 1).sum()) >= MIN_POSITIVES
    }
    if not labels:
        return None, {}
    judge, held_out = fit_taablm(lessons, np.column_stack(list(labels.values())))
    reports = {}
    for (key, column), probabilities in zip(labels.items(), held_out.T, strict=True):
        rows, on_own_labels = lessons.judges(column)
        floor = 0 if on_own_labels else STARTER_POOR_FLOOR
        trial = Trial(column[rows] == 1, lessons.weights[rows], FALSE_POOR_COST, floor)
        threshold = trial.threshold(probabilities[rows])
        counts = figures(trial.truth, probabilities[rows] >= threshold)
        reports[key] = QualityReport(threshold=threshold, figures=counts)
    return judge, reports
