"""Past reviews, given by a simulated reviewer who knows how each call was composed."""

from collections.abc import Iterable, Mapping
from datetime import timedelta

import numpy as np
from django.db import transaction
from django.utils import timezone

from callqa.accounts.models import AuditEntry, Centre, User
from callqa.demo.cast import Cast
from callqa.reviews.dealing import deal_list
from callqa.reviews.holds import release
from callqa.reviews.models import Review
from callqa.reviews.queue import Queue
from callqa.reviews.queue_entries import failed_criteria
from callqa.reviews.reviewing import add_comment, save_answer, submit_review

SITTINGS_DAYS_AGO = (23, 18, 13, 8)
# Held once the sentence models are there. Later days stay unheard, for the visitor.
LAST_SITTING_DAYS_AGO = 4
MINUTES = 25

# Each call's right answers, by its id.
Truth = Mapping[int, Mapping[str, str]]


def seed(cast: Cast) -> None:
    truth, agent = truth_of(cast), cast.agents[0]
    # The agent whom the visitor signs in as needs enough random reviews for an average.
    for days_ago in SITTINGS_DAYS_AGO[1::2]:
        sit([cast.team_leads[agent.team_id or 0]], truth, days_ago, agent)
    for days_ago in SITTINGS_DAYS_AGO:
        sit(cast.team_leads.values(), truth, days_ago)


def truth_of(cast: Cast) -> Truth:
    return {pk: composed.truth for pk, composed in cast.truth.items()}


@transaction.atomic
def sit(leads: Iterable[User], truth: Truth, days_ago: int, agent: User | None = None) -> None:
    then = timezone.now() - timedelta(days=days_ago)
    # Quotas are paced by today's date, and early in a month they would draw almost nothing.
    centre = Centre.current()
    Centre.objects.update_or_create(pk=centre.pk, defaults={"monthly_quota": 100})
    for lead in leads:
        queue = Queue(lead, agent=agent, until=timezone.localdate(then) - timedelta(days=1))
        for review in deal_list(queue, MINUTES, np.random.default_rng([lead.pk, days_ago])):
            if review.call_id in truth:
                review_truthfully(review, truth[review.call_id])
                Review.objects.filter(pk=review.pk).update(started_at=then, submitted_at=then)
                review.call.history.update(at=then)
                AuditEntry.objects.filter(call=review.call_id).update(at=then)
        release(lead.reviews.untouched())
    centre.save()


def review_truthfully(review: Review, truth: Mapping[str, str]) -> None:
    call, shown = review.call, review.values
    for key, value in truth.items():
        if shown.get(key) != value:
            save_answer(call, review.reviewer, key, value)
    if failed := failed_criteria(review.prefill.version.rubric, truth):
        text = f"Let's go over this one together: {failed[0].title.lower()}. {failed[0].guidance}"
    else:
        text = "Clear and friendly from start to finish."
    add_comment(call, review.reviewer, text, moment=round((call.duration or 0) / 2))
    submit_review(call, review.reviewer)
