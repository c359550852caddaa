from datetime import date, timedelta

from callqa.accounts.models import User
from callqa.digests import sending, watching
from callqa.digests.models import Watch
from callqa.jobs.models import Job
from callqa.jobs.queue import enqueue
from callqa.jobs.registry import job

# Assessing new calls comes first.
BEHIND_CALLS = -1


@job("digests.send_due", every=timedelta(minutes=15))
def send_due(_: Job) -> None:
    sending.ask_for_due_digests()


@job("digests.send")
def send(_: Job, person: int, week: str) -> None:
    sending.send_digest(User.objects.get(pk=person), date.fromisoformat(week))


@job("digests.check_watches", every=timedelta(hours=1))
def check_watches(_: Job) -> None:
    for pk in Watch.objects.filter(person__is_active=True).values_list("pk", flat=True):
        enqueue("digests.check_watch", watch=pk, priority=BEHIND_CALLS)


@job("digests.check_watch")
def check_watch(_: Job, watch: int) -> None:
    if found := Watch.objects.filter(pk=watch).select_related("person", "saved").first():
        watching.check_watch(found)
