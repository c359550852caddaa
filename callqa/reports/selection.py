"""Which calls a search, a report or an export is about. A figure's link is one of these too."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from datetime import date, timedelta

from django.db import models
from django.db.models import F, Q, QuerySet
from django.db.models.functions import Coalesce

from callqa.accounts.models import User
from callqa.fields.filters import EVERY_CALL, CallFilter
from callqa.reports.models import Fact, FactQuerySet, Trait
from callqa.reports.periods import first_quarter
from callqa.reports.search.index import calls_saying
from callqa.reports.search.words import Phrase, phrases_of
from callqa.reports.traits import having_any
from callqa.reviews.models import Dispute
from callqa.reviews.models.dispute import UPHELD

NOBODY = "none"
# Scores are compared as they are shown, and 79.5 is shown as 80.
ROUNDING = 0.5 + 1e-9


class Scored(models.TextChoices):
    SCORABLE = "scorable", "Scorable"
    AUTOMATIC = "automatic", "With an automatic score"
    REVIEWED = "reviewed", "Reviewed"
    NOT_SCORABLE = "not_scorable", "Not scorable"


class Outcome(models.TextChoices):
    OPEN = "open", "Open"
    UPHELD = "upheld", "Upheld"
    SETTLED = "settled", "Settled otherwise"
    TURNED_DOWN = "turned_down", "Turned down"


class Measure(models.TextChoices):
    SILENCE = "silence", "Most silence first"
    TALK_OVER = "talk_over", "Most talk-over first"


SCORED: dict[str, Q] = {
    Scored.SCORABLE: Q(is_scorable=True),
    Scored.AUTOMATIC: Q(automatic_score__isnull=False),
    Scored.REVIEWED: Q(reviewed_score__isnull=False),
    Scored.NOT_SCORABLE: Q(is_scorable=False),
}
OUTCOMES: dict[str, Q] = {
    Outcome.OPEN: Q(decided_at=None),
    Outcome.UPHELD: UPHELD,
    Outcome.SETTLED: Q(decided_at__isnull=False) & ~Q(final=F("contested")) & ~UPHELD,
    Outcome.TURNED_DOWN: Q(final=F("contested")),
}


@dataclass(frozen=True)
class Selection:
    """The filters of a search or a report. Its fields have the same names as in the URL."""

    q: str = ""
    speaker: str = ""
    team: str = ""
    agent: str = ""
    site: str = ""
    since: date | None = None
    until: date | None = None
    scored: str = ""
    lowest: int | None = None
    highest: int | None = None
    tag: str = ""
    # A `criterion_key` for a failure of that criterion, or with "=value" for one answer.
    answer: str = ""
    dispute: str = ""
    disputed: str = ""
    order: str = ""
    details: CallFilter = EVERY_CALL

    @property
    def phrases(self) -> list[Phrase]:
        return phrases_of(self.q)

    def among(self, facts: FactQuerySet, viewer: User) -> FactQuerySet:
        score = Coalesce("reviewed_score", "automatic_score")
        facts = facts.alias(score=F("automatic_score") if self.scored == "automatic" else score)
        facts = facts.filter(self.details.where(viewer))
        return facts.filter(*self._who_and_when(), *self._scores(), *self._contents())

    def calls_of(self, viewer: User) -> FactQuerySet:
        """The selected calls that a person may see, in order."""
        facts = Fact.objects.visible_to(viewer)
        first = [f"-{self.order}"] if self.order else []
        # An agent sees only their own, and a search can use that.
        is_own = viewer.is_agent and not (viewer.is_supervisor or self.agent)
        narrowed = replace(self, agent=str(viewer.pk)) if is_own else self
        return narrowed.among(facts, viewer).order_by(*first, "-quarter", "-date", "-pk")

    def _who_and_when(self) -> Iterable[Q]:
        for name, chosen in (("team", self.team), ("agent", self.agent)):
            if chosen:
                yield Q((name, None if chosen == NOBODY else int(chosen)))
        if self.site:
            yield Q(site__iexact=self.site)
        if self.since:
            yield Q(quarter__gte=first_quarter(self.since))
        if self.until:
            yield Q(quarter__lt=first_quarter(self.until + timedelta(days=1)))

    def _scores(self) -> Iterable[Q]:
        if self.scored:
            yield SCORED[self.scored]
        if self.lowest is not None:
            yield Q(score__gte=self.lowest - ROUNDING)
        if self.highest is not None:
            yield Q(score__lt=self.highest + 1 - ROUNDING)
        if self.order:
            yield Q((f"{self.order}__isnull", False))

    def _contents(self) -> Iterable[Q]:
        if self.q:
            agent = int(self.agent) if self.agent and self.agent != NOBODY else None
            yield Q(pk__in=calls_saying(self.phrases, self.speaker, agent) if self.phrases else [])
        if self.tag:
            yield _any_of(Trait.objects.filter(kind=Trait.Kind.TAG, key=self.tag))
        if self.answer:
            key, _, value = self.answer.partition("=")
            which = Q(value=value) if value else Q(kind=Trait.Kind.FAILURE)
            yield _any_of(Trait.objects.filter(which, key=key))
        if self.dispute or self.disputed:
            disputes = Dispute.objects.filter(OUTCOMES.get(self.dispute, Q()))
            if self.disputed:
                series, _, criterion = self.disputed.partition(".")
                disputes = disputes.filter(version__series=int(series), criterion=criterion)
            yield Q(pk__in=disputes.values("call"))


def _any_of(traits: QuerySet[Trait]) -> Q:
    return having_any(traits.values_list("pk", flat=True))
