"""The ranked lists of calls: the worst 20%, the best 20%, or all."""

import math
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta
from functools import cached_property
from typing import Any

from django.db import models
from django.db.models import Avg, Count, Max, Min, Q
from django.utils import timezone

from callqa.accounts.models import Team, User
from callqa.calls.models import Call, supervised_by
from callqa.refusal import Refusal
from callqa.reviews.holds import open_for_review
from callqa.reviews.models import (
    Dispute,
    QueueEntry,
    QueueEntryQuerySet,
    ReviewQuerySet,
    blind_calls_of,
    of_call,
)
from ml.sampling.draws import How

POOL_SHARE = 0.2
DEFAULT_DAYS = 30
# How many calls to try for a reviewer, while colleagues take them a moment sooner.
TRIES = 5


class Show(models.TextChoices):
    WORST = "worst", "Worst 20%"
    BEST = "best", "Best 20%"
    ALL = "all", "All"
    NOT_SCORABLE = "not_scorable", "Not scorable"


class Progress(models.TextChoices):
    UNREVIEWED = "unreviewed", "Not yet reviewed"
    REVIEWED = "reviewed", "Reviewed"
    ANY = "any", "Reviewed or not"


FIFTHS = (Show.WORST, Show.BEST)
REVIEWED = Q(state=QueueEntry.State.REVIEWED)


@dataclass(frozen=True)
class Queue:
    """One supervisor's list. Team, agent, site and dates choose the calls that 20% is taken of."""

    user: User
    show: str = Show.WORST
    team: Team | None = None
    agent: User | None = None
    site: str = ""
    since: date | None = None
    until: date | None = None
    state: str = ""
    severity: int = 0

    @property
    def first_day(self) -> date:
        return self.since or (self.until or timezone.localdate()) - timedelta(days=DEFAULT_DAYS)

    @property
    def progress(self) -> str:
        """The review state to filter by: the one chosen, or else the list's default.

        The worst 20% shows only unreviewed calls by default, since a month's reviews would bury the
        work to do.
        """
        return self.state or (Progress.UNREVIEWED if self.show == Show.WORST else Progress.ANY)

    @cached_property
    def scope(self) -> QueueEntryQuerySet:
        """The supervisor's calls that match the dates, team, agent and site.

        This includes calls that must not be shown to them yet.
        """
        calls = QueueEntry.objects.filter(supervised_by(self.user), date__gte=_dawn(self.first_day))
        if self.until:
            calls = calls.filter(date__lt=_dawn(self.until + timedelta(days=1)))
        chosen = {"team": self.team, "agent": self.agent, "site": self.site}
        return calls.filter(**{name: value for name, value in chosen.items() if value})

    @cached_property
    def calls(self) -> QueueEntryQuerySet:
        # As a list, which is mostly empty and then costs the queries nothing.
        return self.scope.exclude(pk__in=[row["call"] for row in blind_calls_of(self.user)])

    def takeable(self, calls: QueueEntryQuerySet) -> QueueEntryQuerySet:
        return calls.free().exclude(pk__in=Dispute.objects.against(self.user).values("call"))

    @cached_property
    def totals(self) -> dict[str, Any]:
        return self.calls.scorable().aggregate(
            scored=Count("*"),
            average=Avg("score"),
            reviewed=Count("state", filter=REVIEWED),
            below_pass_mark=Count("state", filter=Q(is_passed=False)),
            suspected=Count("state", filter=Q(has_auto_fail=True) & ~REVIEWED),
        )

    @property
    def pool_size(self) -> int:
        scored: int = self.totals["scored"]
        return math.ceil(round(scored * POOL_SHARE, 6))

    def rows(self) -> QueueEntryQuerySet:
        rows = self._ordered.filter(self._narrowing)
        if self.show in FIFTHS and (edge := self._counts["edge"]) is not None:
            return rows.filter(
                Q(sort_key__lte=edge) if self.show == Show.BEST else Q(sort_key__gte=edge)
            )
        return rows

    @property
    def length(self) -> int:
        """How many calls `rows` holds."""
        is_everything = self.show == Show.ALL and not self._narrowing
        return int(self.totals["scored"] if is_everything else self._counts["length"])

    @property
    def unheard(self) -> int:
        return int(self._counts["unheard"])

    @property
    def _ordered(self) -> QueueEntryQuerySet:
        if self.show == Show.NOT_SCORABLE:
            return self.calls.filter(state=QueueEntry.State.NOT_SCORABLE).order_by("-date", "pk")
        return self.calls.scorable().order_by("sort_key" if self.show == Show.BEST else "-sort_key")

    @property
    def _narrowing(self) -> Q:
        by_state: dict[str, Q] = {Progress.REVIEWED: REVIEWED, Progress.UNREVIEWED: ~REVIEWED}
        by_severity = Q(severity__gte=self.severity) if self.severity else Q()
        return by_state.get(self.progress, Q()) & by_severity

    @cached_property
    def _counts(self) -> dict[str, Any]:
        """The chosen list's boundary sort key, its unreviewed calls, and its length once narrowed.

        They are found in one pass, since the list can hold a month of calls.
        """
        pool = self._ordered[: self.pool_size] if self.show in FIFTHS else self._ordered
        return pool.aggregate(
            edge=Max("sort_key") if self.show == Show.BEST else Min("sort_key"),
            unheard=Count("state", filter=~REVIEWED),
            length=Count("state", filter=self._narrowing or None),
        )


def _dawn(day: date) -> datetime:
    return datetime.combine(day, time.min, timezone.get_current_timezone())


def take_next(queue: Queue, skipped: Call | None = None) -> Call | None:
    """Hold the reviewer's next call: those dealt or handed to them first, then the list's."""
    if call := _next_of_their_own(queue.user, skipped):
        open_for_review(call, queue.user)
        return call
    for row in _next_in_list(queue, skipped)[:TRIES]:
        with suppress(Refusal):
            open_for_review(row.call, queue.user, _why(row, queue))
            return row.call
    return None


def _why(row: QueueEntry, queue: Queue) -> How:
    """How a call taken from the list was picked: by hand, for an auto-fail, or for its risk.

    The machine's picks count in averages, which would be too high without the worst calls.
    """
    if row.reranked or queue.show == Show.BEST:
        return How.HAND
    return How.AUTO_FAIL if row.has_auto_fail else How.RISK


def waiting_for(reviewer: User) -> ReviewQuerySet:
    theirs = of_call(supervised_by(reviewer) & Q(not_scorable=""))
    return reviewer.reviews.waiting().filter(theirs).select_related("call__agent")


def _next_of_their_own(reviewer: User, skipped: Call | None) -> Call | None:
    drafts = waiting_for(reviewer)
    if skipped:
        # The list only moves forward, so that skipping through it comes to an end.
        drafts = drafts.filter(pk__gt=drafts.filter(call=skipped).values("pk"))
    draft = drafts.first()
    return draft.call if draft else None


def _next_in_list(queue: Queue, skipped: Call | None) -> QueueEntryQuerySet:
    free = queue.takeable(queue.rows()).select_related("call")
    if skipped and (passed := queue.rows().filter(call=skipped).first()):
        free = free.filter(
            **{"sort_key__gt" if queue.show == Show.BEST else "sort_key__lt": passed.sort_key}
        )
    return free
