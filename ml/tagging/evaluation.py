"""How well phrases and models agree with labelled sentences: the figure for the held-out gate."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ml.assessment import Hit
from ml.dialogue import Span, Utterance
from ml.patterns.limits import speaks
from ml.patterns.matcher import Matches, matcher_for
from ml.patterns.tags import lineage
from ml.rubric.form import Rubric
from ml.tagging.callai import Column, SentenceModels
from ml.tagging.comparison import FALSE_ALARM_COST, FALSE_POOR_COST, Mask, Trial
from ml.tagging.detection import detect
from ml.tagging.examples import Example
from ml.tagging.labels import poorness, presence


def evaluate(
    models: SentenceModels | None, rubric: Rubric, examples: Sequence[Example]
) -> float | None:
    """Score the models from 0 to 1 on labelled examples.

    The score is the mean, over the labelled tags and qualities, of F1 at each tag's own costs.

    The labels alone decide what is averaged, so any two models compare on the same examples.
    Without models it is the phrases' figure; without labels, None.
    """
    examples = [example for example in examples if example.weight > 0]
    if not examples:
        return None
    weights = np.array([example.weight for example in examples], float)
    fired, poor_found = _detected(models, rubric, examples)
    merits = []

    def add(labels: Column, fired: Mask, cost: float) -> None:
        if (rows := ~np.isnan(labels)).any():
            merits.append(Trial(labels[rows] == 1, weights[rows], cost).merit(fired[rows]))

    tables = presence(examples, rubric.tags).T, poorness(examples, rubric.tags).T
    for tag, present, poor in zip(rubric.tags, *tables, strict=True):
        add(present, fired[tag.key], FALSE_ALARM_COST[tag.kind])
        if tag.quality:
            add(poor, poor_found[tag.key], FALSE_POOR_COST)
    return float(np.mean(merits)) if merits else None


def _detected(
    models: SentenceModels | None, rubric: Rubric, examples: Sequence[Example]
) -> tuple[dict[str, Mask], dict[str, Mask]]:
    """By tag, the sentences in which it is found, and those that are judged poor."""
    matches, tags = _matches(rubric, examples), rubric.tags
    if not models:
        return _masks(rubric, matches.hits, len(examples)), _masks(rubric, (), len(examples))
    # A labelled sentence has no position in a call, so only its speaker limits a tag.
    inside = {t.key: {n for n, e in enumerate(examples) if speaks(e.speaker, t)} for t in tags}
    predictions = models.predict(examples)
    found = _masks(rubric, detect(predictions, tags, inside, matches).hits, len(examples))
    return found, {tag.key: predictions.is_poor(tag.key) for tag in tags}


def pattern_matches(
    rubric: Rubric, examples: Sequence[Example]
) -> tuple[dict[str, Mask], dict[str, Mask]]:
    """By tag, the sentences that its own or its children's phrases match, and its exceptions."""
    matches, excepted = _matches(rubric, examples), _masks(rubric, (), len(examples))
    for key, row in matches.exceptions:
        excepted[key][row] = True
    return _masks(rubric, matches.hits, len(examples)), excepted


def _matches(rubric: Rubric, examples: Sequence[Example]) -> Matches:
    """Match each sentence alone, and number the matches by its row."""
    matcher = matcher_for(rubric.tags, rubric.terms)
    found = [matcher.find([Utterance(example.speaker, example.text)]) for example in examples]
    hits = tuple(
        replace(hit, spans=tuple(Span(row, span.start, span.end) for span in hit.spans))
        for row, matches in enumerate(found)
        for hit in matches.hits
    )
    exceptions = {(key, row) for row, matches in enumerate(found) for key, _ in matches.exceptions}
    return Matches(hits, frozenset(exceptions))


def _masks(rubric: Rubric, hits: Sequence[Hit], size: int) -> dict[str, Mask]:
    parents = {tag.key: tag.parent for tag in rubric.tags}
    masks = {key: np.zeros(size, bool) for key in parents}
    for hit in hits:
        for key in lineage(hit.tag, parents):
            masks[key][hit.spans[0].utterance] = True
    return masks
