import calendar
from datetime import date, timedelta
from typing import Self

from django.db import models
from django.db.models import Count, F, Q
from django.template.defaultfilters import pluralize
from django.urls import reverse
from django.utils import timezone
from django.utils.dateformat import format as written

from callqa.accounts.models import Team, User
from callqa.reviews.models import Review


def centre_today() -> date:
    """The date in the centre's time zone, so that work is late for everyone at once."""
    return timezone.localdate(timezone=timezone.get_default_timezone())


class AssignmentQuerySet(models.QuerySet["Assignment"]):
    def visible_to(self, user: User) -> Self:
        if not user.is_supervisor:
            return self.none()
        theirs = Q(owner=user) | Q(pk__in=user.shares.values("assignment"))
        return self.all() if user.supervises_all else self.filter(theirs)

    def managed_by(self, user: User) -> Self:
        """Their own. Whoever supervises every team also inherits those of owners who have left."""
        orphaned = Q(owner__is_active=False) | Q(owner__is_supervisor=False)
        own = Q(owner=user) | orphaned if user.supervises_all else Q(owner=user)
        return self.filter(own) if user.is_supervisor else self.none()


class Assignment(models.Model):
    """So many reviews from each of some reviewers, by a day."""

    class Schedule(models.TextChoices):
        ONCE = "once", "Once"
        WEEKLY = "weekly", "Every week"
        MONTHLY = "monthly", "Every month"

    owner = models.ForeignKey(User, models.PROTECT, related_name="+")
    reviewers = models.ManyToManyField(User, related_name="+")
    # With none, each reviewer's calls come from all the teams that they supervise.
    teams = models.ManyToManyField(Team, related_name="+")
    # A `CallFilter`'s parameters.
    filters = models.JSONField(default=dict)
    count = models.PositiveSmallIntegerField()
    schedule = models.CharField(max_length=10, choices=Schedule)
    # The last day of the current round, and of the first. After February, the 31st returns.
    due = models.DateField()
    first_due = models.DateField()

    objects = AssignmentQuerySet.as_manager()

    class Meta:
        ordering = ["-due", "-pk"]

    def __str__(self) -> str:
        often = (
            ""
            if self.schedule == self.Schedule.ONCE
            else f", {self.get_schedule_display().lower()}"
        )
        return f"{self.count} call{pluralize(self.count)} each{often}"

    def get_absolute_url(self) -> str:
        return reverse("assignments:assignment", args=[self.pk])

    def due_after(self, day: date) -> date:
        if self.schedule == self.Schedule.WEEKLY:
            return day + timedelta(weeks=1)
        month = (day.replace(day=1) + timedelta(days=31)).replace(day=1)
        days = calendar.monthrange(month.year, month.month)[1]
        return month.replace(day=min(self.first_due.day, days))


class ShareQuerySet(models.QuerySet["Share"]):
    def with_progress(self) -> Self:
        """Adds `submitted`. A review that was voided, or that a colleague finished, is not one."""
        counts = Q(
            dealt__review__reviewer=F("reviewer"),
            dealt__review__state__in=[Review.State.SUBMITTED, Review.State.REOPENED],
        )
        counted = self.annotate(submitted=Count("dealt", filter=counts))
        return counted.select_related("reviewer").order_by("due", "reviewer__name", "pk")

    def open(self) -> Self:
        return self.filter(state=Share.State.OPEN, reviewer__is_active=True)

    def unfinished(self) -> Self:
        return self.open().with_progress().filter(submitted__lt=F("count"))

    def overdue(self) -> Self:
        return self.filter(due__lt=centre_today()).unfinished()


class Share(models.Model):
    """One reviewer's part in one round of an assignment."""

    class State(models.TextChoices):
        OPEN = "open"
        # Stored, so that removing its calls later does not make the work due again.
        DONE = "done"
        # Still unfinished when the round after it ended too.
        MISSED = "missed"

    assignment = models.ForeignKey(Assignment, models.CASCADE, related_name="shares")
    reviewer = models.ForeignKey(User, models.CASCADE, related_name="shares")
    count = models.PositiveSmallIntegerField()
    due = models.DateField()
    state = models.CharField(max_length=10, choices=State, default=State.OPEN)
    was_reminded = models.BooleanField(default=False)
    was_reported_late = models.BooleanField(default=False)

    objects = ShareQuerySet.as_manager()
    # From `with_progress`, which the properties need.
    submitted: int

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["assignment", "due", "reviewer"], name="one_share_per_round"
            )
        ]

    def __str__(self) -> str:
        return f"{self.count} call{pluralize(self.count)} by {written(self.due, 'l j F')}"

    @property
    def done(self) -> int:
        return self.count if self.state == self.State.DONE else min(self.submitted, self.count)

    @property
    def left(self) -> int:
        return self.count - self.done

    @property
    def is_overdue(self) -> bool:
        return self.state == self.State.OPEN and self.left > 0 and self.due < centre_today()


class DealtReview(models.Model):
    """Says for which share a review was dealt. It goes with a draft that is given up."""

    review = models.OneToOneField(Review, models.CASCADE, primary_key=True, related_name="+")
    share = models.ForeignKey(Share, models.CASCADE, related_name="dealt")

    def __str__(self) -> str:
        return f"review {self.pk} of share {self.share_id}"
