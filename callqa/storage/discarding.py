"""Deleting the files of deleted rows: after the commit, and never from under a running backup."""

from collections.abc import Collection, Iterable
from contextlib import AbstractContextManager
from datetime import timedelta

from callqa.jobs.models import Job, State
from callqa.jobs.queue import enqueue
from callqa.locks import Check, Locked, exclusive
from callqa.storage.stored import Stored

JOB = "erasure.delete_files"
PAUSE = timedelta(minutes=1)


def discard(
    folders: Iterable[Stored], calls: Collection[int] = (), delay: timedelta | None = None
) -> None:
    """Queue the deletion of these folders. `calls` are those whose jobs write into them."""
    if keys := [folder.key for folder in folders]:
        enqueue(JOB, folders=keys, calls=sorted(calls), priority=3, delay=delay)


def holding_back_deletions(*, wait: bool = True) -> AbstractContextManager[Check]:
    return exclusive("deleting-files", wait=wait)


def delete_discarded(folders: Collection[Stored], calls: Collection[int]) -> None:
    # A job that began before its call was erased may still write the call's audio.
    running = Job.objects.filter(state=State.RUNNING).values_list("arguments", flat=True)
    must_return = any(arguments.get("call") in calls for arguments in running)
    try:
        with holding_back_deletions(wait=False) as check_lock:
            for folder in folders:
                check_lock()
                folder.delete_folder()
    except Locked:
        must_return = True
    if must_return:
        discard(folders, calls, PAUSE)
