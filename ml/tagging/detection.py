"""Phrases and trained models together, on the sentences of a call or of a test set."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from statistics import fmean

import numpy as np
from numpy.typing import NDArray

from ml.assessment import Hit
from ml.dialogue import Dialogue, Span, Speaker
from ml.patterns.matcher import Matches
from ml.patterns.tags import Tag, TagKind
from ml.tagging.callai import Predictions
from ml.tagging.examples import Example
from ml.tagging.hybrid import Detections, Detector
from ml.tagging.likeness import with_lookalikes

KEY_WORDS = 3
# The end of a call is the last quarter of the sentences in which a tag counts, and at least these.
MIN_END_SENTENCES = 3


def detect(
    predictions: Predictions,
    tags: Sequence[Tag],
    inside: Mapping[str, Collection[int]],
    matches: Matches,
    explained: Collection[str] = (),
) -> Detections:
    """Apply every detector of every tag. Scoring and evaluation both come through here.

    `inside` gives the sentences in which each tag counts. The surest hit of each tag in
    `explained` comes with the words that mattered.
    """
    models, found = predictions.models, Detections.by_patterns(matches, tags)
    worded = [tag for tag in tags if models.detector(tag).uses_patterns]
    found = with_lookalikes(
        found, predictions.sentences, models.encoder, worded, inside, matches.exceptions
    )
    return _with_models(found, predictions, tags, inside, matches.exceptions, explained)


def _with_models(
    by_patterns: Detections,
    predictions: Predictions,
    tags: Sequence[Tag],
    inside: Mapping[str, Collection[int]],
    exceptions: Collection[tuple[str, int]],
    explained: Collection[str],
) -> Detections:
    models = predictions.models
    learned = [tag for tag in tags if tag.key in models.report.tags]
    if not learned:
        return by_patterns
    detectors = {tag.key: models.detector(tag) for tag in tags}
    hits = [hit for hit in by_patterns.hits if detectors[hit.tag].uses_patterns]
    matched = {(hit.tag, span.utterance) for hit in hits for span in hit.spans}
    kinds = {tag.key: tag.kind for tag in tags}
    # A model gives no credit for a sentence that breaks a rule, such as "that's not my problem".
    tainted = {row for key, row in matched if kinds[key] == TagKind.FORBIDDEN}

    def fired(key: str, detector: Detector) -> Iterator[Hit]:
        name, probabilities = predictions.firing(key, detector)
        for row in probabilities.nonzero()[0].tolist():
            if kinds[key] == TagKind.WANTED and row in tainted:
                continue
            if row in inside[key] and (key, row) not in exceptions:
                whole = Span(row, 0, len(predictions.sentences[row].text))
                yield Hit(key, (whole,), name.value, float(probabilities[row]))

    alone = [hit for tag in learned for hit in fired(tag.key, Detector.TAABLM)]
    for tag in learned:
        if (detector := detectors[tag.key]) != Detector.PATTERN:
            new = [h for h in fired(tag.key, detector) if (h.tag, _row(h)) not in matched]
            hits += _with_key_words(new, predictions) if tag.key in explained else new
    poor = {tag.key: predictions.is_poor(tag.key) for tag in tags if tag.quality}

    def judged(found: list[Hit]) -> tuple[Hit, ...]:
        return tuple(
            replace(hit, poor=True) if hit.tag in poor and poor[hit.tag][_row(hit)] else hit
            for hit in found
        )

    return Detections(
        hits=judged(hits),
        tags=by_patterns.tags | {t.key for t in learned if detectors[t.key] != Detector.PATTERN},
        taablm_hits=judged(alone),
        taablm_tags=frozenset(tag.key for tag in learned),
        signals=dict(_signals(learned, inside, predictions)),
    )


def _row(hit: Hit) -> int:
    return hit.spans[0].utterance


def sentences_of(dialogue: Dialogue, vectors: NDArray[np.floating] | None) -> list[Example]:
    """Each utterance as the sentence models read it, without labels."""
    utterances = dialogue.utterances
    if vectors is not None and len(vectors) != len(utterances):
        raise ValueError(f"{len(utterances)} utterances came with {len(vectors)} vectors")
    return [
        Example(
            utterance.text,
            utterance.speaker,
            before="" if before is None else utterances[before].text,
            vector=None if vectors is None else vectors[row],
            before_vector=None if vectors is None or before is None else vectors[before],
        )
        for row, (utterance, before) in enumerate(
            zip(utterances, turns_before(dialogue), strict=True)
        )
    ]


def turns_before(dialogue: Dialogue) -> list[int | None]:
    """For each utterance, the index of the other party's last one: what `Example.before` holds."""
    other = {Speaker.AGENT: Speaker.CUSTOMER, Speaker.CUSTOMER: Speaker.AGENT}
    latest: dict[Speaker | None, int] = {}
    indices = []
    for index, utterance in enumerate(dialogue.utterances):
        indices.append(latest.get(other.get(utterance.speaker)))
        if not utterance.doubtful:
            latest[utterance.speaker] = index
    return indices


def _with_key_words(hits: list[Hit], predictions: Predictions) -> list[Hit]:
    by_taablm = [hit for hit in hits if hit.detector == Detector.TAABLM]
    if not by_taablm:
        return hits
    surest = max(by_taablm, key=lambda hit: hit.confidence)
    positions = predictions.key_words(surest.tag, _row(surest), KEY_WORDS)
    words = tuple(Span(_row(surest), start, end) for start, end in positions)
    return [replace(hit, key_words=words) if hit is surest else hit for hit in hits]


def _signals(
    tags: Sequence[Tag], inside: Mapping[str, Collection[int]], predictions: Predictions
) -> Iterator[tuple[str, float]]:
    for tag in tags:
        if not (rows := sorted(inside[tag.key])):
            continue
        # Plain lists: NumPy's cost for each call would exceed the sums themselves.
        found = predictions.found[tag.key][rows].tolist()
        end = max(MIN_END_SENTENCES, len(rows) // 4)
        yield f"{tag.key}: clearest sign", max(found)
        yield f"{tag.key}: share of sentences", fmean(found)
        yield f"{tag.key}: number of sentences", sum(found)
        yield f"{tag.key}: towards the end", fmean(found[-end:])
        if tag.key in predictions.poor:
            poor = (predictions.found[tag.key] * predictions.poor[tag.key])[rows].tolist()
            yield f"{tag.key}: poor on average", sum(poor) / max(sum(found), 1)
            yield f"{tag.key}: poor at its worst", max(poor)
            yield f"{tag.key}: poor towards the end", fmean(poor[-end:])
