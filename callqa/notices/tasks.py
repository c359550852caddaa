from datetime import timedelta

from django.utils import timezone

from callqa.accounts.models import User
from callqa.jobs.leases import OVERRAN
from callqa.jobs.models import Job
from callqa.jobs.registry import Lane, job
from callqa.notices import inbox, webhooks
from callqa.notices.models import Delivery, Notice

NOTICES_KEPT = timedelta(days=90)
DELIVERIES_KEPT = timedelta(days=7)


@job("notices.mail", Lane.SENDING)
def mail(_: Job, person: int) -> None:
    inbox.mail_notices(User.objects.get(pk=person))


def _waiting(delivery: int) -> Delivery | None:
    return Delivery.objects.filter(pk=delivery, state=Delivery.State.WAITING).first()


def _count_as_unanswered(failed: Job, error: str) -> None:
    if waiting := _waiting(failed.arguments["delivery"]):
        webhooks.record_attempt(waiting, error, is_taken=False)


@job("notices.deliver", Lane.SENDING, on_failure=_count_as_unanswered)
def deliver(this: Job, delivery: int) -> None:
    if this.error == OVERRAN:
        # Another try now would hold up other mail and webhooks for as long again.
        _count_as_unanswered(this, "It did not finish answering in time.")
    elif waiting := _waiting(delivery):
        webhooks.deliver(waiting)


@job("notices.prune", Lane.SLOW, every=timedelta(days=1))
def prune(_: Job) -> None:
    Notice.objects.filter(at__lt=timezone.now() - NOTICES_KEPT).delete()
    Delivery.objects.filter(created_at__lt=timezone.now() - DELIVERIES_KEPT).delete()
