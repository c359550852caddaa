"""Silencing a method on a criterion where blind reviewers keep contradicting it, and ending that.

The stored forms cannot tell either: a silenced method left only `unsure` in them, and the rest
came from earlier models and rules. So today's method is tried afresh on the reviewed calls.
"""

from collections import defaultdict
from collections.abc import Iterator

from django.db import transaction

from callqa.jobs.queue import enqueue
from callqa.learning.cross_fitting import cross_fitted_models
from callqa.learning.submitted import latest_reviews, series_of
from callqa.reviews.sampling import sampled
from callqa.rubrics.scopes import versions_in_use
from callqa.scoring.assessment import load_calls
from callqa.trained.loading import unreliable_methods
from callqa.trained.models import Unreliable
from ml.assessment import NOT_APPLICABLE, Method
from ml.rubric.form import Criterion
from ml.sampling.agreement import (
    LEAST_AGREEMENT,
    MOST_MISSED_OR_FALSE,
    Agreement,
    Comparison,
    agreement,
)

LATEST_BLIND_REVIEWS = 300
METHODS_TRIED = (Method.RULE, Method.TAABLM, Method.JUDGE)


def check_methods() -> None:
    comparisons = defaultdict(list)
    for criterion, comparison in _comparisons():
        comparisons[criterion.key, criterion.method].append(comparison)
    every = (criterion for version in versions_in_use() for criterion in version.rubric.criteria)
    tried = {(c.key, c.method): c for c in every if c.method in METHODS_TRIED}
    before, after = unreliable_methods(), set()
    for pair, criterion in tried.items():
        found = agreement(criterion, comparisons[pair])
        if found.proved_unreliable or (pair in before and not _has_recovered(found)):
            after.add(pair)
    if after == before:
        return
    with transaction.atomic():
        for key, method in before - after:
            Unreliable.objects.filter(criterion=key, method=method).delete()
        for key, method in after - before:
            Unreliable.objects.get_or_create(criterion=key, method=method)
        enqueue("scoring.reassess")


def _has_recovered(found: Agreement) -> bool:
    """Whether an unreliable method now agrees with reviewers well enough to be used again.

    This asks more than not being proved unreliable, so that a method does not come and go.
    """
    errors = (found.missed_failures, found.false_alarms)
    return (
        found.agreed is not None
        and found.agreed.value >= LEAST_AGREEMENT
        and all(error is None or error.value <= MOST_MISSED_OR_FALSE for error in errors)
    )


def _comparisons() -> Iterator[tuple[Criterion, Comparison]]:
    """Yield each criterion with the machine's and the reviewer's answer, for recent blind reviews.

    Each call is assessed by its own rubric as that is today, since a copy's rules may differ.
    """
    latest = list(latest_reviews().filter(is_blind=True)[:LATEST_BLIND_REVIEWS])
    if not latest:
        return
    models_for = cross_fitted_models()
    for version in versions_in_use():
        reviews = [review for review in latest if series_of(review) == version.series_id]
        again = load_calls([review.call for review in reviews], models_for)
        for review, loaded, counted in zip(reviews, again, sampled(reviews), strict=True):
            machine = loaded.form(version.rubric).answers
            human, weight = review.values, counted.weight
            for criterion in version.rubric.criteria:
                value = human.get(criterion.key, "")
                if value == NOT_APPLICABLE or criterion.option(value):
                    yield criterion, Comparison(machine[criterion.key], value, weight)
