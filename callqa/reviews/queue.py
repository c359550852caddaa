"""The ranked lists of calls: the worst 20%, the best 20%, or all. Open alerts come on top."""

import math
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta
from functools import cached_property
from typing import Any

from django.db import models
from django.db.models import Avg, Count, Exists, F, Max, Min, OuterRef, Q
from django.utils import timezone

from callqa.accounts.models import Team, User
from callqa.calls.models import Call, supervised_by
from callqa.fields.filters import EVERY_CALL, CallFilter
from callqa.refusal import Refusal
from callqa.reviews.holds import open_for_review
from callqa.reviews.models import (
    Dispute,
    Prefill,
    QueueEntry,
    QueueEntryQuerySet,
    ReviewQuerySet,
    blind_calls_of,
    of_call,
)
from callqa.reviews.scale import NUDGE, TOP
from ml.sampling.draws import How

POOL_SHARE = 0.2
DEFAULT_DAYS = 30
# How many calls to try for a reviewer, while colleagues take them a moment sooner.
TRIES = 5


class Show(models.TextChoices):
    WORST = "worst", "Worst 20%"
    BEST = "best", "Best 20%"
    ALL = "all", "All"
    ALERTS = "alerts", "Alerts"
    NOT_SCORABLE = "not_scorable", "Not scorable"


class Progress(models.TextChoices):
    UNREVIEWED = "unreviewed", "Not yet reviewed"
    REVIEWED = "reviewed", "Reviewed"
    ANY = "any", "Reviewed or not"


FIFTHS = (Show.WORST, Show.BEST)
WITH_ALERTS = (Show.WORST, Show.ALL, Show.ALERTS)
REVIEWED = Q(state=QueueEntry.State.REVIEWED)


@dataclass(frozen=True)
class Queue:
    """One supervisor's list. Team, agent, site, dates and details choose what 20% is taken of."""

    user: User
    show: str = Show.WORST
    team: Team | None = None
    agent: User | None = None
    site: str = ""
    since: date | None = None
    until: date | None = None
    state: str = ""
    severity: int = 0
    details: CallFilter = EVERY_CALL
    # Ids. If there are any, only these teams' calls are in scope.
    teams: tuple[int, ...] = ()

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
        """The supervisor's calls that match the dates, team, agent, site and call record.

        Random draws are made from these, so what the machine found plays no part: a blind call
        drawn from the angry ones would not be blind. It includes calls not to be shown yet.
        """
        return self._of_any_age.filter(date__gte=dawn(self.first_day))

    @cached_property
    def _of_any_age(self) -> QueueEntryQuerySet:
        calls = QueueEntry.objects.filter(supervised_by(self.user))
        if self.until:
            calls = calls.filter(date__lt=dawn(self.until + timedelta(days=1)))
        chosen = {"team": self.team, "agent": self.agent, "site": self.site, "team__in": self.teams}
        calls = calls.filter(self.details.without_findings().where(self.user))
        return calls.filter(**{name: value for name, value in chosen.items() if value})

    @cached_property
    def drawable(self) -> QueueEntryQuerySet:
        return self.scope.exclude(pk__in=self.blind)

    @cached_property
    def calls(self) -> QueueEntryQuerySet:
        """The calls of the list: those in scope that match what the machine found as well."""
        return self.drawable.filter(self._by_findings)

    @property
    def _by_findings(self) -> Q:
        return self.details.findings().where(self.user)

    @cached_property
    def blind(self) -> frozenset[int]:
        return blind_calls_of(self.user)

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
    def fifth(self) -> int:
        scored: int = self.totals["scored"]
        return math.ceil(round(scored * POOL_SHARE, 6))

    @cached_property
    def pool_size(self) -> int:
        """A fifth of the calls, and for the worst at least all the suspected auto-fails."""
        if self.show != Show.WORST or not self.totals["suspected"]:
            return self.fifth
        return max(self.fifth, self.calls.scorable().filter(sort_key__gte=TOP - NUDGE).count())

    def rows(self) -> QueueEntryQuerySet:
        """The whole list. For one page of it, `ids` is far quicker."""
        if not self.alerts:
            return self.ranked
        both = self.alerted | self.ranked
        return both.order_by(F("urgency").desc(nulls_last=True), "-sort_key", "pk")

    def ids(self, start: int, stop: int) -> list[int]:
        """The ids of `rows()[start:stop]`, with each of the two parts read from its own index."""
        on_top = self.alerted.values_list("pk", flat=True)[start : min(stop, self.alerts)]
        below = slice(max(start - self.alerts, 0), max(stop - self.alerts, 0))
        return [*on_top, *self.ranked.values_list("pk", flat=True)[below]]

    @cached_property
    def alerted(self) -> QueueEntryQuerySet:
        """The top of the list: calls with an open alert, even if reviewed or not scorable."""
        if self.show not in WITH_ALERTS:
            return QueueEntry.objects.none()
        calls, is_recent = self._of_any_age.alerted(), Q(date__gte=dawn(self.first_day))
        if self.since:
            calls = calls.filter(is_recent)
        elif self.show != Show.ALERTS:
            calls = calls.filter(is_recent | Q(urgency=QueueEntry.Urgency.SELF_HARM))
        # An open alert is work to do, so it belongs among the calls that are not yet reviewed.
        by_state = REVIEWED if self.progress == Progress.REVIEWED else Q()
        calls = calls.filter(by_state, self._by_severity, self._by_findings)
        return calls.exclude(pk__in=self.blind).order_by("-urgency", "-sort_key", "pk")

    @cached_property
    def alerts(self) -> int:
        """How many calls `alerted` holds."""
        return self.alerted.count()

    @property
    def ranked(self) -> QueueEntryQuerySet:
        """The rest of the list, below the alerts."""
        # By id, since the index that gives the order does not hold the urgency.
        on_top = self.alerted.values_list("pk", flat=True) if self.alerts else []
        return self._ordered.filter(self._narrowing & self._within_fifth).exclude(pk__in=on_top)

    @property
    def length(self) -> int:
        """How many calls `rows` holds."""
        is_everything = self.show == Show.ALL and not self._narrowing
        chosen = int(self.totals["scored"] if is_everything else self._counts["length"])
        return chosen + self.alerts - self._lifted

    @property
    def _lifted(self) -> int:
        """How many of the alerted calls the list would hold even without their alerts."""
        if not self.alerts or self.show == Show.ALERTS:
            return 0
        scored = Q(date__gte=dawn(self.first_day)) & ~Q(state=QueueEntry.State.NOT_SCORABLE)
        listed = Count("state", filter=scored & self._narrowing & self._within_fifth)
        return int(self.alerted.aggregate(count=listed)["count"])

    @property
    def unheard(self) -> int:
        return int(self._counts["unheard"])

    @property
    def _ordered(self) -> QueueEntryQuerySet:
        if self.show == Show.ALERTS:
            return self.calls.none()
        if self.show == Show.NOT_SCORABLE:
            return self.calls.filter(state=QueueEntry.State.NOT_SCORABLE).order_by("-date", "pk")
        return self.calls.scorable().order_by("sort_key" if self.show == Show.BEST else "-sort_key")

    @property
    def _narrowing(self) -> Q:
        by_state: dict[str, Q] = {Progress.REVIEWED: REVIEWED, Progress.UNREVIEWED: ~REVIEWED}
        return by_state.get(self.progress, Q()) & self._by_severity

    @property
    def _within_fifth(self) -> Q:
        if self.show not in FIFTHS or (edge := self._counts["edge"]) is None:
            return Q()
        return Q(sort_key__lte=edge) if self.show == Show.BEST else Q(sort_key__gte=edge)

    @property
    def _by_severity(self) -> Q:
        return Q(severity__gte=self.severity) if self.severity else Q()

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


