"""Labelled sentences from reviews in which nobody labelled a sentence.

A "no" says that no eligible sentence has the tag. A "yes" points at the reviewer's evidence, or
else at the machine's, or else at one sentence that `bags.py` has to find.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import compress
from typing import NamedTuple

import numpy as np

from ml.assessment import Hit
from ml.dialogue import Dialogue
from ml.patterns.scope import Scope
from ml.patterns.tags import lineage
from ml.rubric.answers import tags_read
from ml.rubric.form import Criterion, Rubric
from ml.rubric.metrics import Measurements
from ml.rubric.rules import Found
from ml.rubric.verdicts import Facts
from ml.tagging.examples import BAD, GOOD, UNTOUCHED_WEIGHT, Example
from ml.tagging.labels import presence
from ml.tagging.training.bags import NEIGHBOURS, Vectors, witnesses
from ml.tagging.training.implied_labels import Said, implied_labels
from ml.tagging.training.sentence_models import MIN_NEGATIVES
from ml.text.encoder import SentenceEncoder

# Below this even a call's best sentence is unlike the tag: the reviewer was perhaps just lenient.
LEAST_MARGIN = -0.1
MAX_COMPARED = 4000


@dataclass(frozen=True, slots=True)
class Given:
    """A person's answer, with the indices of the sentences they added as evidence or struck."""

    value: str
    is_touched: bool = True
    added: frozenset[int] = frozenset()
    struck: frozenset[int] = frozenset()


@dataclass(frozen=True, slots=True)
class ReviewedCall:
    # The version under which it was reviewed.
    rubric: Rubric
    dialogue: Dialogue
    # One for each utterance, with its vector and no label.
    sentences: Sequence[Example]
    answers: Mapping[str, Given]
    # What the machine had found when it filled in the form.
    hits: Sequence[Hit] = ()
    metrics: Mapping[str, float] = field(default_factory=dict)
    fields: Mapping[str, str] = field(default_factory=dict)


class _Label(NamedTuple):
    weight: float
    is_present: bool
    quality: str | None = None


class _Bag(NamedTuple):
    """One of these sentences has the tag beside it."""

    call: "_TaggedCall"
    rows: dict[Found, list[int]]
    weight: float
    # The reviewer pointed at the sentence, so only its tag is in question.
    is_sure: bool


def examples_from(
    calls: Sequence[ReviewedCall],
    rubric: Rubric,
    labelled: Sequence[Example],
    encoder: SentenceEncoder,
) -> list[Example]:
    """Partial labels. `labelled` sentences, which need vectors, guide the search and prevail."""
    tagged_calls = [_TaggedCall(call) for call in calls]
    known = [*(example for tagged in tagged_calls for example in tagged.examples()), *labelled]
    _open_bags([bag for tagged in tagged_calls for bag in tagged.bags], known, rubric, encoder)
    negatives = (presence(known, rubric.tags) == 0).sum(axis=0)
    scarce = {tag.key for tag, n in zip(rubric.tags, negatives, strict=True) if n < MIN_NEGATIVES}
    taken = {(example.call, example.text) for example in labelled}
    examples = (example for tagged in tagged_calls for example in tagged.examples(scarce))
    return [example for example in examples if (example.call, example.text) not in taken]


