from datetime import timedelta

from callqa.jobs.models import Job
from callqa.jobs.registry import job
from callqa.reviews.announcing import tell_deciders
from callqa.reviews.models import Dispute


# Who can decide a dispute changes with people's roles and teams, in many places.
@job("reviews.tell_deciders", every=timedelta(minutes=5))
def tell_new_deciders(_: Job) -> None:
    for dispute in Dispute.objects.open().select_related("call__team", "agent"):
        tell_deciders(dispute)
