"""When enough is new to be worth training on."""

from collections.abc import Collection
from dataclasses import dataclass
from datetime import timedelta

from django.utils import timezone

from callqa.calls.models import PastScore
from callqa.jobs.models import Job, Lane
from callqa.learning.models import Run
from callqa.learning.runs import TRAINERS
from callqa.reviews.models import Reranking, Review
from callqa.summaries.models import MoodCorrection
from callqa.tags.examples import count_labelled_since
from callqa.trained.models import ModelKind, ModelVersion

ENOUGH_CALLS = 20
ENOUGH_SENTENCES = 100
# Each promotion reorders the queue, which people should not meet several times a shift.
REST = timedelta(hours=12)


@dataclass(frozen=True)
class News:
    """What people have given that some model has yet to be trained on."""

    reviews: int
    rerankings: int
    past_scores: int
    sentences: int
    moods: int

    @property
    def is_enough(self) -> bool:
        calls = self.reviews + self.rerankings + self.past_scores + self.moods
        return calls / ENOUGH_CALLS + self.sentences / ENOUGH_SENTENCES >= 1


def news() -> News:
    reviews, rerankings = Review.objects.submitted(), Reranking.objects.all()
    moods = MoodCorrection.objects.all()
    past_scores = PastScore.objects.exclude(call=None).count()
    if last := _last_run_of(ModelKind.READER, ModelKind.SENTENCES, ModelKind.RANKER):
        reviews = reviews.filter(submitted_at__gt=last.started_at)
    if last := _last_run_of(ModelKind.RANKER):
        rerankings = rerankings.filter(at__gt=last.started_at)
        past_scores = max(past_scores - last.past_scores, 0)
    if last := _last_run_of(ModelKind.MOOD):
        moods = moods.filter(corrected_at__gt=last.started_at)
    last = _last_run_of(ModelKind.READER, ModelKind.SENTENCES)
    sentences = count_labelled_since(last.started_at if last else None)
    return News(reviews.count(), rerankings.count(), past_scores, sentences, moods.count())


def _last_run_of(*kinds: ModelKind) -> Run | None:
    """The last run of whichever kind is furthest behind, or None if one has had none.

    Training that is stopped or fails part of the way has run for only some kinds.
    """
    ended = Run.objects.exclude(outcome=Run.Outcome.FAILED)
    runs = [run for kind in kinds if (run := ended.filter(kind=kind).first())]
    return min(runs, key=lambda run: run.started_at) if len(runs) == len(kinds) else None


def is_training() -> bool:
    return Job.objects.unfinished().filter(lane=Lane.SLOW, name="learning.train").exists()


def is_due() -> bool:
    return _has_rested(TRAINERS) and (_is_marked(TRAINERS) or news().is_enough)


def is_retraining_due(kind: ModelKind) -> bool:
    return _is_marked([kind]) and _has_rested([kind])


def _has_rested(kinds: Collection[ModelKind]) -> bool:
    recent = Run.objects.filter(kind__in=kinds, finished_at__gt=timezone.now() - REST)
    return not recent.exclude(outcome=Run.Outcome.TOO_LITTLE).exists()


def _is_marked(kinds: Collection[ModelKind]) -> bool:
    return ModelVersion.objects.filter(kind__in=kinds, needs_retraining=True).exists()
