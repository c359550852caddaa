"""Giving stored calls to the right agents and teams, after a change to people or to labels."""

from collections.abc import Collection, Iterable, Iterator
from datetime import datetime

from django.db import transaction
from django.db.models import Q
from django.db.models.lookups import GreaterThanOrEqual

from callqa.calls.keys import label_key
from callqa.calls.models import Call
from callqa.intake.agents import CALL_DATE, Holders
from callqa.intake.facts.updating import update_agent
from callqa.pacing import with_pauses


def rematch_label(label: str, since: datetime | None, former: Collection[int]) -> Iterator[Call]:
    """Match again the calls with this label. `former` are the agents whom it meant before."""
    calls = (
        Call.objects.filter(GreaterThanOrEqual(CALL_DATE, since)) if since else Call.objects.all()
    )
    stated = calls.filter(keys__digest=label_key(label))
    # A call that has no statements yet has no key for its label either.
    shown = calls.filter(Q(agent=None) | Q(agent__in=former), agent_label__iexact=label)
    return _rematch({pk for found in (stated, shown) for pk in found.values_list("pk", flat=True)})


def rematch_waiting() -> Iterator[Call]:
    """Match the calls whose agent has become known, or has joined a team, since they came in."""
    teamless = Call.objects.filter(team=None, agent__team__isnull=False)
    ids = set(teamless.values_list("pk", flat=True))
    waiting = Call.objects.filter(agent=None).exclude(agent_label="")
    for label in waiting.values_list("agent_label", flat=True).distinct():
        if holders := Holders(label):
            dates = waiting.filter(agent_label=label).values_list("pk", CALL_DATE)
            ids.update(pk for pk, when in dates if holders.agent_at(when))
    return _rematch(ids)


def _rematch(ids: Iterable[int]) -> Iterator[Call]:
    for pk in with_pauses(sorted(ids, reverse=True)):
        with transaction.atomic():
            if call := Call.objects.select_for_update().filter(pk=pk).first():
                update_agent(call)
        if call:
            yield call
