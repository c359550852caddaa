"""An agent's scores over a period. Automatic and reviewed ones are never mixed."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import cached_property
from statistics import median

from django.db.models import Avg, Count, FloatField, Q
from django.db.models.fields.json import KT
from django.db.models.functions import Cast, TruncWeek
from django.utils import timezone

from callqa.accounts.models import User
from callqa.calls.models import seen_by
from callqa.reviews.models import Prefill, QueueEntry, QueueEntryQuerySet, Review, blind_calls_of
from callqa.reviews.sampling import reviews_of, sample_for_averages
from ml.sampling import estimates
from ml.sampling.estimates import Estimate, agent_averages, review_weights

DAYS = 90
# With fewer, an agent could work a colleague's score out from the median.
FEWEST_FOR_MEDIAN = 4


def recent(calls: QueueEntryQuerySet, days: int = DAYS) -> QueueEntryQuerySet:
    return calls.scorable().filter(date__gte=timezone.now() - timedelta(days=days))


def fair_averages(agents: Sequence[User], viewer: User) -> dict[int, Estimate]:
    """By agent, the average that reviewers would give over all of that agent's calls."""
    return _averages(_sample_with_teams(agents, viewer).values())


def _sample_with_teams(agents: Sequence[User], viewer: User) -> dict[int, estimates.Review]:
    own = QueueEntry.objects.filter(seen_by(viewer), agent__in=agents)
    colleagues = QueueEntry.objects.filter(team__in={agent.team_id for agent in agents})
    return sample_for_averages(recent(own | colleagues.exclude(agent__in=agents)))


def _averages(reviews: Iterable[estimates.Review]) -> dict[int, Estimate]:
    """An interval borrows from the spread in the agent's team, so it is the same on every page."""
    by_team = defaultdict(list)
    teams = dict(User.objects.values_list("pk", "team").order_by())
    for review in reviews:
        if review.agent in teams:
            by_team[teams[review.agent]].append(review)
    return {pk: mean for sample in by_team.values() for pk, mean in agent_averages(sample).items()}


@dataclass(frozen=True)
class Summary:
    agent: User
    calls: int
    reviewed: int
    automatic_average: float | None
    fair_average: Estimate | None


def summaries(agents: Sequence[User], viewer: User) -> list[Summary]:
    calls = recent(QueueEntry.objects.visible_to(viewer).filter(agent__in=agents))
    reviewed = Count("state", filter=Q(state=QueueEntry.State.REVIEWED))
    rows = calls.values_list("agent").annotate(
        calls=Count("*"), reviewed=reviewed, average=Avg("automatic_score")
    )
    totals = {agent: (count, heard, mean) for agent, count, heard, mean in rows.order_by()}
    fair = fair_averages(agents, viewer)
    return [Summary(a, *totals.get(a.pk, (0, 0, None)), fair.get(a.pk)) for a in agents]


@dataclass(frozen=True)
class Beside:
    own: float | None
    team_median: float | None


@dataclass(frozen=True)
class SectionScores:
    title: str
    reviewed: Beside
    automatic: Beside


