"""A month of composed calls, and today's recordings and transcripts for the real models."""

import random
from datetime import timedelta
from pathlib import Path

import yaml
from django.conf import settings
from django.utils import timezone

from callqa.accounts.models import User
from callqa.calls.dialogues import store_dialogue
from callqa.calls.models import Call
from callqa.demo.cast import TEAMS, Cast
from callqa.demo.dialogues import compose, load_script_book
from callqa.demo.readings import store_simulated_reading
from callqa.demo.reasons import OUTAGE_DAYS, during_outage
from callqa.intake.details import Details
from callqa.intake.files import take_in
from callqa.intake.models import Import
from callqa.judge.backlog import DEALT
from callqa.judge.models import Waiting
from callqa.scoring.assessment import assess_calls
from ml.redaction.redact import redact

CONTENT = settings.FIXTURES / "demo"
CALLS = 360
DAYS = 29


def seed(cast: Cast, count: int = CALLS) -> None:
    book = load_script_book(CONTENT / "dialogues")
    today = timezone.localtime().replace(hour=8, minute=0)
    # Recent, so that its alert still waits for the visitor.
    crisis = count * 29 // 30
    for number in range(count):
        agent = cast.agents[number % len(cast.agents)]
        assert agent.team
        line, site, skills = TEAMS[agent.team.name]
        name, skill = agent.name.split()[0], skills[agent.name]
        scripts = during_outage(book) if number >= count * (1 - OUTAGE_DAYS / DAYS) else book
        composed = compose(scripts, cast.rng, name, line, skill, in_crisis=number == crisis)
        day = today - timedelta(days=DAYS - number * DAYS // count)
        call = Call.objects.create(
            fingerprint=f"demo-{number}",
            file_name=f"synthetic-{1000 + number}.txt",
            external_id=f"synthetic-{1000 + number}",
            agent=agent,
            team=agent.team,
            site=site,
            direction=Call.Direction.INBOUND,
            started_at=day + timedelta(minutes=cast.rng.randrange(600)),
            fields={"topic": composed.topic},
        )
        store_dialogue(call, redact(composed.dialogue).dialogue)
        store_simulated_reading(call, composed.labels, random.Random(number))
        cast.truth[call.pk] = composed
    assess_calls(list(cast.truth))


def seed_recordings(cast: Cast) -> None:
    """Import the demo's recordings. The workers transcribe them while the visitor looks around."""
    batch = Import.objects.create(title="Synthetic recordings", started_by=cast.supervisor)
    for number, entry in enumerate(yaml.safe_load((CONTENT / "manifest.yaml").read_bytes())):
        path, agent = CONTENT / "recordings" / entry["file"], cast.agent(entry["agent"])
        take_in(batch, path, _details(path, agent, minutes_ago=17 * (number + 1)))


def seed_transcripts(cast: Cast) -> None:
    """Import the demo's subtle calls, unread, and put them first in the reader's backlog."""
    batch = Import.objects.create(title="Synthetic transcripts", started_by=cast.supervisor)
    ids = []
    for number, path in enumerate(sorted(CONTENT.glob("transcripts/*.txt"))):
        agent = cast.agent(path.stem.partition("-")[0].title())
        file = take_in(batch, path, _details(path, agent, minutes_ago=13 * (number + 1)))
        assert file.call, file.reason
        ids.append(file.call.pk)
    assess_calls(ids)
    # Unread, they look harmless and would come last. An opened call still goes ahead of them.
    Waiting.objects.filter(call__in=ids).update(priority=DEALT)


def _details(path: Path, agent: User, minutes_ago: int) -> Details:
    assert agent.team
    return Details(
        agent=agent,
        site=TEAMS[agent.team.name][1],
        external_id=f"synthetic-{path.stem}",
        started_at=timezone.now() - timedelta(minutes=minutes_ago),
    )
