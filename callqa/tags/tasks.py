from datetime import timedelta

from callqa.accounts.models import User
from callqa.jobs.models import Job
from callqa.jobs.registry import Lane, job
from callqa.tags import pool
from callqa.tags.files import importing
from callqa.tags.models import LabelFile


# Not in the slow lane, because an annotator may be waiting and training can take hours.
@job("tags.fill_pool", every=timedelta(minutes=5))
def fill_pool(this: Job) -> None:
    if User.objects.filter(is_annotator=True, is_active=True).exists() and pool.is_stale():
        pool.fill_pool(this.report)


def _give_up(failed: Job, reason: str) -> None:
    file = LabelFile.objects.get(pk=failed.arguments["file"])
    importing.finish(file, [f"{file.name} could not be imported: {reason}"])


@job("tags.import_file", Lane.SLOW, on_failure=_give_up)
def import_file(this: Job, file: int) -> None:
    if waiting := LabelFile.objects.filter(pk=file, is_finished=False).first():
        importing.import_file(waiting, this.report)
