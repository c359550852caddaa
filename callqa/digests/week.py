"""What a supervisor's digest says. It is never stored, so it follows access and erasure."""

import math
from collections import Counter, defaultdict
from dataclasses import dataclass
from datetime import date, timedelta
from functools import cached_property
from statistics import NormalDist

from django.db.models import Avg, Count, Q, Variance
from django.utils import timezone

from callqa.accounts.models import User
from callqa.assignments.models import Assignment, Share
from callqa.fields.dimensions import NONE
from callqa.reports.measures import Sums
from callqa.reports.models import Trait
from callqa.reports.panels import Slice
from callqa.reports.reasons import Rise, rising_reasons
from callqa.reports.selection import Selection
from callqa.reports.tallies import Tally
from callqa.reviews.models import Dispute
from callqa.reviews.queue import Queue, Show
from callqa.web.templatetags.display import whole

WEEK = timedelta(days=7)
# Each measure's title, what a mean is multiplied by, and its unit.
MEASURES = {
    "automatic_score": ("Automatic score", 1, ""),
    "resolved": ("Resolved", 100, "%"),
    "ended_negative": ("Ended negative", 100, "%"),
    "satisfied": ("Satisfied", 100, "%"),
}
LISTED = 5
# How often a week in which nothing changed would still name a criterion, and likewise an agent.
FALSE_ALARMS = 0.1
# Smaller differences are not worth a supervisor's time, however sure they are.
LEAST_POINTS = 3
FEWEST_CALLS = 5
# One week holds too few of an agent's calls to tell a weak agent from an unlucky one.
COACHING_WEEKS = 4


@dataclass(frozen=True)
class Change:
    title: str
    now: float | None
    before: float | None
    unit: str = ""

    def __str__(self) -> str:
        if self.now is None:
            return "–"
        return f"{int(whole(self.now)):,}{self.unit}"

    @property
    def movement(self) -> str:
        """Such as "up from 78". It is empty if either week has no figure."""
        if self.now is None or self.before is None:
            return ""
        if whole(self.now) == whole(self.before):
            return "unchanged"
        earlier = Change(self.title, self.before, None, self.unit)
        return f"{'up' if self.now > self.before else 'down'} from {earlier}"


@dataclass(frozen=True)
class Lagging:
    agent: User
    calls: int
    average: float
    of_colleagues: float


