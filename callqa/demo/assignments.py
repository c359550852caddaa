"""A weekly assignment under way, and a one-off that a reviewer has let slip."""

from datetime import timedelta

import numpy as np

from callqa.assignments.assigning import follow_up, save_assignment
from callqa.assignments.models import Assignment, centre_today
from callqa.assignments.shares import deal_share
from callqa.demo.cast import Cast
from callqa.demo.reviews import review_truthfully
from callqa.fields.filters import CallFilter
from callqa.reviews.holds import release

WEEKLY_CALLS = 4


def seed(cast: Cast) -> None:
    today, leads = centre_today(), list(cast.team_leads.values())
    weekly = save_assignment(
        Assignment(),
        cast.supervisor,
        reviewers=[cast.supervisor, *leads],
        count=WEEKLY_CALLS,
        due=today + timedelta(days=4),
        schedule=Assignment.Schedule.WEEKLY,
    )
    for lead, done in zip(leads, (WEEKLY_CALLS, 1), strict=False):
        dealt = deal_share(weekly.shares.get(reviewer=lead), 60, np.random.default_rng(lead.pk))
        # Calls with an alert are left for the visitor.
        for review in [each for each in dealt if not each.call.alerts.exists()][:done]:
            review_truthfully(review, cast.truth[review.call_id].truth)
        release(lead.reviews.untouched())
    late = save_assignment(
        Assignment(),
        cast.supervisor,
        reviewers=leads[-1:],
        count=5,
        due=today,
        teams=leads[-1].supervised_teams.all(),
        details=CallFilter.parse({"mood": "negative"}),
    )
    for rows in (Assignment.objects.filter(pk=late.pk), late.shares.all()):
        rows.update(due=today - timedelta(days=2))
    follow_up()
