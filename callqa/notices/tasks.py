import smtplib
from datetime import timedelta

from django.utils import timezone

from callqa.accounts.models import User
from callqa.jobs.errors import Postponed
from callqa.jobs.leases import OVERRAN
from callqa.jobs.models import Job
from callqa.jobs.registry import Lane, job
from callqa.notices import inbox, webhooks
from callqa.notices.models import Delivery, Notice
from ml.errors import why_unreachable

NOTICES_KEPT = timedelta(days=90)
DELIVERIES_KEPT = timedelta(days=7)
PAUSE_FOR_MAIL = timedelta(seconds=30)


@job("notices.mail", Lane.SENDING)
def mail(_: Job, person: int) -> None:
    try:
        inbox.mail_notices(User.objects.get(pk=person))
    except OSError as error:
        if not (cause := _outage_of_mail(error)):
            raise
        # An outage outlasts a job's attempts, and would cost a time-out for each person.
        raise Postponed(f"The mail server {cause}. Its mail waits.", PAUSE_FOR_MAIL) from error


def _outage_of_mail(error: OSError) -> str:
    """What is wrong with the server. Empty if it has only refused this message or its address."""
    if isinstance(error, smtplib.SMTPRecipientsRefused | smtplib.SMTPDataError):
        return ""
    if isinstance(error, smtplib.SMTPAuthenticationError):
        return "does not accept CallQA's user or password"
    if isinstance(error, smtplib.SMTPResponseException):
        return f"answered with the error {error.smtp_code}"
    return f"cannot be reached: {why_unreachable(error)}"


def _waiting(delivery: int) -> Delivery | None:
    waiting = Delivery.objects.filter(pk=delivery, state=Delivery.State.WAITING)
    return waiting.select_related("webhook").first()


def _count_as_unanswered(failed: Job, error: str) -> None:
    if waiting := _waiting(failed.arguments["delivery"]):
        webhooks.record_attempt(waiting, error, is_taken=False, is_slow=True)


@job("notices.deliver", Lane.SENDING, on_failure=_count_as_unanswered)
def deliver(this: Job, delivery: int) -> None:
    if this.error == OVERRAN:
        # Another try now would hold up other mail and webhooks for as long again.
        _count_as_unanswered(this, "It did not finish answering in time.")
    elif waiting := _waiting(delivery):
        webhooks.deliver(waiting, this.priority)


@job("notices.prune", Lane.SLOW, every=timedelta(days=1))
def prune(_: Job) -> None:
    Notice.objects.filter(at__lt=timezone.now() - NOTICES_KEPT).delete()
    Delivery.objects.filter(created_at__lt=timezone.now() - DELIVERIES_KEPT).delete()
