"""Candidate heads for the reader, from reviewers' answers and evidence and annotators' labels."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from callqa.calls.models import Call
from callqa.judge.models import StoredReading
from callqa.learning.cross_fitting import cross_fitted_models
from callqa.learning.gate import Candidate, Figure, Progress, TooLittle, folds_against, is_held_out
from callqa.learning.submitted import ANSWERS, answers_matched, latest_reviews
from callqa.reviews.models import Review
from callqa.rubrics.scopes import all_rubrics
from callqa.scoring.assessment import LoadedCall, load_calls
from callqa.tags.models import Sentence
from callqa.trained.loading import current_models, load_tuning
from callqa.trained.models import ModelVersion
from ml.patterns.heads import ALERTS
from ml.patterns.limits import within_limits
from ml.reader.reading import Reading
from ml.reader.tuning import TurnLabel, tune
from ml.rubric.form import Rubric
from ml.tagging.examples import UNTOUCHED_WEIGHT
from ml.tagging.training.implied_labels import Said, implied_labels

# The newest of each, which bounds a run's time however long the history.
MAX_REVIEWS, MAX_SENTENCES = 1000, 5000
MIN_REVIEWS = 10
# With fewer reviews held out, the gate cross-validates.
ENOUGH_HELD_OUT = 30


def train(progress: Progress) -> Candidate:
    newest = StoredReading.objects.exclude(basis="").order_by("-pk").values_list("basis", flat=True)
    basis, rubric = newest.first() or "none", all_rubrics()
    read = latest_reviews().filter(call__reading__basis=basis)
    reviews = list(read.prefetch_related("evidence", "prefill__version")[:MAX_REVIEWS])
    progress(0, "Reading reviews for the reader's heads")
    labels = _labels(basis, rubric, reviews)
    learning = {call: own for call, own in labels.items() if own and not is_held_out(call)}
    if len(learning) < MIN_REVIEWS:
        raise TooLittle(
            f"The reader's heads need {MIN_REVIEWS} reviewed or labelled calls that the local"
            f" reader has read, besides those held out. They have {len(learning)}."
        )
    progress(0.5, "Training the reader's heads")
    tuning = tune(basis, (label for own in learning.values() for label in own))
    in_use, held_out = current_models().models, [r for r in reviews if is_held_out(r.call_id)]

    def compare(rival: ModelVersion | None) -> list[Figure]:
        folds = folds_against(rival, learning) if len(held_out) < ENOUGH_HELD_OUT else []
        trials = [(held_out, replace(in_use, tuning=tuning))]
        for fold in folds:
            rest = (label for call, own in learning.items() if call not in fold for label in own)
            tested = [review for review in reviews if review.call_id in fold]
            trials.append((tested, replace(in_use, tuning=tune(basis, rest))))
        every = [review for tested, _ in trials for review in tested]
        before = replace(in_use, tuning=load_tuning(rival.folder) if rival else None)
        old, new = answers_matched([(every, before)]), answers_matched(trials)
        if old is None or new is None or len(every) < MIN_REVIEWS:
            return []
        return [Figure(ANSWERS, old, new, len(every), in_turn=bool(folds))]

    data = {"calls": len(learning), "labels": sum(map(len, learning.values()))}
    return Candidate(data, {"heads tuned": len(tuning.weights)}, compare, tuning.save, [*learning])


def _labels(basis: str, rubric: Rubric, reviews: Sequence[Review]) -> dict[int, list[TurnLabel]]:
    """By call. They hold the readings as they were stored, without any tuning."""
    labelled = Sentence.objects.filter(utterance__call__reading__basis=basis)
    sentences = {s.utterance_id: s for s in labelled.order_by("-settled_at")[:MAX_SENTENCES]}
    of_sentences = Call.objects.filter(utterances__labelled__in=[s.pk for s in sentences.values()])
    review_of = {review.call_id: review for review in reviews}
    calls = {call.pk: call for call in [*of_sentences.distinct(), *(r.call for r in reviews)]}
    models_for, found = cross_fitted_models(), {}
    heads = {tag.key: tag.head for tag in rubric.tags if tag.head}
    for loaded in load_calls([*calls.values()], lambda pk: replace(models_for(pk), tuning=None)):
        if (reading := loaded.assessor.reading) and not reading.doubt:
            review = review_of.get(loaded.call.pk)
            own = list(_of_review(review, loaded, reading)) if review else []
            for index, row in enumerate(loaded.rows):
                if sentence := sentences.get(row.pk):
                    own += _of_sentence(sentence, _turns(reading, {index}), reading, heads)
            found[loaded.call.pk] = own
    return found


def _of_review(review: Review, loaded: LoadedCall, reading: Reading) -> Iterator[TurnLabel]:
    rubric, dialogue = review.prefill.version.rubric, loaded.assessor.dialogue
    facts, index = loaded.assessor.facts(rubric), {r.pk: at for at, r in enumerate(loaded.rows)}
    for answer in review.answers.all():
        marks = [mark for mark in review.evidence.all() if mark.criterion == answer.criterion]
        added, struck = ({index[m.utterance_id] for m in marks if m.is_added == a} for a in (1, 0))
        weight = 1 if answer.is_touched else UNTOUCHED_WEIGHT
        for label in implied_labels(rubric.criterion(answer.criterion), answer.value, facts):
            is_said = isinstance(label, Said)
            named = label.one_of if isinstance(label, Said) else (label.found,)
            # A rule can also name a module, which is no tag.
            known = (facts.tags.get(found.key) for found in named if not found.quality)
            # N/A denies an alert's head in most calls, while no answer affirms one that was found.
            if not (tags := [t for t in known if t and t.head and t.head not in ALERTS]):
                continue
            # Of several tags that would explain the answer, the likeliest takes it.
            tag = max(tags, key=lambda tag: reading.highest(tag.head or ""))
            rows = set(within_limits(dialogue.utterances, tag))
            rows = (rows & added or rows - struck) if is_said else rows
            yield TurnLabel(reading, tag.head or "", _turns(reading, rows), is_said, weight)


def _of_sentence(
    sentence: Sentence, turns: list[int], reading: Reading, heads: dict[str, str]
) -> Iterator[TurnLabel]:
    # That one sentence lacks a tag says nothing of the rest of its turn.
    is_whole_turn = all(len(reading.utterances(turn)) == 1 for turn in turns)
    for key in heads.keys() & sentence.known:
        if key in sentence.tags or is_whole_turn:
            yield TurnLabel(reading, heads[key], turns, key in sentence.tags)


def _turns(reading: Reading, rows: set[int]) -> list[int]:
    return [n for n in range(len(reading.turns)) if not rows.isdisjoint(reading.utterances(n))]
