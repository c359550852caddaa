from callqa.calls.models.calls import (
    AWAITING_SPEECH,
    Call,
    CallQuerySet,
    Encoding,
    Event,
    Key,
    PastScore,
    Utterance,
    seen_by,
    supervised_by,
)
from callqa.calls.models.sources import Source

__all__ = [
    "AWAITING_SPEECH",
    "Call",
    "CallQuerySet",
    "Encoding",
    "Event",
    "Key",
    "PastScore",
    "Source",
    "Utterance",
    "seen_by",
    "supervised_by",
]
