"""What to talk about in a one-to-one. It counts the same facts as the reports do."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import timedelta
from functools import cached_property
from urllib.parse import urlencode

from django.db.models import F
from django.utils import timezone

from callqa.accounts.models import User
from callqa.coaching.clips import Clip, good_clip, missed_clips
from callqa.reports.models import Fact, FactQuerySet, Trait, criterion_key
from callqa.reports.rates import DAYS, Rate
from callqa.reports.selection import Selection
from callqa.reports.traits import count, having_any
from callqa.reviews.queue_entries import SEVERITIES
from callqa.rubrics.scopes import versions_in_use
from ml.rubric.form import AutoFail, Criterion

WEAKEST = 3
# Clips are chosen among so many calls. The figures count every call.
CANDIDATES = 30


@dataclass
class Weakness:
    agent: User
    # The month's calls that the coach may see, of every agent.
    facts: FactQuerySet
    # A `criterion_key`.
    key: str
    criterion: Criterion
    # The ids of the traits that meet the criterion, and of those that miss it.
    meeting: list[int]
    missing: list[int]
    rate: Rate
    has_auto_fail: bool

    @property
    def cost(self) -> float:
        # The added calls keep one miss out of one from topping the list.
        return self.rate.missed / (self.rate.calls + 3) * SEVERITIES[self.criterion.severity]

    @property
    def query(self) -> str:
        """The search for the calls that failed it."""
        return urlencode({"agent": self.agent.pk, "answer": self.key, "since": _month().since})

    @cached_property
    def clips(self) -> list[Clip]:
        missed = self.facts.filter(having_any(self.missing), agent=self.agent)
        reviewed_first = missed.order_by(F("reviewed_score").asc(nulls_last=True), "-quarter")
        return missed_clips(_first_ids(reviewed_first), self.criterion)

    @cached_property
    def good_example(self) -> Clip | None:
        met = self.facts.filter(having_any(self.meeting)).order_by("-quarter")
        own, team = met.filter(agent=self.agent), met.filter(team=self.agent.team)
        return good_clip([*_first_ids(own), *_first_ids(team)], self.criterion)


def weaknesses(agent: User, coach: User) -> list[Weakness]:
    """Confirmed auto-fails, then what is missed most often, graver criteria counting for more."""
    facts = _month().among(Fact.objects.visible_to(coach), coach)
    rows = list(facts.filter(agent=agent).values_list("traits", "reviewed_score"))
    every = count(traits for traits, _ in rows)
    reviewed = count(traits for traits, score in rows if score is not None)
    found = []
    for key, criterion, traits in _criteria():
        meeting = [trait.pk for trait in traits if trait.value == criterion.best.key]
        missing = [trait.pk for trait in traits if trait.pk not in meeting]
        failing = [trait.pk for trait in traits if trait.kind == Trait.Kind.FAILURE]
        rate = Rate(_sum(every, meeting), _sum(every, meeting + missing))
        is_grave = criterion.auto_fail != AutoFail.NONE and _sum(reviewed, failing) > 0
        if rate.missed:
            found.append(Weakness(agent, facts, key, criterion, meeting, missing, rate, is_grave))
    return sorted(found, key=lambda each: (not each.has_auto_fail, -each.cost))


def split(found: list[Weakness]) -> tuple[list[Weakness], list[Weakness]]:
    """Those to show with clips, which include every confirmed auto-fail, and the rest."""
    shown = max(WEAKEST, sum(each.has_auto_fail for each in found))
    return found[:shown], found[shown:]


def _month() -> Selection:
    today = timezone.localdate()
    return Selection(since=today - timedelta(days=DAYS - 1), until=today)


def _criteria() -> Iterator[tuple[str, Criterion, list[Trait]]]:
    """Each criterion that has been answered, as it is worded now, with its answers' traits."""
    answers = Trait.objects.filter(kind__in=[Trait.Kind.FAILURE, Trait.Kind.CREDIT])
    by_key: dict[str, list[Trait]] = defaultdict(list)
    for trait in answers.prefetch_related("version"):
        by_key[trait.key].append(trait)
    in_use = {
        criterion_key(version.series_id, criterion.key): criterion
        for version in versions_in_use()
        for criterion in version.rubric.criteria
    }
    for key, traits in by_key.items():
        dropped = traits[-1].version.rubric.criterion(key.partition(".")[2])
        yield key, in_use.get(key, dropped), traits


def _sum(counts: Counter[int], traits: list[int]) -> int:
    return sum(counts[pk] for pk in traits)


def _first_ids(facts: FactQuerySet) -> list[int]:
    return list(facts.values_list("pk", flat=True)[:CANDIDATES])
