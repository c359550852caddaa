"""Whether the workers keep up with the calls, and what to add if they do not."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import timedelta

from django.db.models import Count, Max
from django.utils import timezone

from callqa.jobs.models import Job, Lane, State
from callqa.judge.backends import Server, current_judge
from callqa.judge.backlog import seconds_a_call
from callqa.judge.opinions import problem_of
from callqa.judge.templatetags.judge import time_for
from callqa.operations.status import RECENT, Backlog, why_put_off
from callqa.reviews.models import QueueEntry

DAY = timedelta(days=1)
# With fewer, the time to load a model would pass for the pace.
FEWEST_TIMED = 10
JOB_A_CALL = {Lane.SPEECH: "scoring.transcribe", Lane.QUICK: "scoring.assess"}
# How long work may wait before its lane counts as behind.
TOLERATED = {
    Lane.SPEECH: timedelta(hours=1),
    Lane.QUICK: timedelta(minutes=5),
    Lane.IMPORTING: timedelta(hours=1),
    Lane.READING: timedelta(hours=1),
    Lane.SENDING: timedelta(minutes=1),
    Lane.SLOW: DAY,
}
TO_ADD = {
    Lane.SPEECH: "Add cores, or a second machine with a speech worker (2.5 GB each).",
    Lane.QUICK: "Add a second quick worker.",
    Lane.IMPORTING: "Add a second importing worker.",
    Lane.READING: "Add cores, a GPU, or a second machine with a reading worker (6 GB each).",
    Lane.SENDING: "Check that the mail server and each webhook answer promptly.",
    Lane.SLOW: "Stop the job that holds it up, or add cores.",
}
FOR_A_SERVER = "Add reading workers, or let the reader's server take more requests a minute."


@dataclass(frozen=True)
class Capacity:
    """How one lane is doing."""

    backlog: Backlog
    advice: str
    # For a lane that handles calls: the time from one call to the next with all its workers busy,
    # and the calls that came in the last day.
    seconds_a_call: float | None = None
    came_in: int | None = None
    obstacle: str = ""

    @property
    def calls_a_day(self) -> int | None:
        return round(DAY.total_seconds() / self.seconds_a_call) if self.seconds_a_call else None

    @property
    def load(self) -> float | None:
        """The last day's calls as a share of what the workers can do in a day."""
        if self.seconds_a_call is None or self.came_in is None:
            return None
        return self.came_in * self.seconds_a_call / DAY.total_seconds()

    @property
    def is_catching_up(self) -> bool:
        """Whether it has a long backlog, such as an import's, which it will clear unaided."""
        is_able = self.backlog.workers and not self.obstacle and (self.load or 0) <= 1
        to_clear = timedelta(seconds=(self.seconds_a_call or 0) * self.backlog.waiting)
        return bool(is_able) and to_clear > TOLERATED[self.backlog.lane]

    @property
    def problem(self) -> str:
        """Why the lane does not keep up, and what to do. Empty if it does."""
        backlog, pace = self.backlog, self.seconds_a_call
        title, tolerated = backlog.lane.label, TOLERATED[backlog.lane].total_seconds()
        if not backlog.workers:
            command = f"callqa worker --lane {backlog.lane}"
            return f"{title} has no worker. Start one with “{command}”."
        if self.obstacle:
            return f"{title} is held up. {self.obstacle}"
        if not backlog.waiting:
            return ""
        if self.load and self.load > 1:
            return (
                f"{title} falls behind: {self.came_in:,} calls came in the last day, and it manages"
                f" about {self.calls_a_day:,} a day. To keep up with so many it needs"
                f" {max(self.load, 1.1):.1f} times its present speed. {self.advice}"
            )
        if pace and self.is_catching_up:
            return (
                f"{title} is catching up. The calls that wait ({backlog.waiting:,}) will take about"
                f" {time_for(pace, backlog.waiting)}. It is fast enough for a day's new calls, so"
                " nothing needs adding."
            )
        if backlog.age > tolerated:
            return f"{title} is behind: work has waited for {time_for(backlog.age)}. {self.advice}"
        return ""


def capacities(backlogs: Sequence[Backlog]) -> list[Capacity]:
    return list(map(_capacity, backlogs))


def _capacity(backlog: Backlog) -> Capacity:
    advice, since = TO_ADD[backlog.lane], timezone.now() - DAY
    if backlog.lane == Lane.READING:
        judge = current_judge()
        problem = problem_of(judge.name)
        # Recordings that have yet to be transcribed will need reading too.
        unheard = Job.objects.unfinished().filter(
            name=JOB_A_CALL[Lane.SPEECH], created_at__gte=since
        )
        return Capacity(
            backlog,
            FOR_A_SERVER if isinstance(judge, Server) else advice,
            seconds_a_call(),
            QueueEntry.objects.filter(date__gte=since).count() + unheard.count(),
            problem.problem if problem and backlog.waiting else "",
        )
    obstacle = why_put_off(backlog.lane)
    if name := JOB_A_CALL.get(backlog.lane):
        jobs = Job.objects.filter(name=name, created_at__gte=since)
        came_in = jobs.unfinished().count() + jobs.finished_within(DAY).count()
        return Capacity(backlog, advice, _pace(name, backlog.workers), came_in, obstacle)
    return Capacity(backlog, advice, obstacle=obstacle)


def _pace(name: str, workers: int) -> float | None:
    done = Job.objects.finished_within(RECENT).filter(name=name, state=State.DONE)
    # The jobs of a batch begin together, and share their worker's time.
    batches = done.values_list("worker", "started_at").annotate(Max("finished_at"), Count("pk"))
    timed = [((end - start).total_seconds(), size) for _, start, end, size in batches if start]
    seconds, calls = sum(each[0] for each in timed), sum(each[1] for each in timed)
    return seconds / calls / max(workers, 1) if calls >= FEWEST_TIMED and seconds else None
