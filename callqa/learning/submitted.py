"""The reviews that count for training, and how well models match their answers."""

from collections.abc import Iterable, Sequence

from callqa.reviews.models import QueueEntry, Review, ReviewQuerySet
from callqa.scoring.assessment import load_calls
from ml.assess import Models
from ml.assessment import UNSURE, Method
from ml.rubric.answers import tags_read
from ml.rubric.form import Rubric

# Reviewers touch mostly what the current model got wrong, so on those answers alone any change
# would look good. An answer left standing earns a model nothing, but overturning it costs this.
OVERTURNING_COST = 0.5
UNSURE_COST = 0.5
ANSWERS = "Reviewers' answers matched"


def latest_reviews() -> ReviewQuerySet:
    """The submitted reviews that have a score, the newest first.

    Voided and reopened reviews are left out, being in another state.
    """
    reviews = Review.objects.submitted().exclude(score=None)
    scored = reviews.filter(call__queue_entry__state=QueueEntry.State.REVIEWED)
    ordered = scored.order_by("-submitted_at", "-pk")
    return ordered.select_related("call__queue_entry").prefetch_related("answers")


def answers_matched(trials: Iterable[tuple[Rubric, Sequence[Review], Models]]) -> float | None:
    """The share of the answers that reviewers gave themselves which the models give too."""
    given, cost = 0, 0.0
    for rubric, reviews, models in trials:
        criteria = {c.key: c for c in rubric.criteria if c.method != Method.PERSON and tags_read(c)}
        again = load_calls([review.call for review in reviews], lambda _, models=models: models)  # type: ignore[misc]
        for review, loaded in zip(reviews, again, strict=True):
            answers = loaded.form(rubric).answers
            for human in review.answers.all():
                criterion = criteria.get(human.criterion)
                if criterion and human.value in criterion.answer_titles:
                    machine = answers[criterion.key]
                    miss = UNSURE_COST if machine == UNSURE else machine != human.value
                    cost += miss * (1 if human.is_touched else OVERTURNING_COST)
                    given += human.is_touched
    return 1 - cost / given if given else None
