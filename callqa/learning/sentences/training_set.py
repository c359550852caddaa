"""What the sentence models learn from: labelled sentences, reviews and the starter set."""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from callqa.calls.dialogues import dialogue_of
from callqa.calls.models import Utterance
from callqa.learning.submitted import latest_reviews
from callqa.reviews.models import Review
from callqa.tags.examples import labelled_examples, sentences_of
from callqa.trained.starter import STARTER_SENTENCES
from ml.assessment import READER, Hit
from ml.dialogue import Span
from ml.rubric.form import Rubric
from ml.tagging.examples import Example, examples_in, load_starter_examples
from ml.tagging.labels import presence
from ml.tagging.training.corrections import Given, ReviewedCall, examples_from
from ml.text.encoder import SentenceEncoder, base_language

# The newest of each, which bounds a run's time however long the history.
MAX_REVIEWS = 1000
MAX_LABELLED = 10_000
MAX_INFERRED = 6000
# Scripted lines recur in every call. This many of each say all that they have to say.
MAX_REPEATS = 20


@dataclass(frozen=True)
class SentenceSet:
    rubric: Rubric
    encoder: SentenceEncoder
    labelled: Sequence[Example]
    reviews: Sequence[tuple[Review, ReviewedCall]]
    starter: Sequence[Example]

    def among(self, is_wanted: Callable[[str], bool]) -> "SentenceSet":
        """The same set with only the labels and reviews of calls whose id passes `is_wanted`."""
        return replace(
            self,
            labelled=[example for example in self.labelled if is_wanted(call_of(example))],
            reviews=[each for each in self.reviews if is_wanted(str(each[0].call_id))],
        )

    @property
    def calls(self) -> set[str]:
        reviewed = {str(review.call_id) for review, _ in self.reviews}
        return reviewed | {example.call for example in self.labelled if example.call.isdigit()}

    @property
    def origins(self) -> set[str]:
        """All that its sentences are held out by: the calls, and the like for those from files."""
        return self.calls | set(map(call_of, self.labelled))

    def inferred(self) -> list[Example]:
        """The labels that follow from the reviews' answers and evidence."""
        calls = [call for _, call in self.reviews]
        written = _with_vectors(examples_in(self.rubric.tags), self.encoder)
        known = [*self.labelled, *written, *self.starter]
        examples = examples_from(calls, self.rubric, known, self.encoder)
        heard = {call.sentences[hit.spans[0].utterance].text for call in calls for hit in call.hits}
        # Sentences that have a tag, or were taken to, say more than the many that plainly lack it.
        examples.sort(key=lambda e: (-e.weight, not (e.tags or e.text in heard)))
        repeats: Counter[object] = Counter()
        kept = []
        for example in examples:
            same = (example.text.casefold(), example.known, frozenset(example.tags.items()))
            repeats[same] += 1
            if repeats[same] <= MAX_REPEATS:
                kept.append(example)
        return kept[:MAX_INFERRED]


def call_of(example: Example) -> str:
    """What a sentence is held out by. One from a file may belong to no call."""
    return example.call or example.text.casefold()


def sentence_set(rubric: Rubric, encoder: SentenceEncoder) -> SentenceSet:
    labelled = _with_vectors(labelled_examples(encoder, MAX_LABELLED), encoder)
    return SentenceSet(rubric, encoder, labelled, _reviewed_calls(rubric, encoder), starter=())


def with_starter(own: SentenceSet) -> SentenceSet:
    """The set with the starter sentences added, if they suit its rubric.

    They are English, and of use only to a rubric with some of their tags.
    """
    examples = load_starter_examples(STARTER_SENTENCES)
    is_english = base_language(own.rubric.language) == "en"
    if is_english and np.nansum(presence(examples, own.rubric.tags)):
        return replace(own, starter=_with_vectors(examples, own.encoder))
    return own


def _with_vectors(examples: Sequence[Example], encoder: SentenceEncoder) -> list[Example]:
    """The examples with missing vectors filled in, so that several models need not each encode."""
    texts = sorted({text for e in examples if e.vector is None for text in (e.text, e.before)})
    vectors = dict(zip(texts, encoder.encode(texts), strict=True)) if texts else {}
    return [
        replace(e, vector=vectors[e.text], before_vector=vectors[e.before])
        if e.vector is None
        else e
        for e in examples
    ]


def _reviewed_calls(rubric: Rubric, encoder: SentenceEncoder) -> list[tuple[Review, ReviewedCall]]:
    latest = latest_reviews().prefetch_related("evidence", "prefill__version")[:MAX_REVIEWS]
    languages = ("", base_language(rubric.language))
    reviews = [review for review in latest if base_language(review.call.language) in languages]
    lines = defaultdict(list)
    for row, sentence in sentences_of([review.call for review in reviews], encoder):
        lines[row.call_id].append((row, sentence))
    return [(review, _reviewed_call(review, lines[review.call_id])) for review in reviews]


def _reviewed_call(review: Review, lines: Sequence[tuple[Utterance, Example]]) -> ReviewedCall:
    at = {row.pk: index for index, (row, _) in enumerate(lines)}
    evidence = defaultdict(set)
    for each in review.evidence.all():
        evidence[each.criterion, each.is_added].add(at[each.utterance_id])
    answers = {
        answer.criterion: Given(
            answer.value,
            answer.is_touched,
            added=frozenset(evidence[answer.criterion, True]),
            struck=frozenset(evidence[answer.criterion, False]),
        )
        for answer in review.answers.all()
    }
    hits = [
        Hit(tag, tuple(Span(at[pk], start, end) for pk, start, end in stored_spans), detector)
        for tag, detector, stored_spans in review.prefill.hits
        if all(pk in at for pk, _, _ in stored_spans)
        # The reader finds a turn, which says too little of any one of its sentences.
        and not (detector == READER and len(stored_spans) > 1)
    ]
    return ReviewedCall(
        rubric=review.prefill.version.rubric,
        dialogue=dialogue_of(review.call, [row for row, _ in lines]),
        sentences=[sentence for _, sentence in lines],
        answers=answers,
        hits=hits,
        metrics=review.prefill.metrics,
        fields=review.call.fields,
    )