class Scores:
    def __init__(self, agent: User, viewer: User) -> None:
        self.agent, self._viewer = agent, viewer
        self.calls = recent(QueueEntry.objects.visible_to(viewer).filter(agent=agent))

    @cached_property
    def _sample(self) -> dict[int, estimates.Review]:
        return _sample_with_teams([self.agent], self._viewer)

    @cached_property
    def average(self) -> Estimate | None:
        return _averages(self._sample.values()).get(self.agent.pk)

    @cached_property
    def reviews(self) -> list[Review]:
        own = reviews_of(self.calls).select_related("reviewer", "call__queue_entry")
        return list(own.order_by("-call__queue_entry__date"))

    @cached_property
    def unread(self) -> int:
        """How many reviews the agent has yet to read, however old their calls are."""
        calls = QueueEntry.objects.visible_to(self._viewer).filter(agent=self.agent)
        return reviews_of(calls).unread().count()

    @cached_property
    def automatic(self) -> dict[str, float | None]:
        return self.calls.aggregate(average=Avg("automatic_score"), calls=Count("automatic_score"))

    def automatic_by_week(self) -> list[tuple[datetime, float]]:
        weeks = self.calls.exclude(automatic_score=None).values_list(TruncWeek("date"))
        return sorted(weeks.annotate(Avg("automatic_score")).order_by())

    def best_calls(self) -> list[QueueEntry]:
        # A person's verdict comes before the machine's.
        passed = self.calls.filter(is_passed=True, has_auto_fail=False)
        reviewed = list(
            passed.filter(state=QueueEntry.State.REVIEWED).order_by("-score", "-date")[:5]
        )
        others = passed.exclude(state=QueueEntry.State.REVIEWED).order_by("-score", "-date")
        return reviewed + list(others[: 5 - len(reviewed)])

    def sections(self) -> list[SectionScores]:
        forms = Prefill.objects.filter(is_current=True, call__in=self.calls.values("pk"))
        latest = forms.select_related("version").order_by("-call").first()
        if latest is None:
            return []
        titles = {node.key: node.title for node in latest.version.rubric.children}
        reviewed, automatic = self._reviewed_sections(), self._automatic_sections(titles)
        return [
            SectionScores(title, self._beside(reviewed[key]), self._beside(automatic[key]))
            for key, title in titles.items()
        ]

    def _beside(self, by_agent: dict[int, float]) -> Beside:
        middle = median(by_agent.values()) if len(by_agent) >= FEWEST_FOR_MEDIAN else None
        return Beside(by_agent.get(self.agent.pk), middle)

    def _automatic_sections(self, keys: Iterable[str]) -> dict[str, dict[int, float]]:
        means = [Avg(Cast(KT(f"sections__{key}"), FloatField())) for key in keys]
        calls = recent(self.calls, days=30).values("pk")
        if team := self.agent.team_id:
            # Colleagues' calls lend the median, and are never shown. With OR, no index would do.
            others = QueueEntry.objects.filter(team=team, agent__isnull=False)
            calls = calls.union(
                recent(others.exclude(agent=self.agent), days=30).values("pk"), all=True
            )
        last_month = Prefill.objects.filter(is_current=True, call__in=calls).exclude(score=None)
        named = {f"section_{at}": mean for at, mean in enumerate(means)}
        rows = list(last_month.values_list("call__agent").annotate(**named).order_by())
        return {
            key: {row[0]: row[at] for row in rows if row[at] is not None}
            for at, key in enumerate(keys, start=1)
        }

    def _reviewed_sections(self) -> dict[str, dict[int, float]]:
        """Each agent's mean reviewed score for each section, by section key and then agent.

        It is weighted like the average, since most reviews are of calls picked for being bad.
        """
        sums: dict[tuple[str, int], list[float]] = defaultdict(lambda: [0.0, 0.0])
        blind = blind_calls_of(self._viewer)
        samples = {
            call: sample
            for call, sample in self._sample.items()
            if sample.agent and not (sample.agent == self.agent.pk and call in blind)
        }
        weights: dict[int, tuple[int, float]] = {}
        for agent in agent_averages(list(samples.values())):
            own = {call: sample for call, sample in samples.items() if sample.agent == agent}
            counted = zip(own, review_weights([*own.values()]).tolist(), strict=True)
            weights |= {call: (agent, weight) for call, weight in counted if weight}
        reviews = Review.objects.submitted().filter(call__in=weights)
        for call, sections in reviews.values_list("call", "sections"):
            agent, weight = weights[call]
            for key, value in sections.items():
                sums[key, agent][0] += weight * value
                sums[key, agent][1] += weight
        means: dict[str, dict[int, float]] = defaultdict(dict)
        for (key, agent), (total, weight) in sums.items():
            means[key][agent] = total / weight
        return means
