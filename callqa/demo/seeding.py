"""Filling the demo: what the visitor waits for, and what goes on while they look around."""

from collections.abc import Callable, Sequence

from django.db import transaction

from callqa.accounts.models import User
from callqa.demo import (
    assignments,
    audit,
    calls,
    digests,
    fields,
    judge,
    labels,
    live,
    outcomes,
    reasons,
    reports,
    reviews,
    rubrics,
    sources,
    summaries,
    tuning,
    week,
)
from callqa.demo.cast import Cast, hire
from callqa.intake.results import in_chunks
from callqa.jobs.queue import enqueue
from callqa.learning.runs import train
from callqa.reviews.reranking import follow_new_risks
from callqa.scoring.assessment import assess_calls
from callqa.scoring.reassessment import open_calls
from callqa.trained.models import ModelKind
from callqa.trained.starter import install_starter


@transaction.atomic
def seed_everything(count: int = calls.CALLS) -> Cast:
    """Fill the demo with its people, calls, reviews and everything else.

    This needs no model, so that pages are served within seconds.
    """
    cast = hire()
    rubrics.seed_alert(cast)
    calls.seed(cast, count)
    for part in (reviews, labels, week, sources, rubrics, reports, judge, live, audit):
        part.seed(cast)
    for part in (fields, summaries, reasons, outcomes, tuning, assignments, digests):
        part.seed(cast)
    calls.seed_recordings(cast)
    calls.seed_transcripts(cast)
    leads = [lead.pk for lead in cast.team_leads.values()]
    enqueue("demo.learn", priority=1, leads=leads, truth=list(reviews.truth_of(cast).items()))
    return cast


def learn(leads: Sequence[int], truth: reviews.Truth, progress: Callable[..., None]) -> None:
    install_starter(progress)
    # Here and now, because the simulated reviewers must see the new forms.
    for ids in in_chunks(list(open_calls().values_list("pk", flat=True))):
        assess_calls(ids)
    follow_new_risks()
    reviews.sit(User.objects.filter(pk__in=leads), truth, reviews.LAST_SITTING_DAYS_AGO)
    train([ModelKind.RANKER])
    # After whatever else the demo has queued.
    enqueue("learning.train", priority=-1)
