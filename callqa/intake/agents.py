"""Which person a phone system's label means, and the calls that wait because nobody knows."""

from collections.abc import Iterator

from django.db import transaction
from django.db.models import Count, QuerySet

from callqa.accounts.models import User
from callqa.calls.models import Call
from callqa.intake.models import AgentAlias
from callqa.jobs.queue import enqueue
from callqa.refusal import Refusal
from callqa.reviews.announcing import tell_new_team
from callqa.reviews.corrections import change_agent
from callqa.reviews.queue_entries import refresh_entry
from callqa.rubrics.scopes import follow_scope


def agent_known_as(label: str) -> User | None:
    """The agent whom a label means, or None if nobody or several could be meant.

    Someone who has left gives way to whoever now has their id.
    """
    if not (label := label.strip()):
        return None
    if alias := AgentAlias.objects.select_related("agent").filter(label=label.lower()).first():
        return alias.agent
    people = list(User.objects.filter(is_agent=True).known_as(label))
    people = [person for person in people if person.is_active] or people
    return people[0] if len(people) == 1 else None


def unknown_labels() -> QuerySet[Call, dict[str, object]]:
    waiting = Call.objects.filter(agent=None).values("agent_label")
    counted = waiting.annotate(calls=Count("pk"))
    return counted.order_by("-calls", "agent_label")  # type: ignore[return-value]


@transaction.atomic
def assign_label(label: str, agent: User, by: User) -> None:
    """Remember whom the label means. Its waiting calls follow in the background."""
    if not label or not Call.objects.filter(agent=None, agent_label=label).exists():
        raise Refusal("No call is waiting under this label any more.")
    if not agent.phone_id and not User.objects.known_as(label).exclude(pk=agent.pk).exists():
        agent.phone_id = label
        agent.save(update_fields=["phone_id"])
    if agent_known_as(label) != agent:
        AgentAlias.objects.update_or_create(label=label.lower(), defaults={"agent": agent})
    enqueue("intake.match_agents", label=label, by=by.pk, priority=1)


def match_waiting_calls(label: str = "", by: User | None = None) -> Iterator[Call]:
    """Give calls to the agents who have become known since they came in."""
    waiting = Call.objects.filter(agent=None).exclude(agent_label="")
    labels = [label] if label else list(waiting.values_list("agent_label", flat=True).distinct())
    for seen in labels:
        if agent := agent_known_as(seen):
            # Nobody reviews their own call, so one that this person has reviewed stays in the list.
            theirs = waiting.filter(agent_label=seen).exclude(reviews__reviewer=agent)
            for pk in list(theirs.values_list("pk", flat=True)):
                with transaction.atomic():
                    if call := waiting.select_for_update().filter(pk=pk).first():
                        _give(call, agent, by)
                if call:
                    yield call


def _give(call: Call, agent: User, by: User | None) -> None:
    if by:
        change_agent(call, agent, by, f'known to the phone system as "{call.agent_label}"')
    else:
        earlier = call.team
        call.agent, call.team_id = agent, agent.team_id
        call.save(update_fields=["agent", "team"])
        follow_scope(call)
        refresh_entry(call)
        tell_new_team(call, earlier)
