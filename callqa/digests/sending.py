"""Sending each supervisor the digest of the week that has ended, once."""

from datetime import date, time, timedelta

from django.conf import settings
from django.db import transaction
from django.db.models import Q
from django.template.loader import render_to_string
from django.urls import reverse
from django.utils import timezone

from callqa.accounts.models import User
from callqa.digests.models import Subscription
from callqa.digests.week import WEEK, Week
from callqa.jobs.queue import enqueue
from callqa.notices.inbox import notify

# On Monday. By then Sunday's last calls have been scored.
SENT_FROM = time(7)


def last_full_week() -> date:
    """The Monday of the latest week that has ended in the centre's time zone."""
    today = timezone.localdate(timezone=timezone.get_default_timezone())
    return today - timedelta(days=today.weekday()) - WEEK


def ask_for_due_digests() -> None:
    now, week = timezone.localtime(timezone=timezone.get_default_timezone()), last_full_week()
    if now.weekday() == 0 and now.time() < SENT_FROM:
        return
    settled = Subscription.objects.filter(Q(is_wanted=False) | Q(last_week__gte=week))
    supervisors = User.objects.filter(is_supervisor=True, is_active=True)
    for pk in supervisors.exclude(pk__in=settled.values("person")).values_list("pk", flat=True):
        enqueue("digests.send", person=pk, week=week.isoformat())


def send_digest(person: User, monday: date) -> None:
    """Nothing is sent about a fortnight without calls or open work."""
    Subscription.objects.get_or_create(person=person)
    unsent = Subscription.objects.filter(person=person, is_wanted=True)
    unsent = unsent.exclude(last_week__gte=monday)
    if not (person.is_supervisor and unsent.exists()):
        return
    # Before the transaction, which on SQLite keeps every other writer waiting.
    with timezone.override(timezone.get_default_timezone()):
        week = Week(person, monday)
        context = {"week": week, "site": settings.PUBLIC_URL}
        line = " ".join(render_to_string("digests/line.txt", context).split())
        body = render_to_string("digests/mail.txt", context).strip()
    with transaction.atomic():
        if unsent.update(last_week=monday) and not week.is_empty:
            notify([person], line, f"{reverse('digests:week')}?week={monday}", mail_body=body)


def choose_digest(person: User, *, is_wanted: bool) -> None:
    Subscription.objects.update_or_create(person=person, defaults={"is_wanted": is_wanted})


def wants_digest(person: User) -> bool:
    return not Subscription.objects.filter(person=person, is_wanted=False).exists()