class Week:
    """From a Monday to its Sunday, in the current time zone. Open work is as it stands now."""

    def __init__(self, user: User, monday: date) -> None:
        self.user, self.first, self.last = user, monday, monday + timedelta(days=6)
        self._now, self._before = (
            Tally(user, Selection(since=self.first - ago, until=self.last - ago), is_totals=False)
            for ago in (timedelta(), WEEK)
        )

    @property
    def query(self) -> str:
        return f"since={self.first}&until={self.last}"

    @cached_property
    def _by_team(self) -> list[tuple[Slice, Sums, Sums]]:
        now, before = (
            {
                row.filters["team"]: (row, sums)
                for row, sums in t.sums_by_group(*MEASURES, by="team")
            }
            for t in (self._now, self._before)
        )
        return [
            (row, *(week[team][1] if team in week else Counter() for week in (now, before)))  # type: ignore[misc]
            for team, (row, _) in (now | before).items()
        ]

    @cached_property
    def totals(self) -> list[Change]:
        """The number of calls, then each measure that is known."""
        now: Sums = sum((sums for _, sums, _ in self._by_team), Counter())
        before: Sums = sum((sums for _, _, sums in self._by_team), Counter())
        return [change for change in _changes(now, before) if change.now is not None]

    @property
    def teams(self) -> list[tuple[Slice, list[Change]]]:
        known = {change.title for change in self.totals}
        return [
            (row, [change for change in _changes(now, before) if change.title in known])
            for row, now, before in self._by_team
        ]

    @cached_property
    def criteria(self) -> list[tuple[str, Change]]:
        """The keys of the criteria whose share of failures moved beyond chance, most first."""
        weeks = [tally.traits_by_group(by="team") for tally in (self._now, self._before)]
        now, before = (sum((sums for _, sums in week), Counter()) for week in weeks)
        answers = defaultdict(list)
        for trait in self._now.traits:
            if trait.kind in (Trait.Kind.FAILURE, Trait.Kind.CREDIT):
                answers[trait.key].append(trait)
        moved = []
        for key, traits in answers.items():
            (failed, calls), (had_failed, had) = _failures(now, traits), _failures(before, traits)
            if min(calls, had) >= FEWEST_CALLS:
                both = (failed + had_failed) / (calls + had)
                error = 100 * math.sqrt(both * (1 - both) * (1 / calls + 1 / had))
                shares = 100 * failed / calls, 100 * had_failed / had
                # Twice, since a change in either direction is told.
                if (gap := abs(shares[0] - shares[1])) > _least_gap(error, 2 * len(answers)):
                    moved.append((gap, key, Change(traits[-1].title, *shares, "%")))
        return [(key, change) for _, key, change in sorted(moved, reverse=True)[:LISTED]]

    @cached_property
    def alerts(self) -> list[tuple[Slice, int]]:
        """How many of the week's calls have each alert."""
        groups = self._now.sums_by_group(by="alert")
        return [(row, sums["calls"]) for row, sums in groups if row.filters["alert"] != NONE]

    @cached_property
    def open_alerts(self) -> int:
        return Queue(self.user, show=Show.ALERTS).alerts

    @cached_property
    def rising(self) -> list[Rise]:
        return rising_reasons(self.user, self.last)[:LISTED]

    @cached_property
    def to_coach(self) -> list[Lagging]:
        """The agents whose automatic scores are below their team's beyond chance, worst first."""
        month = Selection(since=self.first - (COACHING_WEEKS - 1) * WEEK, until=self.last)
        scored = month.calls_of(self.user).filter(
            automatic_score__isnull=False, agent__isnull=False
        )
        rows = scored.values_list("team", "agent").annotate(
            calls=Count("*"), mean=Avg("automatic_score"), spread=Variance("automatic_score")
        )
        by_team = defaultdict(list)
        for team, *figures in rows.order_by():
            by_team[team].append(figures)
        behind, compared = [], sum(map(len, by_team.values()))
        for members in by_team.values():
            every = sum(calls for _, calls, _, _ in members)
            total = sum(calls * mean for _, calls, mean, _ in members)
            # Among one agent's calls, pooled over the team.
            variance = sum(calls * v for _, calls, _, v in members) / max(every - len(members), 1)
            for agent, calls, mean, _ in members:
                if min(calls, every - calls) >= FEWEST_CALLS:
                    others = (total - calls * mean) / (every - calls)
                    error = math.sqrt(variance * (1 / calls + 1 / (every - calls)))
                    if others - mean > _least_gap(error, compared):
                        behind.append((mean - others, agent, calls, mean, others))
        theirs = User.objects.agents_of(self.user).filter(is_active=True).exclude(pk=self.user.pk)
        agents = theirs.in_bulk([agent for _, agent, *_ in behind])
        found = [Lagging(agents[pk], *rest) for _, pk, *rest in sorted(behind) if pk in agents]
        return found[:LISTED]

    @cached_property
    def overdue(self) -> list[Share]:
        managed = Assignment.objects.managed_by(self.user)
        theirs = Share.objects.filter(Q(reviewer=self.user) | Q(assignment__in=managed))
        return list(theirs.overdue().select_related("assignment"))

    @cached_property
    def old_disputes(self) -> int:
        waiting = Dispute.objects.reviewable_by(self.user).open()
        return waiting.filter(raised_at__lt=timezone.now() - WEEK).count()

    @property
    def is_empty(self) -> bool:
        return not (self._by_team or self.open_alerts or self.overdue or self.old_disputes)


def _changes(now: Sums, before: Sums) -> list[Change]:
    def mean(sums: Sums, name: str, scale: int) -> float | None:
        calls = sums[f"{name}_count"]
        return scale * sums[f"{name}_sum"] / calls if calls else None

    return [
        Change("Calls", now["calls"], before["calls"]),
        *(
            Change(title, mean(now, name, scale), mean(before, name, scale), unit)
            for name, (title, scale, unit) in MEASURES.items()
        ),
    ]


def _failures(sums: Sums, answers: list[Trait]) -> tuple[int, int]:
    """The calls that failed a criterion, and all that have a verdict on it."""
    failed = sum(sums[trait.pk] for trait in answers if trait.kind == Trait.Kind.FAILURE)
    return failed, sum(sums[trait.pk] for trait in answers)


def _least_gap(error: float, comparisons: int) -> float:
    """The gap in points that chance does not explain among so many comparisons (Bonferroni)."""
    return max(LEAST_POINTS, NormalDist().inv_cdf(1 - FALSE_ALARMS / comparisons) * error)
