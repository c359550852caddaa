from typing import Any

from django.db import migrations
from django.db.models import F, Q
from django.utils import timezone


def fill(apps: Any, schema_editor: Any) -> None:
    def rows(app: str, model: str) -> Any:
        return apps.get_model(app, model).objects.using(schema_editor.connection.alias)

    calls, labels = rows("calls", "Call"), rows("pipeline", "AgentLabel")
    agents = rows("accounts", "User").filter(is_agent=True)

    def meant_by(label: str) -> int | None:
        if assigned := labels.filter(label=label.lower()).first():
            return int(assigned.agent_id)
        named = Q(phone_id__iexact=label) | Q(username__iexact=label) | Q(name__iexact=label)
        people = list(agents.filter(named, is_active=True)) or list(agents.filter(named))
        return people[0].pk if len(people) == 1 else None

    # A call without a label keeps its agent: those that a person chose, or whose label has moved on.
    labelled = calls.exclude(agent=None).exclude(agent_label="")
    for label, agent in list(labelled.values_list("agent_label", "agent").distinct()):
        if meant_by(label) != agent:
            labelled.filter(agent_label=label, agent=agent).update(agent_label="")
    changes = rows("calls", "Event").filter(action__startswith="changed the agent")
    by_hand = changes.exclude(reason__startswith="known to the phone system")
    labelled.filter(pk__in=by_hand.values("call")).update(agent_label="")

    # New calls go neither to someone who has left nor past the person who now has the id.
    now = timezone.now()
    for label in labels.select_related("agent"):
        successors = agents.filter(is_active=True, phone_id__iexact=label.label)
        if not label.agent.is_active or successors.exclude(pk=label.agent_id).exists():
            labels.filter(pk=label.pk).update(until=now)
    for leaver in agents.filter(is_active=False).exclude(phone_id=""):
        is_listed = labels.filter(label__iexact=leaver.phone_id).exists()
        if meant_by(leaver.phone_id) == leaver.pk and not is_listed:
            labels.create(label=leaver.phone_id, agent=leaver, until=now)

    rows("pipeline", "CallRecord").update(phone_keys=F("phone_key"))
    # The job no longer takes this argument, and its periodic run does their work.
    rows("jobs", "Job").filter(name="intake.match_agents", arguments__has_key="by").delete()


class Migration(migrations.Migration):
    dependencies = [("pipeline", "0003_statements")]

    operations = [migrations.RunPython(fill, migrations.RunPython.noop)]
