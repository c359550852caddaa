"""How the background work is going, for the System page and the metrics.

It is read from the database, so every web process on every machine tells the same. No query
touches more than the backlog, the last day's jobs or the failures.
"""

import shutil
from collections import Counter, defaultdict
from dataclasses import dataclass
from datetime import datetime, timedelta
from pathlib import Path

from django.conf import settings
from django.db.models import Avg, Count, F, Min, Q
from django.utils import timezone

from callqa.jobs.models import Job, Lane, State, Worker
from callqa.jobs.titles import title_of
from callqa.judge.models import Waiting

RECENT = timedelta(hours=1)
LOW_SHARE_FREE = 0.1


@dataclass(frozen=True)
class Backlog:
    lane: Lane
    workers: int
    running: int
    # Jobs that are due or, for reading, calls; and since when the oldest of them has been.
    waiting: int = 0
    since: datetime | None = None

    @property
    def age(self) -> float:
        return (timezone.now() - self.since).total_seconds() if self.since else 0


@dataclass(frozen=True)
class Throughput:
    name: str
    done: int
    failed: int
    # From falling due to starting, on average.
    wait: timedelta | None


@dataclass(frozen=True)
class Disk:
    name: str
    free: int
    size: int

    @property
    def is_low(self) -> bool:
        return self.free < LOW_SHARE_FREE * self.size


def backlogs() -> list[Backlog]:
    workers = Counter(Worker.objects.alive().values_list("lane", flat=True))
    running = Counter(Job.objects.filter(state=State.RUNNING).values_list("lane", flat=True))
    due = Job.objects.due().values_list("lane").annotate(Count("pk"), Min("run_at"))
    waiting = {lane: figures for lane, *figures in due}
    # One job reads call after call, so counting jobs would hide the reader's backlog.
    unread = Waiting.objects.aggregate(calls=Count("pk"), since=Min("due_at"))
    if unread["calls"]:
        waiting[Lane.READING] = [unread["calls"], min(unread["since"], timezone.now())]
    return [Backlog(lane, workers[lane], running[lane], *waiting.get(lane, ())) for lane in Lane]


def why_put_off(lane: Lane) -> str:
    """Why the lane's jobs have been told to wait, as for a server that is down, if they have."""
    # Being put off costs no attempt. The minute covers the next try, which may well fail too.
    uncounted = Q(state=State.WAITING, attempts=0) | Q(state=State.RUNNING, attempts=1)
    lately = Q(run_at__gt=timezone.now() - timedelta(minutes=1))
    put_off = Job.objects.filter(uncounted, lately, lane=lane).exclude(error="")
    return put_off.values_list("error", flat=True).first() or ""


def throughput() -> list[Throughput]:
    """The counts and mean wait for each kind of job that ended in the last hour, busiest first."""
    kinds = Job.objects.finished_within(RECENT).values("name")
    counted = kinds.annotate(
        done=Count("pk", filter=Q(state=State.DONE)),
        failed=Count("pk", filter=Q(state=State.FAILED)),
        wait=Avg(F("started_at") - F("run_at")),
    )
    return [Throughput(**row) for row in counted.order_by("-done", "name")]


def by_title(recent: list[Throughput]) -> list[Throughput]:
    """The same under plain titles, some of which cover several kinds."""
    groups = defaultdict(list)
    for row in recent:
        groups[title_of(row.name)].append(row)
    merged = []
    for title, rows in groups.items():
        done, failed = sum(row.done for row in rows), sum(row.failed for row in rows)
        waits = (row.wait * (row.done + row.failed) for row in rows if row.wait)
        merged.append(Throughput(title, done, failed, sum(waits, timedelta()) / (done + failed)))
    return sorted(merged, key=lambda row: (-row.done, row.name))


def workers_and_their_jobs() -> list[tuple[Worker, str, list[Job]]]:
    """Each living worker, with the title of its work and its jobs."""
    running = list(Job.objects.filter(state=State.RUNNING).order_by("pk"))
    found = []
    for worker in Worker.objects.alive().order_by("lane", "name"):
        jobs = [job for job in running if job.worker == worker.name]
        found.append((worker, title_of(jobs[0].name) if jobs else "", jobs))
    return found


def disks() -> list[Disk]:
    """The free and total space of this machine's disks.

    Audio is listed separately only if it has a disk of its own.
    """
    home, files = settings.HOME, Path(settings.MEDIA_ROOT)
    folders = {"data": home}
    if files.exists() and files.stat().st_dev != home.stat().st_dev:
        folders["audio"] = files
    usages = {name: shutil.disk_usage(folder) for name, folder in folders.items()}
    return [Disk(name, usage.free, usage.total) for name, usage in usages.items()]