def dawn(day: date) -> datetime:
    return datetime.combine(day, time.min, timezone.get_current_timezone())


def take_next(queue: Queue, skipped: Call | None = None) -> Call | None:
    """Hold the reviewer's next call: those dealt or handed to them first, then the list's."""
    if call := _next_of_their_own(queue.user, skipped):
        open_for_review(call, queue.user)
        return call
    its_form = Prefill.objects.filter(call=OuterRef("pk"), is_current=True)
    for part in _rest_of_list(queue, skipped):
        # Calls that cannot be held would use up the tries.
        rows = queue.takeable(part).filter(Exists(its_form))
        for row in rows.only("reranked", "has_auto_fail")[:TRIES]:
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
    return reviewer.reviews.waiting().filter(theirs)


def _next_of_their_own(reviewer: User, skipped: Call | None) -> Call | None:
    drafts = waiting_for(reviewer)
    if skipped:
        # The list only moves forward, so that skipping through it comes to an end.
        drafts = drafts.filter(pk__gt=drafts.filter(call=skipped).values("pk"))
    draft = drafts.select_related("call").first()
    return draft.call if draft else None


def _rest_of_list(queue: Queue, skipped: Call | None) -> Iterator[QueueEntryQuerySet]:
    """The parts of the list that come after the skipped call, or all if it is not in the list.

    They come one by one, since finding where the ranked part ends means counting a month's calls.
    """
    if skipped and (passed := queue.alerted.filter(call=skipped).first()):
        as_urgent = Q(urgency=passed.urgency, sort_key__lt=passed.sort_key)
        yield queue.alerted.filter(as_urgent | Q(urgency__lt=passed.urgency))
        yield queue.ranked
    elif skipped and (passed := queue.ranked.filter(call=skipped).first()):
        beyond = "sort_key__gt" if queue.show == Show.BEST else "sort_key__lt"
        yield queue.ranked.filter(**{beyond: passed.sort_key})
    else:
        yield queue.alerted
        yield queue.ranked
