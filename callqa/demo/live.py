"""A made-up bot: its past calls to learn from, and callers who keep the live board busy."""

import random
from datetime import timedelta

from django.urls import resolve, reverse
from rest_framework.test import APIRequestFactory, force_authenticate

from callqa.accounts.models import Team, User
from callqa.demo.cast import Cast
from callqa.jobs.queue import enqueue
from callqa.learning.gate import Progress
from callqa.live.dialogues import close, take_turn
from callqa.live.logs import new_import, store_logs
from callqa.live.models import ABANDONED_AFTER, BusinessModel, LiveDialogue
from callqa.trained.models import ModelKind
from ml.escalation.simulation import simulated_logs

# With fewer, the saving is lost in its interval and nothing is ever escalated.
PAST_CALLS = 4000
CALLERS = 8
FINISHED_CALLS = 2
TEAM = "Technical support"


def seed(cast: Cast) -> None:
    BusinessModel.objects.create(pk=1, per_minute=0.15, automated=1)
    _finish_calls(cast.admin)
    enqueue("demo.teach_bot", priority=2, sender=cast.admin.pk)


def _finish_calls(sender: User) -> None:
    """Calls that the bot took from start to end. The queue has them under Not scorable."""
    team = Team.objects.get(name=TEAM)
    for number, log in enumerate(simulated_logs(FINISHED_CALLS), 1):
        for turn_number, turn in enumerate(log.turns, 1):
            take_turn(sender, f"bot-{number}", turn_number, turn, team=team)
        close(LiveDialogue.objects.get(external_id=f"bot-{number}"))


def teach_bot(sender: int, progress: Progress, count: int = PAST_CALLS) -> None:
    from callqa.live.training import train

    store_logs(new_import("synthetic-bot.jsonl"), list(simulated_logs(count)), progress)
    train(ModelKind.BOT_WARNING, progress)
    replay(sender, 1)


def replay(sender: int, wave: int) -> None:
    """Send part of some dialogues through the API, and more just before those are given up."""
    user, team = User.objects.get(pk=sender), Team.objects.filter(name=TEAM).first()
    rng = random.Random(wave)
    for log in simulated_logs(CALLERS, seed=wave):
        path = reverse("api:dialogue-turns", args=[log.id])
        view = resolve(path)
        for number, turn in enumerate(log.turns[: rng.randint(3, 9)], 1):
            body = {"turn": number, **turn.as_dict()} | ({"team": team.name} if team else {})
            request = APIRequestFactory().post(path, body, format="json")
            force_authenticate(request, user)
            view.func(request, **view.kwargs)
    soon = ABANDONED_AFTER - timedelta(seconds=30)
    enqueue("demo.replay_bot", delay=soon, sender=sender, wave=wave + 1)
