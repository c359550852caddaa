"""The reviews that count for training: submitted ones, of calls that are still scored."""

from callqa.reviews.models import QueueEntry, Review, ReviewQuerySet


def latest_reviews() -> ReviewQuerySet:
    """The submitted reviews that have a score, the newest first.

    Voided and reopened reviews are left out, being in another state.
    """
    reviews = Review.objects.submitted().exclude(score=None)
    scored = reviews.filter(call__queue_entry__state=QueueEntry.State.REVIEWED)
    ordered = scored.order_by("-submitted_at", "-pk")
    return ordered.select_related("call__queue_entry").prefetch_related("answers")
