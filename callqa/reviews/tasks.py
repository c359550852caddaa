from datetime import timedelta

from callqa.fields.choosing import BEHIND_OTHER_WORK, FILLING
from callqa.jobs.models import Job
from callqa.jobs.queue import enqueue
from callqa.jobs.registry import job
from callqa.reviews.announcing import tell_deciders
from callqa.reviews.entry_details import AT_ONCE, refresh_details
from callqa.reviews.models import Dispute, QueueEntry


# Who can decide a dispute changes with people's roles and teams, in many places.
@job("reviews.tell_deciders", every=timedelta(minutes=5))
def tell_new_deciders(_: Job) -> None:
    for dispute in Dispute.objects.open().select_related("call__team", "agent"):
        tell_deciders(dispute)


@job(FILLING)
def fill_details(this: Job, below: int | None = None) -> None:
    """Give the stored calls their details, newest first, in a chain of short jobs."""
    entries = QueueEntry.objects.order_by("-pk")
    entries = entries.filter(pk__lt=below) if below else entries
    if ids := list(entries.values_list("pk", flat=True)[:AT_ONCE]):
        refresh_details(ids)
    if len(ids) == AT_ONCE:
        enqueue(this.name, below=ids[-1], priority=BEHIND_OTHER_WORK)
