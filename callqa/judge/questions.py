"""The criteria that are put to the judge."""

from callqa.reviews.models import Review, ReviewQuerySet
from callqa.rubrics.models import RubricVersion
from callqa.rubrics.scopes import versions_in_use
from ml.judge.judgement import questions_in


def judged_versions() -> list[RubricVersion]:
    """The current version of each rubric that has a question for the judge."""
    return [version for version in versions_in_use() if questions_in(version.rubric)]


def reviews_under(version: RubricVersion) -> ReviewQuerySet:
    """The submitted reviews under any version of this rubric, the newest first."""
    reviews = Review.objects.submitted().filter(prefill__version__series=version.series_id)
    reviews = reviews.exclude(score=None).order_by("-submitted_at", "-pk")
    return reviews.select_related("call__queue_entry").prefetch_related("answers")
