from datetime import timedelta

from callqa.jobs.models import Job
from callqa.jobs.registry import Lane, job
from callqa.tuning import tuned, vocabulary


@job("tuning.find_mentions", Lane.SLOW, every=timedelta(days=1))
def find_mentions(_: Job) -> None:
    vocabulary.find_earlier_mentions()


# A machine also does this before it transcribes. This is for when no calls come, and for the
# machine that tunes, which makes a copy of the model in use to compare with.
@job("tuning.drop_compared_copies", Lane.SLOW, every=timedelta(hours=1))
@job("tuning.drop_copies", Lane.SPEECH, every=timedelta(hours=1))
def drop_copies(_: Job) -> None:
    tuned.drop_unused_copies()
