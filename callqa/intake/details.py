"""What the sender of a file knows about its call."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime

from callqa.accounts.models import User
from ml.dialogue import Channel


@dataclass(frozen=True)
class Details:
    """What the sender says about a call.

    Give everything unmasked. What is empty is read from the file, its name or its source.
    """

    agent: User | None = None
    # The phone system's name for the agent. If nobody goes by it, the call waits to be assigned.
    agent_label: str = ""
    # None: as the source says or, without one, told from the words.
    agent_channel: Channel | None = "left"
    site: str = ""
    # A second file under one id adds what the call lacks, audio or transcript, or is a duplicate.
    external_id: str = ""
    started_at: datetime | None = None
    # A value of `Call.Direction`.
    direction: str = ""
    # The customer's number. Only a keyed hash of it is kept.
    phone: str = ""
    # Anything else that rules may read.
    fields: Mapping[str, str] = field(default_factory=dict)
    language: str = ""
