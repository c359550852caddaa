"""How well phrases and models agree with labelled sentences: the figure for the held-out gate."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from ml.assessment import Hit
from ml.dialogue import Span, Utterance
from ml.patterns.limits import speaks
from ml.patterns.matcher import Matches, matcher_for
from ml.patterns.tags import Tag, lineage
from ml.rubric.form import Rubric
from ml.tagging.callai import Column, SentenceModels
from ml.tagging.comparison import FALSE_ALARM_COST, FALSE_POOR_COST, Mask, Trial
from ml.tagging.corpus import Corpus
from ml.tagging.detection import detect
from ml.tagging.examples import Example
from ml.tagging.hybrid import Detections
from ml.tagging.labels import poorness, presence
from ml.tagging.likeness import with_lookalikes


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
    quoted, merits = quoted_by(rubric.tags, examples), []

    def add(labels: Column, fired: Mask, cost: float) -> None:
        if (rows := ~np.isnan(labels)).any():
            merits.append(Trial(labels[rows] == 1, weights[rows], cost).merit(fired[rows]))

    tables = presence(examples, rubric.tags).T, poorness(examples, rubric.tags).T
    for tag, present, poor in zip(rubric.tags, *tables, strict=True):
        add(np.where(quoted[tag.key], np.nan, present), fired[tag.key], FALSE_ALARM_COST[tag.kind])
        if tag.quality:
            add(poor, poor_found[tag.key], FALSE_POOR_COST)
    return float(np.mean(merits)) if merits else None


def _detected(
    models: SentenceModels | None, rubric: Rubric, examples: Sequence[Example]
) -> tuple[dict[str, Mask], dict[str, Mask]]:
    """By tag, the sentences in which it is found, and those that are judged poor."""
    matches, tags, size = _matches(rubric, examples), rubric.tags, len(examples)
    if not models:
        return with_children(_masks(tags, matches.hits, size), tags), _masks(tags, (), size)
    predictions = models.predict(examples)
    hits = detect(predictions, tags, _inside(tags, examples), matches).hits
    poor = {tag.key: predictions.is_poor(tag.key) for tag in tags}
    return with_children(_masks(tags, hits, size), tags), poor


def pattern_matches(
    rubric: Rubric, examples: Sequence[Example], corpus: Corpus | None = None
) -> tuple[dict[str, Mask], dict[str, Mask]]:
    """By tag, the sentences that its own wording finds, and its exceptions.

    A tag's examples find sentences only if the `corpus` of these is given, for their vectors.
    """
    matches, tags = _matches(rubric, examples), rubric.tags
    found, excepted = Detections(matches.hits), _masks(tags, (), len(examples))
    if corpus is not None:
        sentences = [replace(e, vector=v) for e, v in zip(examples, corpus.vectors, strict=True)]
        inside = _inside(tags, examples)
        found = with_lookalikes(found, sentences, corpus.encoder, tags, inside, matches.exceptions)
    for key, row in matches.exceptions:
        excepted[key][row] = True
    return _masks(tags, found.hits, len(examples)), excepted


def quoted_by(tags: Sequence[Tag], examples: Sequence[Example]) -> dict[str, Mask]:
    """By tag, the sentences that it or a tag within it gives as examples or counterexamples."""
    texts, masks = [example.text.casefold() for example in examples], {}
    for tag in tags:
        given = {text.casefold() for text in tag.examples + tag.counterexamples}
        masks[tag.key] = np.array([text in given for text in texts], bool)
    return with_children(masks, tags)


def with_children(masks: Mapping[str, Mask], tags: Sequence[Tag]) -> dict[str, Mask]:
    """Each tag's sentences, with those of the tags within it at any depth."""
    parents, joined = {tag.key: tag.parent for tag in tags}, dict(masks)
    for key, mask in masks.items():
        for parent in lineage(key, parents)[1:]:
            joined[parent] = joined[parent] | mask
    return joined


def _inside(tags: Sequence[Tag], examples: Sequence[Example]) -> dict[str, set[int]]:
    # A labelled sentence has no position in a call, so only its speaker limits a tag.
    return {t.key: {n for n, e in enumerate(examples) if speaks(e.speaker, t)} for t in tags}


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


def _masks(tags: Sequence[Tag], hits: Sequence[Hit], size: int) -> dict[str, Mask]:
    masks = {tag.key: np.zeros(size, bool) for tag in tags}
    for hit in hits:
        masks[hit.tag][hit.spans[0].utterance] = True
    return masks
