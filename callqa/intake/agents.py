"""Whom a phone system's label means at a given time, and the changes that people make to that.

A label means the agent who has it for an id, a sign-in name or a name. An `AgentLabel` overrules
that for a period, and is stored when a person assigns a label or when one changes hands.
"""

from collections.abc import Iterable
from datetime import datetime

from django.db import transaction
from django.db.models import Count, Max, Min, Q, QuerySet
from django.db.models.functions import Coalesce
from django.utils import timezone

from callqa.accounts import audit
from callqa.accounts.models import User
from callqa.calls.models import Call
from callqa.intake.models import AgentLabel
from callqa.jobs.queue import enqueue
from callqa.refusal import Refusal

CALL_DATE = Coalesce("started_at", "received_at")


class Holders:
    """Everyone whom one label has meant. It is false if there is nobody."""

    def __init__(self, label: str) -> None:
        self.periods = list(AgentLabel.objects.of(label).select_related("agent").order_by("pk"))
        dated = {period.agent for period in self.periods}
        named = [p for p in User.objects.filter(is_agent=True).known_as(label) if p not in dated]
        # Someone who has left gives way to whoever now has their id.
        self.undated = [person for person in named if person.is_active] or named

    def __bool__(self) -> bool:
        return bool(self.periods or self.undated)

    def period_at(self, moment: datetime) -> AgentLabel | None:
        return next((period for period in self.periods if period.covers(moment)), None)

    def agent_at(self, moment: datetime, current: User | None = None) -> User | None:
        """The agent, or None if nobody or several could be meant.

        A call's `current` agent does not lose it to a namesake who has joined since.
        """
        if period := self.period_at(moment):
            return period.agent
        if current in self.undated:
            return current
        return self.undated[0] if len(self.undated) == 1 else None


def agent_known_as(label: str, at: datetime | None = None) -> User | None:
    return Holders(label.strip()).agent_at(at or timezone.now()) if label.strip() else None


def agent_among(
    labels: Iterable[str], at: datetime, current: User | None = None
) -> tuple[User | None, str]:
    """The first label that means an agent, or else the first that someone could still assign."""
    unknown = ""
    for label in labels:
        holders = Holders(label)
        if agent := holders.agent_at(at, current):
            return agent, label
        if not (unknown or holders.period_at(at)):
            unknown = label
    return None, unknown


def unknown_labels() -> QuerySet[Call, dict[str, object]]:
    waiting = Call.objects.filter(agent=None, is_bot=False).values("agent_label")
    counted = waiting.annotate(calls=Count("pk"))
    return counted.order_by("-calls", "agent_label")  # type: ignore[return-value]


def agents_without_team() -> QuerySet[Call, dict[str, object]]:
    waiting = Call.objects.filter(team=None, agent__isnull=False).values("agent", "agent__name")
    return waiting.annotate(calls=Count("pk")).order_by("-calls")  # type: ignore[return-value]


@transaction.atomic
def assign_label(label: str, agent: User | None, by: User) -> None:
    """Remember whom a label means or, with None, that it is a queue's or a menu's.

    The choice holds around the latest waiting call, up to any period in which the label is
    someone else's. The waiting calls follow in the background.
    """
    holders, waiting = Holders(label), Call.objects.filter(agent=None, agent_label=label)
    dates = waiting.values_list(CALL_DATE, flat=True)
    open_dates = (at for at in dates if not (holders.period_at(at) or holders.agent_at(at)))
    if not label or not (latest := max(open_dates, default=None)):
        raise Refusal("No call is waiting under this label any more.")
    bounds = AgentLabel.objects.of(label).aggregate(
        begins=Max("until", filter=Q(until__lte=latest)),
        ends=Min("since", filter=Q(since__gt=latest)),
    )
    period = AgentLabel.objects.create(
        label=label, agent=agent, since=bounds["begins"], until=bounds["ends"], chosen_by=by
    )
    audit.record(by, audit.Action.ACCESS, f"Assigned {period}")
    _rematch(label, period.since)


@transaction.atomic
def undo_label(period: AgentLabel, by: User) -> None:
    audit.record(by, audit.Action.ACCESS, f"Undid {period}")
    period.delete()
    _rematch(period.label, period.since, [period.agent_id])


def labels_of(person: User) -> set[str]:
    """The labels by which new calls find this person."""
    if not (person.pk and person.is_agent and person.is_active):
        return set()
    return {person.phone_id, person.username or "", person.name} - {""}


def follow_person(person: User, before: set[str], id_since: datetime | None = None) -> None:
    """Hand labels over after a person was saved. `before` is what `labels_of` gave until then.

    Their phone-system id is theirs from `id_since`, or else from when it ceased to be another's.
    """
    now, after = timezone.now(), labels_of(person)
    for label in before - after:
        has_calls = person.calls.filter(agent_label__iexact=label).exists()
        # An id that is replaced before it has any call was a slip of the hand.
        is_real = has_calls or (not after and label == person.phone_id)
        if is_real and not person.agent_labels.of(label).exists():
            person.agent_labels.create(label=label, until=now)
        elif after and not is_real:
            person.agent_labels.of(label).filter(until=None, chosen_by=None).delete()
        _end(person.agent_labels.of(label), now)
    if before and not after:
        _end(person.agent_labels.all(), now)
    others = User.objects.filter(is_agent=True, is_active=True).exclude(pk=person.pk)
    for label in after:
        since = id_since if label == person.phone_id else None
        if since or not (label in before or others.known_as(label).exists()):
            _take(label, person, since)
    enqueue("intake.match_agents")


def _take(label: str, person: User, since: datetime | None) -> None:
    periods = AgentLabel.objects.of(label)
    former, start = list(periods.values_list("agent", flat=True)), None
    if since or former:
        ends = list(periods.exclude(agent=person).values_list("until", flat=True))
        start = since or max((end or timezone.now() for end in ends), default=None)
        periods.filter(agent=person, until=None).delete()
        if start:
            _end(periods, start)
        else:
            periods.delete()
        person.agent_labels.create(label=label, since=start)
    # A date that someone gave can also take earlier calls away from this person.
    _rematch(label, None if since else start, [*former, person.pk])


def _end(periods: QuerySet[AgentLabel], at: datetime) -> None:
    periods.filter(since__gte=at).delete()
    periods.filter(Q(until=None) | Q(until__gt=at)).update(until=at)


def _rematch(label: str, since: datetime | None, former: Iterable[int | None] = ()) -> None:
    agents = sorted({pk for pk in former if pk})
    at = since.isoformat() if since else ""
    enqueue("intake.match_agents", label=label, since=at, former=agents, priority=1)
