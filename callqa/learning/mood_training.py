"""A candidate mood model, from the moods that supervisors corrected and those they let stand."""

from collections.abc import Collection, Mapping

from callqa.calls.models import Call
from callqa.learning.gate import Candidate, Figure, Progress, TooLittle, folds_against, is_held_out
from callqa.reviews.models import Review
from callqa.summaries.models import MoodCorrection, Summary
from callqa.summaries.storing import mood_model_of, read_calls
from callqa.trained.models import ModelVersion
from ml.summaries.mood import MoodLabel, MoodModel, labelled, shipped_mood_model
from ml.summaries.mood_inputs import inputs_of
from ml.tagging.examples import UNTOUCHED_WEIGHT

# The newest, which bounds a run's time however long the history.
MAX_CORRECTIONS = 1000
MIN_CORRECTIONS = 10
# Of reviewed calls whose mood was let stand, this many for each correction.
LET_STAND_EACH = 2
CALLS_AT_ONCE = 100
MOODS_MATCHED = "Supervisors' moods matched"

Labels = Mapping[int, list[MoodLabel]]
# A model, and the calls on which it is tried.
Trial = tuple[MoodModel, Collection[int]]


def train(progress: Progress) -> Candidate:
    progress(0, "Reading the corrected moods")
    corrections = MoodCorrection.objects.order_by("-corrected_at")[:MAX_CORRECTIONS]
    corrected = _labels({each.pk: (each.start, each.end) for each in corrections}, 1)
    if (count := sum(not is_held_out(call) for call in corrected)) < MIN_CORRECTIONS:
        raise TooLittle(
            f"The mood model needs {MIN_CORRECTIONS} read calls whose mood a supervisor has"
            f" corrected, besides those held out. It has {count}."
        )
    # Corrections alone show only the mistakes, and would reward a model that says the opposite.
    labels = {**_labels(_let_stand(LET_STAND_EACH * len(corrected)), UNTOUCHED_WEIGHT), **corrected}
    learning = {call for call in labels if not is_held_out(call)}
    progress(0.5, "Training the mood model")
    model = _taught(labels, learning)

    def compare(rival: ModelVersion | None) -> list[Figure]:
        trials: list[Trial] = [(model, labels.keys() - learning)]
        if len(corrected) - count < MIN_CORRECTIONS:
            folds = folds_against(rival, learning)
            trials += [(_taught(labels, learning - fold), fold) for fold in folds]
        tested = {call for _, calls in trials for call in calls}
        if len(tested & corrected.keys()) < MIN_CORRECTIONS:
            return []
        old, new = _matched(labels, [(mood_model_of(rival), tested)]), _matched(labels, trials)
        return [Figure(MOODS_MATCHED, old, new, len(tested), in_turn=len(trials) > 1)]

    data = {"corrected calls": count, "calls": len(learning)}
    return Candidate(data, {}, compare, model.save, learning)


def _let_stand(most: int) -> dict[int, tuple[str, str]]:
    """The moods of the latest reviewed calls whose reviewer saw the mood and did not change it."""
    seen = Review.objects.submitted().filter(is_blind=False, call__mood_correction=None)
    calls = list(seen.order_by("-submitted_at").values_list("call", flat=True)[:most])
    return {pk: (s.mood_start, s.mood_end) for pk, s in Summary.objects.in_bulk(calls).items()}


def _labels(moods: Mapping[int, tuple[str, str]], weight: float) -> Labels:
    ids, labels = sorted(moods), {}
    for first in range(0, len(ids), CALLS_AT_ONCE):
        batch = Call.objects.filter(pk__in=ids[first : first + CALLS_AT_ONCE])
        for read in read_calls(list(batch)):
            inputs = inputs_of(read.dialogue, read.reading)
            if own := labelled(inputs, moods[read.call.pk], weight):
                labels[read.call.pk] = own
    return labels


def _taught(labels: Labels, calls: Collection[int]) -> MoodModel:
    return shipped_mood_model().taught([label for call in sorted(calls) for label in labels[call]])


def _matched(labels: Labels, trials: list[Trial]) -> float:
    tried = [(model, label) for model, calls in trials for call in calls for label in labels[call]]
    right = sum(label.weight for model, label in tried if model.mood(label.inputs) == label.mood)
    return right / sum(label.weight for _, label in tried)
