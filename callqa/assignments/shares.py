"""Dealing a reviewer their share, and saying in words which calls it is drawn from."""

from collections.abc import Callable
from functools import cache

import numpy as np

from callqa.assignments.models import Assignment, DealtReview, Share
from callqa.fields.dimensions import all_dimensions
from callqa.fields.filters import CallFilter
from callqa.refusal import Refusal
from callqa.reviews.dealing import deal_list
from callqa.reviews.models import Review
from callqa.reviews.queue import Queue, waiting_for

LOST_FILTER = "Its filter names a reason or a field that no longer exists."


def deal_share(share: Share, minutes: int, rng: np.random.Generator | None = None) -> list[Review]:
    """Deal as much of what is left as fits the time. Drafts that were begun count as dealt."""
    assignment, reviewer = share.assignment, share.reviewer
    try:
        details = CallFilter.parse(assignment.filters)
    except Refusal:
        raise Refusal(f"{LOST_FILTER} Ask {assignment.owner} to change the assignment.") from None
    if not (now := Share.objects.filter(pk=share.pk).unfinished().first()):
        raise Refusal("Nothing is left to review for this assignment.")
    begun = waiting_for(reviewer).filter(pk__in=share.dealt.values("review"))
    begun = begun.exclude(pk__in=reviewer.reviews.untouched().values("pk"))
    kept = list(begun)
    if len(kept) >= now.left:
        return kept
    teams = tuple(assignment.teams.values_list("pk", flat=True))
    queue = Queue(reviewer, teams=teams, details=details)
    dealt = deal_list(queue, minutes, rng, most=now.left - len(kept))
    # A second click may have replaced the list already.
    held = Review.objects.filter(pk__in=[review.pk for review in dealt])
    DealtReview.objects.bulk_create(
        [DealtReview(pk=pk, share=share) for pk in held.values_list("pk", flat=True)],
        update_conflicts=True,
        unique_fields=["review"],
        update_fields=["share"],
    )
    return kept + dealt


def describer(without_teams: str = "each reviewer's teams") -> Callable[[Assignment], str]:
    """Gives words such as "From Billing; Mood: Ended negative", looking filters up only once."""
    dimensions = cache(all_dimensions)

    def describe(assignment: Assignment) -> str:
        teams = ", ".join(map(str, assignment.teams.all())) or without_teams
        if not assignment.filters:
            return f"From {teams}"
        try:
            return f"From {teams}; {CallFilter.parse(assignment.filters, dimensions())}"
        except Refusal:
            return f"From {teams}. {LOST_FILTER}"

    return describe
