"""Filling the demo: what the visitor waits for, and what goes on while they look around."""

from collections.abc import Callable, Sequence

from django.db import transaction

from callqa.accounts.models import User
from callqa.demo import audit, calls, judge, labels, live, reports, reviews, rubrics, sources, week
from callqa.demo.cast import Cast, hire
from callqa.jobs.queue import enqueue
from callqa.learning.runs import train
from callqa.scoring.assessment import assess_open_calls_again
from callqa.trained.models import ModelKind
from callqa.trained.starter import install_starter


@transaction.atomic
def seed_everything(count: int = calls.CALLS) -> Cast:
    """Needs no model, so that pages are served within seconds."""
    cast = hire()
    calls.seed(cast, count)
    for part in (reviews, labels, week, sources, rubrics, reports, judge, live, audit):
        part.seed(cast)
    calls.seed_recordings(cast)
    leads = [lead.pk for lead in cast.team_leads.values()]
    enqueue("demo.learn", priority=1, leads=leads, truth=list(reviews.truth_of(cast).items()))
    return cast


def learn(leads: Sequence[int], truth: reviews.Truth, progress: Callable[..., None]) -> None:
    install_starter(progress)
    assess_open_calls_again(progress)
    reviews.sit(User.objects.filter(pk__in=leads), truth, reviews.LAST_SITTING_DAYS_AGO)
    train([ModelKind.RANKER])
    enqueue("learning.train", priority=-1)
