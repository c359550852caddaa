"""What goes with some calls, counted so that an admin can see it first."""

from dataclasses import dataclass

from django.db.models import QuerySet

from callqa.calls.models import Call
from callqa.reviews.models import Comment, Dispute, Review
from callqa.tags.models import Sentence


@dataclass(frozen=True)
class Losses:
    calls: int
    recordings: int
    reviews: int
    comments: int
    open_disputes: int
    labelled_sentences: int


def losses_with(calls: QuerySet[Call]) -> Losses:
    return Losses(
        calls=calls.count(),
        recordings=calls.exclude(recording_state=Call.RecordingState.NONE).count(),
        reviews=Review.objects.submitted().filter(call__in=calls).count(),
        comments=Comment.objects.filter(review__call__in=calls).count(),
        open_disputes=Dispute.objects.open().filter(call__in=calls).count(),
        labelled_sentences=Sentence.objects.filter(utterance__call__in=calls).count(),
    )
