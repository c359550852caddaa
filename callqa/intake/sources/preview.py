"""What a source's settings would read from its real file names."""

from dataclasses import dataclass
from itertools import islice

from django.utils import timezone

from callqa.calls.models import Call, Source
from callqa.intake.agents import agent_among
from callqa.intake.arrival import Arrival
from callqa.intake.details import Details
from callqa.intake.facts.merging import merge
from callqa.intake.formats import is_recording, is_table, is_transcript
from callqa.intake.models import Import
from callqa.intake.sources.locations import open_location

NAMES_SHOWN = 8
NAMES_LOOKED_AT = 1000


@dataclass(frozen=True)
class Sample:
    # Never saved. Its names are masked as they would be in a real one.
    call: Call
    is_matched: bool
    has_phone: bool
    party: str


def preview(source: Source) -> list[Sample]:
    entries = islice(open_location(source.location).entries(), NAMES_LOOKED_AT)
    names = [e.name for e in entries if is_recording(e.name) or is_transcript(e.name)]
    names = sorted(name for name in names if not is_table(name))
    batch = Import(source=source)
    spread = names[:: max(len(names) // NAMES_SHOWN, 1)][:NAMES_SHOWN]
    return [_sample(Arrival.of(batch, name, Details(agent_channel=None))) for name in spread]


def _sample(arrival: Arrival) -> Sample:
    facts = merge(arrival.statements())
    agent, label = agent_among(facts.labels, facts.started_at or timezone.now())
    call = Call(
        file_name=arrival.masked_name,
        external_id=facts.external_id,
        agent=agent,
        agent_label=label,
        started_at=facts.started_at,
        direction=facts.direction,
        agent_channel=arrival.agent_channel or "",
    )
    party = arrival.half.channel if arrival.half else ""
    return Sample(call, arrival.facts.matched, bool(arrival.facts.phone), party)
