"""Every call gets its summary when it is assessed. This adds the reviewers' word on some moods."""

from callqa.demo.cast import Cast
from callqa.demo.dialogues import DemoCall
from callqa.reviews.models import Review
from callqa.summaries.corrections import correct_mood
from callqa.summaries.models import Mood

CORRECTIONS = 15
MOOD_OF_TAG = {"upset": Mood.NEGATIVE, "unresolved": Mood.NEGATIVE, "satisfied": Mood.POSITIVE}


def seed(cast: Cast) -> None:
    read = Review.objects.submitted().filter(call__in=cast.truth, call__summary__mood_end__gt="")
    reviews = read.select_related("call__summary", "reviewer").order_by("-submitted_at")
    wrong = [r for r in reviews if r.call.summary.mood_end != _at_the_end(cast.truth[r.call_id])]
    for review in wrong[:CORRECTIONS]:
        call = review.call
        end = _at_the_end(cast.truth[call.pk])
        correct_mood(call, call.summary.mood_start, end, review.reviewer)


def _at_the_end(call: DemoCall) -> Mood:
    """The last feeling that the script gives the customer in the second half of the call."""
    tags = (tag for label in call.labels[len(call.labels) // 2 :][::-1] for tag in label)
    return next((MOOD_OF_TAG[tag] for tag in tags if tag in MOOD_OF_TAG), Mood.NEUTRAL)
