"""A month of composed calls, and a dozen recordings for the real pipeline."""

from datetime import timedelta

import yaml
from django.conf import settings
from django.utils import timezone

from callqa.calls.dialogues import store_dialogue
from callqa.calls.models import Call
from callqa.demo.cast import TEAMS, Cast
from callqa.demo.dialogues import compose, load_script_book
from callqa.intake.details import Details
from callqa.intake.files import take_in
from callqa.intake.models import Import
from callqa.scoring.assessment import assess_calls
from ml.redaction.redact import redact

CONTENT = settings.FIXTURES / "demo"
CALLS = 360
DAYS = 29


def seed(cast: Cast, count: int = CALLS) -> None:
    book = load_script_book(CONTENT / "dialogues")
    today = timezone.localtime().replace(hour=8, minute=0)
    for number in range(count):
        agent = cast.agents[number % len(cast.agents)]
        assert agent.team
        line, site, skills = TEAMS[agent.team.name]
        composed = compose(book, cast.rng, agent.name.split()[0], line, skills[agent.name])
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
        cast.truth[call.pk] = composed
    assess_calls(list(cast.truth))


def seed_recordings(cast: Cast) -> None:
    """Import the demo's recordings. The workers transcribe them while the visitor looks around."""
    batch = Import.objects.create(title="Synthetic recordings", started_by=cast.supervisor)
    for number, entry in enumerate(yaml.safe_load((CONTENT / "manifest.yaml").read_bytes())):
        path, agent = CONTENT / "recordings" / entry["file"], cast.agent(entry["agent"])
        assert agent.team
        details = Details(
            agent=agent,
            site=TEAMS[agent.team.name][1],
            external_id=f"synthetic-{path.stem}",
            started_at=timezone.now() - timedelta(minutes=17 * (number + 1)),
        )
        take_in(batch, path, details)
