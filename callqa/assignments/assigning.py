"""Giving, changing and ending an assignment, and what happens to it as days pass."""

from collections.abc import Collection, Sequence
from datetime import date, timedelta

from django.db import transaction
from django.db.models import F
from django.urls import reverse

from callqa.accounts import audit
from callqa.accounts.models import Team, User
from callqa.assignments.models import Assignment, Share, centre_today
from callqa.fields.filters import EVERY_CALL, CallFilter
from callqa.notices.inbox import notify, take_back
from callqa.refusal import Refusal

REMINDER = timedelta(days=1)


@transaction.atomic
def save_assignment(
    assignment: Assignment,
    by: User,
    *,
    reviewers: Collection[User],
    count: int,
    due: date,
    schedule: str = Assignment.Schedule.ONCE,
    teams: Collection[Team] = (),
    details: CallFilter = EVERY_CALL,
) -> Assignment:
    """Give a new assignment, or change one from its current round on."""
    if assignment.pk:
        assignment.refresh_from_db(from_queryset=Assignment.objects.select_for_update())
    if is_moved := due != assignment.due:
        if due < centre_today():
            raise Refusal("The due date has passed. Choose today or a later day.")
        assignment.first_due = due
    _require_calls_for(reviewers, teams)
    if assignment.pk:
        current = assignment.shares.filter(due=assignment.due)
        _call_off(list(current.exclude(reviewer__in=reviewers).unfinished()), by)
        current = current.filter(reviewer__in=reviewers)
        current.filter(count__lt=count).update(state=Share.State.OPEN)
        changed = list(current.exclude(count=count, due=due).values_list("pk", flat=True))
        moved = Share.objects.filter(pk__in=changed)
        moved.update(count=count, due=due)
        if is_moved:
            moved.update(was_reminded=False, was_reported_late=False)
        for share in moved.unfinished().exclude(reviewer=by):
            _tell_reviewer(share, f"{by} changed your assignment to {share}")
    verb = "Changed" if assignment.pk else "Gave"
    assignment.owner, assignment.filters = by, details.parameters
    assignment.count, assignment.due, assignment.schedule = count, due, schedule
    assignment.save()
    assignment.reviewers.set(reviewers)
    assignment.teams.set(teams)
    _open_round(assignment)
    audit.record(by, audit.Action.SETTINGS, f"{verb} assignment {assignment.pk}: {assignment}")
    return assignment


def _require_calls_for(reviewers: Collection[User], teams: Collection[Team]) -> None:
    for reviewer in reviewers:
        theirs = set(reviewer.visible_teams())
        if not (theirs & set(teams) if teams else theirs or reviewer.supervises_all):
            raise Refusal(
                f"{reviewer} supervises none of these teams, and so could review nothing."
            )


def _open_round(assignment: Assignment) -> None:
    for reviewer in assignment.reviewers.filter(is_active=True, is_supervisor=True):
        share, is_new = assignment.shares.get_or_create(
            reviewer=reviewer, due=assignment.due, defaults={"count": assignment.count}
        )
        if is_new and reviewer != assignment.owner:
            _tell_reviewer(share, f"{assignment.owner} asks you to review {share}")


def _tell_reviewer(share: Share, text: str) -> None:
    notify([share.reviewer], text, share.assignment.get_absolute_url())


def _call_off(shares: Sequence[Share], by: User) -> None:
    for share in shares:
        # They may no longer open the page that their notices lead to.
        take_back([share.reviewer], share.assignment.get_absolute_url())
        text = f"{by} called off your assignment of {share}"
        notify({share.reviewer} - {by}, text, reverse("assignments:list"))
        share.delete()


@transaction.atomic
def delete_assignment(assignment: Assignment, by: User) -> None:
    """Its reviews stay, and so do the calls that reviewers hold."""
    _call_off(list(assignment.shares.unfinished()), by)
    take_back(User.objects.filter(is_supervisor=True), assignment.get_absolute_url())
    audit.record(by, audit.Action.SETTINGS, f"Deleted assignment {assignment.pk}: {assignment}")
    assignment.delete()


def follow_up() -> None:
    """Close finished shares, begin the rounds that are due, and send reminders."""
    finished = Share.objects.open().with_progress().filter(submitted__gte=F("count"))  # type: ignore[misc]
    Share.objects.filter(pk__in=finished.values("pk")).update(state=Share.State.DONE)
    today = centre_today()
    _begin_rounds(today)
    near = Share.objects.filter(due__range=(today, today + REMINDER), was_reminded=False)
    for share in near.unfinished():
        with transaction.atomic():
            if near.filter(pk=share.pk).update(was_reminded=True):
                _tell_reviewer(share, f"You have {share.left} left to review, of {share}")
    unreported = Share.objects.filter(was_reported_late=False)
    for share in unreported.overdue():
        with transaction.atomic():
            if unreported.filter(pk=share.pk).update(was_reported_late=True):
                text = f"{share.reviewer} is overdue, with {share.done} of {share}"
                people = {share.reviewer, share.assignment.owner}
                notify(people, text, share.assignment.get_absolute_url())


@transaction.atomic
def _begin_rounds(today: date) -> None:
    ended = Assignment.objects.filter(due__lt=today).exclude(schedule=Assignment.Schedule.ONCE)
    for assignment in ended.select_for_update():
        # Rounds that passed while CallQA was not running are left out: nobody was asked.
        while assignment.due < today:
            last, assignment.due = assignment.due, assignment.due_after(assignment.due)
        assignment.save(update_fields=["due"])
        # So that someone who was away comes back to two rounds of work at most.
        assignment.shares.open().filter(due__lt=last).update(state=Share.State.MISSED)
        _open_round(assignment)


def follow_value(name: str, old: str, new: str, **_: object) -> None:
    """Keep an assignment with its calls when their reason is merged into another."""
    for assignment in Assignment.objects.filter(filters__has_key=name).select_for_update():
        if assignment.filters[name] == old:
            assignment.filters[name] = new
            assignment.save(update_fields=["filters"])
