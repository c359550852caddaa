from datetime import timedelta

from django.db import transaction

from callqa.accounts.models import User
from callqa.erasure import erasing, removal, retention
from callqa.jobs.models import Job
from callqa.jobs.queue import enqueue
from callqa.jobs.registry import Lane, job
from callqa.storage import discarding
from callqa.storage.stored import Stored

AFTER_FAILING = timedelta(hours=1)


def _never_give_up(failed: Job, _: str) -> None:
    """Queue a failed job again after a pause.

    An outage can outlast a job's attempts, and nothing else knows what is left to remove.
    """
    enqueue(failed.name, delay=AFTER_FAILING, **failed.arguments)


@job("erasure.apply_retention", Lane.SLOW, every=timedelta(hours=6))
def apply_retention(_: Job) -> None:
    if retention.apply_for_a_turn():
        enqueue("erasure.apply_retention")


@job("erasure.erase", on_failure=_never_give_up)
def erase(_: Job, calls: list[int], by: int) -> None:
    erasing.erase_calls(calls, User.objects.get(pk=by))


@job("erasure.drop_stray", on_failure=_never_give_up)
def drop_stray(_: Job, call: int) -> None:
    with transaction.atomic():
        removal.drop_stray(call)


@job(discarding.JOB, on_failure=_never_give_up)
def delete_files(_: Job, folders: list[str], calls: list[int]) -> None:
    discarding.delete_discarded([Stored(key) for key in folders], calls)
