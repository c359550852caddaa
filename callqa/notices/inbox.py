"""Telling people, in the app and by e-mail."""

from collections.abc import Iterable
from datetime import timedelta

from django.conf import settings
from django.core.mail import send_mail
from django.db.models import Q
from django.urls import reverse

from callqa.accounts.models import User
from callqa.jobs.queue import enqueue
from callqa.notices.models import Notice

# So that what happens within a minute comes as one e-mail.
GATHERING = timedelta(minutes=1)
LINES_IN_A_MAIL = 50
# Among the jobs of the sending lane.
USUAL, URGENT = 5, 20


def notify(
    people: Iterable[User], text: str, path: str, *, is_urgent: bool = False, mail_body: str = ""
) -> None:
    for person in people:
        by_mail = bool(settings.SENDS_MAIL and person.email)
        if person.is_active:
            person.notices.create(
                text=text,
                path=path,
                is_urgent=is_urgent,
                awaits_mail=by_mail,
                mail_body=mail_body if by_mail else "",
            )
            if by_mail:
                delay, priority = (None, URGENT) if is_urgent else (GATHERING, USUAL)
                enqueue("notices.mail", person=person.pk, delay=delay, priority=priority)


def about(path: str) -> Q:
    """The notices that lead to a page, but for urgent ones, which are never held back."""
    return Q(path__startswith=path, is_urgent=False)


def take_back(people: Iterable[User], path: str) -> None:
    Notice.objects.filter(about(path), person__in=people).delete()


def cancel_mail(people: Iterable[User], *paths: str) -> None:
    unsent = Notice.objects.filter(person__in=people, awaits_mail=True)
    unsent.filter(Q(Q(pk__in=[]), *map(about, paths), _connector=Q.OR)).update(awaits_mail=False)


def mail_notices(person: User) -> None:
    unsent = Notice.objects.filter(person=person, awaits_mail=True)
    waiting = list(unsent.order_by("-is_urgent", "pk"))
    if unread := [notice for notice in waiting if not notice.is_read]:
        lines = [_in_mail(notice) for notice in unread[:LINES_IN_A_MAIL]]
        if (more := len(unread) - LINES_IN_A_MAIL) > 0:
            lines.append(f"And {more} more.\n{settings.PUBLIC_URL}{reverse('notices:inbox')}\n")
        is_named = len(unread) == 1 or unread[0].is_urgent
        # One line, whatever a name holds: a line break would begin another header.
        subject = " ".join(unread[0].text.split()) if is_named else f"{len(unread)} notices"
        send_mail(f"CallQA: {subject}", "\n".join(lines), None, [person.email])
    done = Notice.objects.filter(pk__in=[notice.pk for notice in waiting])
    done.update(awaits_mail=False, mail_body="")


def _in_mail(notice: Notice) -> str:
    text = f"{notice.text}\n\n{notice.mail_body}" if notice.mail_body else notice.text
    return f"{text}\n{settings.PUBLIC_URL}{notice.path}\n"
