from django.db import transaction
from django.urls import reverse

from callqa.accounts.models import User
from callqa.coaching.models import Action
from callqa.free_text import masked
from callqa.notices.inbox import notify
from callqa.web.seen import require_unchanged, version_of


@transaction.atomic
def record(agent: User, coach: User, criterion: str, title: str, note: str) -> Action:
    action = agent.coaching.create(coach=coach, criterion=criterion, title=title, note=masked(note))
    _tell(action, "noted")
    return action


@transaction.atomic
def reword(action: Action, note: str, seen: str | None = None) -> None:
    _lock_as_seen(action, seen)
    action.note = masked(note)
    action.save(update_fields=["note"])
    _tell(action, "changed")


@transaction.atomic
def delete(action: Action, seen: str | None = None) -> None:
    _lock_as_seen(action, seen)
    _tell(action, "deleted")
    action.delete()


def _lock_as_seen(action: Action, seen: str | None) -> None:
    action.refresh_from_db(from_queryset=Action.objects.select_for_update())
    require_unchanged(seen, version_of(action.note), "The action")


def _tell(action: Action, verb: str) -> None:
    text = f'{action.coach} {verb} an action on "{action.title}"'
    notify([action.agent], text, reverse("coaching:own_scores"))
