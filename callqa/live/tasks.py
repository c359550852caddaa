from datetime import timedelta

from callqa.accounts.models import User
from callqa.jobs.models import Job
from callqa.jobs.registry import Lane, job
from callqa.live import dialogues, logs, schedule
from callqa.live.models import LogImport
from callqa.storage.stored import Stored
from callqa.trained.models import ModelKind


def give_up_import(failed: Job, reason: str) -> None:
    Stored(failed.arguments["stored"]).delete()
    unread = LogImport.objects.filter(pk=failed.arguments["batch"])
    unread.update(summary="Stopped", problems=[reason])


@job("live.import_logs", Lane.SLOW, on_failure=give_up_import)
def import_logs(this: Job, batch: int, stored: str) -> None:
    if unread := LogImport.objects.filter(pk=batch, summary="").first():
        with Stored(stored).local_file() as path:
            if logs.import_file(unread, path, this.report):
                schedule.train_later(ModelKind.BOT_WARNING)
    Stored(stored).delete()


@job("live.train", Lane.SLOW)
def train(this: Job, kind: str, by: int | None) -> None:
    from callqa.live import training

    training.train(ModelKind(kind), this.report, User.objects.filter(pk=by).first() if by else None)


@job("live.train_if_due", every=timedelta(days=1))
def train_if_due(_: Job) -> None:
    schedule.train_what_is_due()


@job("live.close_abandoned", every=timedelta(minutes=5))
def close_abandoned(_: Job) -> None:
    dialogues.close_abandoned()
