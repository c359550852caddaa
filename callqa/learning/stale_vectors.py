"""Sentence vectors are most of a call's size in the database, and can be made again."""

from datetime import timedelta

from django.db.models import Exists, OuterRef
from django.utils import timezone

from callqa.calls.models import Encoding, PastScore
from callqa.reviews.models import Reranking, Review
from callqa.reviews.queue import DEFAULT_DAYS
from callqa.tags.models import Sentence

AT_ONCE = 500


def drop_stale_vectors() -> int:
    """Keep those of open calls and of calls that training reads. Gives how many were dropped."""
    call = OuterRef("call")
    stale = Encoding.objects.filter(
        ~Exists(Review.objects.live().filter(call=call)),
        ~Exists(Sentence.objects.filter(utterance__call=call)),
        ~Exists(PastScore.objects.filter(call=call)),
        ~Exists(Reranking.objects.filter(call=call)),
        ~Exists(Reranking.objects.filter(past=call)),
        call__queue_entry__date__lt=timezone.now() - timedelta(days=DEFAULT_DAYS + 1),
    )
    ids = list(stale.values_list("pk", flat=True))
    # In short transactions, since SQLite has one writer at a time.
    for first in range(0, len(ids), AT_ONCE):
        Encoding.objects.filter(pk__in=ids[first : first + AT_ONCE]).delete()
    return len(ids)
