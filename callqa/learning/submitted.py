"""The reviews that count for training, and how well models match their answers."""

from collections.abc import Iterable, Sequence

from django.db.models import F

from callqa.reviews.models import QueueEntry, Review, ReviewQuerySet
from callqa.reviews.sampling import sampled
from callqa.rubrics.models import Series
from callqa.scoring.assessment import load_calls
from ml.assess import Models
from ml.assessment import UNSURE, Method
from ml.rubric.answers import tags_read
from ml.rubric.form import Rubric
from ml.sampling import estimates
from ml.sampling.scales import on_one_scale

# Reviewers touch mostly what the current model got wrong, so on those answers alone any change
# would look good. An answer left standing earns a model nothing, but overturning it costs this.
OVERTURNING_COST = 0.5
UNSURE_COST = 0.5
ANSWERS = "Reviewers' answers matched"


def latest_reviews() -> ReviewQuerySet:
    """The submitted reviews that have a score, the newest first.

    Voided and reopened reviews are left out, being in another state. Each has the id of its rubric
    as `series`.
    """
    reviews = Review.objects.submitted().exclude(score=None)
    scored = reviews.filter(call__queue_entry__state=QueueEntry.State.REVIEWED)
    ordered = scored.annotate(series=F("prefill__version__series")).order_by("-submitted_at", "-pk")
    return ordered.select_related("call__queue_entry").prefetch_related("answers")


def comparable(reviews: Sequence[Review]) -> list[estimates.Review]:
    """Some of `latest_reviews` as a weighted sample, with every rubric's scores on one scale."""
    return on_one_scale(sampled(reviews), [*map(series_of, reviews)])


def series_of(review: Review) -> int:
    """The id of the rubric of one of `latest_reviews`."""
    return int(review.series)  # type: ignore[attr-defined]


def newest_rubrics() -> dict[int, Rubric]:
    """Every published rubric as it is today, even a retired one, by the id of its series."""
    every = Series.objects.defer("draft")
    return {series.pk: newest.rubric for series in every if (newest := series.newest)}


def answers_matched(trials: Iterable[tuple[Sequence[Review], Models]]) -> float | None:
    """The share of the answers that reviewers gave themselves which the models give too.

    Each call is assessed by its own rubric, since a copy's rules may differ from the original's.
    """
    rubrics = newest_rubrics()
    from_tags = {
        series: {c.key: c for c in rubric.criteria if c.method != Method.PERSON and tags_read(c)}
        for series, rubric in rubrics.items()
    }
    given, cost = 0, 0.0
    for reviews, models in trials:
        again = load_calls([review.call for review in reviews], lambda _, models=models: models)  # type: ignore[misc]
        for review, loaded in zip(reviews, again, strict=True):
            series = series_of(review)
            answers = loaded.form(rubrics[series]).answers
            for human in review.answers.all():
                criterion = from_tags[series].get(human.criterion)
                if criterion and human.value in criterion.answer_titles:
                    machine = answers[criterion.key]
                    miss = UNSURE_COST if machine == UNSURE else machine != human.value
                    cost += miss * (1 if human.is_touched else OVERTURNING_COST)
                    given += human.is_touched
    return 1 - cost / given if given else None
