"""What a source's settings would read from its real file names."""

from dataclasses import dataclass
from itertools import islice

from callqa.calls.models import Call, Source
from callqa.intake.arrival import Arrival
from callqa.intake.details import Details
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
    call = Call(agent_channel=arrival.agent_channel or "")
    arrival.describe(call)
    party = arrival.half.channel if arrival.half else ""
    return Sample(call, arrival.facts.matched, bool(arrival.facts.phone), party)
