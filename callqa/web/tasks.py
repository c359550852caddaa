"""Jobs for signing in. `accounts` cannot hold them, because `jobs` is built on it."""

from datetime import timedelta

from django.contrib.sessions.backends.db import SessionStore

from callqa.accounts.links import mail_password_link
from callqa.accounts.models import User
from callqa.jobs.models import Job
from callqa.jobs.registry import Lane, job


@job("web.mail_password_link", Lane.SENDING)
def mail_link(_: Job, person: int | None) -> None:
    if person and (asker := User.objects.filter(pk=person, is_active=True).first()):
        mail_password_link(asker)


@job("web.prune_sessions", Lane.SLOW, every=timedelta(days=1))
def prune_sessions(_: Job) -> None:
    SessionStore.clear_expired()
