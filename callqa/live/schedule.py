"""When the early-warning models are trained, and the work that is under way."""

from callqa.accounts.models import User
from callqa.jobs.models import Job
from callqa.jobs.queue import enqueue
from callqa.jobs.titles import title_of
from callqa.learning.models import Run
from callqa.live.models import Log
from callqa.reviews.models import Review
from callqa.trained.models import WARNINGS, ModelKind

ENOUGH_NEW = 100
JOBS_SHOWN = ("live.import_logs", "live.train")


def train_later(kind: ModelKind, by: User | None = None) -> None:
    enqueue("live.train", kind=kind.value, by=by.pk if by else None)


def last_run(kind: ModelKind) -> Run | None:
    return Run.objects.filter(kind=kind).first()


def train_what_is_due() -> None:
    logs, reviews = Log.objects.all(), Review.objects.submitted()
    if last := last_run(ModelKind.BOT_WARNING):
        logs = logs.filter(stored_at__gt=last.started_at)
    if last := last_run(ModelKind.AGENT_WARNING):
        reviews = reviews.filter(submitted_at__gt=last.started_at)
    for kind, new in zip(WARNINGS, (logs, reviews), strict=True):
        if new[:ENOUGH_NEW].count() == ENOUGH_NEW:
            train_later(kind)


def work_under_way() -> list[tuple[str, Job]]:
    jobs = Job.objects.unfinished().filter(name__in=JOBS_SHOWN).order_by("pk")
    return [(title_of(job.name), job) for job in jobs]
