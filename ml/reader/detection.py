"""The reader as a detector of tags, and as the check on their other detectors.

For a tag with a head, a turn is a hit if the reader is sure of it, or if another detector found it
and the reader agrees. A turn that is only possible leaves the tag in doubt.
"""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from ml.assessment import READER, Hit
from ml.dialogue import Dialogue, Span
from ml.patterns.heads import HEADS
from ml.patterns.tags import Tag, TagKind, lineage
from ml.reader.reading import Reading
from ml.rubric.form import AutoFail, Rubric
from ml.rubric.rules import tags_in
from ml.tagging.hybrid import Detections, Detector

NOT_READ = "the call has not been read yet"
NOT_CONFIRMED = "the reader does not confirm this"
UNCERTAIN = "the reader is not sure"
SIGNAL_PREFIX = "reader."


class Thresholds(NamedTuple):
    possible: float
    # From here another detector's hit counts.
    agreed: float
    sure: float


# Chosen on the training calls, each file held out in turn.
THRESHOLDS = {
    TagKind.WANTED: Thresholds(0.2, 0.2, 0.6),
    TagKind.NEUTRAL: Thresholds(0.3, 0.3, 0.55),
    TagKind.FORBIDDEN: Thresholds(0.12, 0.12, 0.6),
}
# A phrase and the reader are misled by the same words, as when an agent quotes an insult.
AUTO_FAIL_THRESHOLDS = Thresholds(0.12, 0.6, 0.85)


def with_reading(
    found: Detections,
    reading: Reading | None,
    dialogue: Dialogue,
    rubric: Rubric,
    inside: Mapping[str, Collection[int]],
) -> Detections:
    """Add the reader's hits to what the other detectors found, and drop those that it rejects."""
    headed = {tag.key: tag for tag in rubric.tags if tag.head}
    grave = auto_fail_tags(rubric)
    hits = [hit for hit in found.hits if hit.tag not in headed]
    suspects, doubts = [], {}
    for key, tag in headed.items():
        others = [hit for hit in found.hits if hit.tag == key]
        if reading is None or reading.doubt:
            sure, unsure = _unchecked(tag, others)
            doubts[key] = reading.doubt if reading else NOT_READ
        else:
            least = AUTO_FAIL_THRESHOLDS if key in grave else THRESHOLDS[tag.kind]
            own = hits_of(key, tag.head or "", reading, dialogue, inside[key], least.possible)
            sure, unsure = _checked(tag, list(own), others, least)
            if unsure:
                doubts[key] = UNCERTAIN
        hits += sure
        suspects += unsure
    signals = {SIGNAL_PREFIX + head: reading.highest(head) for head in HEADS} if reading else {}
    return replace(
        found,
        hits=tuple(hits),
        tags=found.tags | headed.keys(),
        signals={**found.signals, **signals},
        suspects=tuple(suspects),
        doubts=doubts,
    )


def auto_fail_tags(rubric: Rubric) -> frozenset[str]:
    """The forbidden tags that can raise an auto-fail, themselves or through a parent."""
    criteria = (c for c in rubric.criteria if c.auto_fail != AutoFail.NONE)
    named = tags_in(rule for c in criteria for rule in c.deciding_rules)
    parents = {tag.key: tag.parent for tag in rubric.tags}
    forbidden = (tag.key for tag in rubric.tags if tag.kind == TagKind.FORBIDDEN)
    return frozenset(key for key in forbidden if not named.isdisjoint(lineage(key, parents)))


def _unchecked(tag: Tag, others: Sequence[Hit]) -> tuple[list[Hit], list[Hit]]:
    """Split a tag's hits when there is no reading: only those of something wanted count."""
    return (list(others), []) if tag.kind == TagKind.WANTED else ([], list(others))


def _checked(
    tag: Tag, own: Sequence[Hit], others: Sequence[Hit], least: Thresholds
) -> tuple[list[Hit], list[Hit]]:
    """Of the reader's hits and the others, those that count and those that leave a doubt."""
    sure, unsure, chances = list[Hit](), list[Hit](), dict[int, float]()
    for hit in own:
        rows = {span.utterance for span in hit.spans}
        chances |= {row: max(hit.confidence, chances.get(row, 0)) for row in rows}
        # Another detector's hit in the same turn is the more exact evidence.
        if not any(other.spans[0].utterance in rows for other in others):
            (sure if hit.confidence >= least.sure else unsure).append(hit)
    for hit in others:
        chance, is_phrase = chances.get(hit.spans[0].utterance, 0), hit.detector == Detector.PATTERN
        # The rubric's own wording of something wanted needs no second opinion.
        if chance >= least.agreed or (is_phrase and tag.kind == TagKind.WANTED):
            sure.append(hit)
        elif chance >= least.possible or (is_phrase and tag.kind == TagKind.FORBIDDEN):
            unsure.append(hit)
    return sure, unsure


def hits_of(
    key: str, head: str, reading: Reading, dialogue: Dialogue, inside: Collection[int], least: float
) -> Iterator[Hit]:
    """A hit under this key for each turn in which the head's probability is at least `least`."""
    chances = reading.chances(head)
    for turn in (chances >= least).nonzero()[0].tolist():
        rows = [row for row in reading.utterances(turn) if row in inside]
        if spans := tuple(Span(row, 0, len(dialogue.utterances[row].text)) for row in rows):
            yield Hit(key, spans, READER, float(chances[turn]))