class _TaggedCall:
    """What one review says of each sentence."""

    def __init__(self, call: ReviewedCall) -> None:
        self.call = call
        self.bags: list[_Bag] = []
        self._labels: dict[int, dict[str, _Label]] = defaultdict(dict)
        self._scope = Scope(call.dialogue, call.rubric.tags)
        self._parents = {tag.key: tag.parent for tag in call.rubric.tags}
        for criterion in call.rubric.criteria:
            if (given := call.answers.get(criterion.key)) and tags_read(criterion):
                self._read(criterion, given)

    def label(self, row: int, key: str, label: _Label) -> None:
        """Give a sentence a label for a tag, unless it has one that is at least as strong.

        The greater weight wins, and between equals the label of a sentence that was pointed at.
        """
        earlier = self._labels[row].get(key)
        if not earlier or _strength(label) > _strength(earlier):
            self._labels[row][key] = label

    def examples(self, scarce: Collection[str] = ()) -> Iterator[Example]:
        """Yield the labelled sentences as training examples.

        An example has one weight, so a sentence gives one for each weight among its labels.

        Training presumes that a `scarce` tag is absent unless told, so each of them has to tell.
        """
        for row, labels in sorted(self._labels.items()):
            for weight in sorted({label.weight for label in labels.values()}):
                own = {
                    key: label
                    for key, label in labels.items()
                    if label.weight == weight or (label.is_present and key in scarce)
                }
                tags = dict.fromkeys(self._sections_in_doubt(row, own))
                tags |= {key: label.quality for key, label in own.items() if label.is_present}
                sentence = self.call.sentences[row]
                yield replace(sentence, tags=tags, known=frozenset(own), weight=weight)

    def _sections_in_doubt(self, row: int, own: Iterable[str]) -> set[str]:
        """The parents of the `own` tags that must be marked present, since the sentence shows them.

        Denying most of a section's tags denies the section, unless it is said to be there.
        """
        labels = self._labels[row]
        denied = {key for key, label in labels.items() if not label.is_present}
        heard = {hit.tag for hit in self.call.hits if hit.spans[0].utterance == row}
        lines = [lineage(key, self._parents) for key in heard | labels.keys()]
        sections = {key for line in lines if denied.isdisjoint(line) for key in line[1:]}
        return sections & {self._parents[key] for key in own}

    def _read(self, criterion: Criterion, given: Given) -> None:
        read = tags_read(criterion)
        read |= {step for m in self.call.rubric.modules if m.key in read for step in m.steps}
        hits = []
        for hit in self.call.hits:
            row = hit.spans[0].utterance
            if row in given.struck and read.intersection(lineage(hit.tag, self._parents)):
                self.label(row, hit.tag, _Label(1, is_present=False))
            else:
                hits.append(hit)
        facts = self._facts(hits)
        weight = 1 if given.is_touched else UNTOUCHED_WEIGHT
        for implied in implied_labels(criterion, given.value, facts):
            if isinstance(implied, Said):
                self._said(implied.one_of, given, facts, weight)
            else:
                self._unsaid(implied.found, facts, weight)

    def _said(self, one_of: Sequence[Found], given: Given, facts: Facts, weight: float) -> None:
        eligible = {found: self._scope.inside[found.key] - given.struck for found in one_of}
        heard = [(found, row) for found in one_of for row in _rows_heard(facts, found.key)]
        added = given.added & set().union(*eligible.values())
        for row in sorted(added):
            fitting = [found for found in one_of if row in eligible[found]]
            if len(fitting) == 1:
                self.label(row, fitting[0].key, _Label(1, True, fitting[0].quality))
            else:
                self.bags.append(_Bag(self, {found: [row] for found in fitting}, 1, is_sure=True))
        # The answer vouches for one hit. Of several, each was only left standing.
        each = weight if len(heard) == 1 and not added else UNTOUCHED_WEIGHT
        for found, row in heard:
            self.label(row, found.key, _Label(each, True, found.quality))
        if given.is_touched and not added and not heard:
            rows = {found: sorted(own) for found, own in eligible.items() if own}
            self.bags.append(_Bag(self, rows, weight, is_sure=False))

    def _unsaid(self, found: Found, facts: Facts, weight: float) -> None:
        heard = _rows_heard(facts, found.key)
        for row in self._scope.inside[found.key]:
            if found.quality and row in heard:
                opposite = BAD if found.quality == GOOD else GOOD
                self.label(row, found.key, _Label(weight, True, opposite))
            elif found.quality != BAD:
                self.label(row, found.key, _Label(weight, is_present=False))

    def _facts(self, hits: Sequence[Hit]) -> Facts:
        rubric = self.call.rubric
        return Facts(
            tags={tag.key: tag for tag in rubric.tags},
            modules={module.key: module for module in rubric.modules},
            tag_results=self._scope.tag_results(hits, self._parents),
            measurements=Measurements(dict(self.call.metrics)),
            fields=self.call.fields,
            is_timed=self.call.dialogue.is_timed,
        )


def _strength(label: _Label) -> tuple[float, bool, bool]:
    return label.weight, label.is_present, label.quality is not None


def _rows_heard(facts: Facts, key: str) -> set[int]:
    return {hit.spans[0].utterance for hit in facts.tag_results[key].hits}


def _open_bags(
    bags: Sequence[_Bag], known: Sequence[Example], rubric: Rubric, encoder: SentenceEncoder
) -> None:
    def stacked(examples: Iterable[Example]) -> Vectors:
        vectors = [example.vector for example in examples][:MAX_COMPARED]
        return np.array(vectors, np.float32).reshape(-1, encoder.dimensions)

    best: dict[int, tuple[float, Found, int]] = {}
    for tag, labels in zip(rubric.tags, presence(known, rubric.tags).T, strict=True):
        own = [(n, f) for n, bag in enumerate(bags) for f in bag.rows if f.key == tag.key]
        lacking = list(compress(known, labels == 0))
        # With no calls that lack the tag, "thank you for calling" would explain every "yes".
        if not own or len({example.call for example in lacking}) < NEIGHBOURS:
            continue
        picks = witnesses(
            [stacked(bags[n].call.call.sentences[row] for row in bags[n].rows[f]) for n, f in own],
            stacked(compress(known, labels == 1)),
            stacked(lacking),
            encoder.encode([f"{tag.title}. {tag.description}"])[0].astype(np.float32),
        )
        for (n, found), (at, margin) in zip(own, picks, strict=True):
            if n not in best or margin > best[n][0]:
                best[n] = margin, found, bags[n].rows[found][at]
    for n, (margin, found, row) in best.items():
        if bags[n].is_sure or margin > LEAST_MARGIN:
            bags[n].call.label(row, found.key, _Label(bags[n].weight, True, found.quality))
