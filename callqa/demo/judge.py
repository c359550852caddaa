"""The reader, set to work on today's calls for the visitor to watch."""

from callqa.demo.cast import Cast
from callqa.jobs.queue import enqueue
from callqa.judge.backlog import JOB_PRIORITY
from callqa.judge.trust import check_trust


def seed(cast: Cast) -> None:
    """Check the judge against the reviews, and start the reader on its backlog.

    This must run after the reviews are seeded, since the judge is tested on the blind ones.
    """
    check_trust()
    enqueue("judge.answer", priority=JOB_PRIORITY)
