"""What the transcriber is told about a call."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from ml.dialogue import Channel


@dataclass(frozen=True, slots=True)
class Recording:
    # One file, or one for each party: left, then right.
    paths: tuple[Path, ...]
    # None: tell the agent from the words. They also overrule a channel that is plainly wrong.
    agent_channel: Channel | None = "left"
    # Empty: detect it on the speech. Speech that is plainly in another overrules it.
    language: str = "en"
    # Company and product names, to steer spelling.
    vocabulary: tuple[str, ...] = ()
    # Whether a text would count against an agent, and so must be heard a second time.
    accuses: Callable[[str], bool] | None = None
    # What the centre's menus and queues have said in other calls, as `plain` writes it.
    prompts: frozenset[str] = frozenset()
