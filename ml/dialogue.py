"""The one value that every model reads. Times are seconds on the recording's own clock."""

from dataclasses import dataclass
from enum import StrEnum
from typing import Literal

Channel = Literal["left", "right"]

# The texts of lines that stand for a sound. The first is doubtful, and the second nobody's.
NOT_UNDERSTOOD = "[not understood]"
MUSIC = "[music]"
# The voices of those who are neither party.
RECORDED = "recording"
SECOND_AGENT = "second agent"


class Speaker(StrEnum):
    AGENT = "agent"
    CUSTOMER = "customer"
    OTHER = "other"  # Known to be neither: a voice menu, or a colleague after a transfer.
    UNKNOWN = "unknown"


@dataclass(frozen=True, slots=True)
class Word:
    text: str
    start: float
    end: float


@dataclass(frozen=True, slots=True)
class Utterance:
    """About one sentence by one speaker.

    In a transcribed recording `start` and `end` are where the voice is heard, so silence and
    talk-over can be read from them. Where there are `words`, `text` is their texts joined by
    single spaces.
    """

    speaker: Speaker
    text: str
    start: float | None = None
    end: float | None = None
    words: tuple[Word, ...] = ()
    # The source's own label for who spoke: "left", "right", "spk_0", "Dana".
    voice: str = ""
    # The recogniser may have made this up, so it is shown but is never evidence.
    doubtful: bool = False


@dataclass(frozen=True, slots=True)
class Dialogue:
    """Utterances in the order in which they began."""

    utterances: tuple[Utterance, ...]
    duration: float | None = None
    language: str = "en"

    @property
    def agent_channel(self) -> Channel | None:
        """The channel that has most of the agent's lines, if they are on channels."""
        voices = [u.voice for u in self.utterances if u.speaker == Speaker.AGENT]
        left, right = voices.count("left"), voices.count("right")
        return None if left == right else "left" if left > right else "right"

    @property
    def is_timed(self) -> bool:
        return bool(self.utterances) and all(u.start is not None for u in self.utterances)


@dataclass(frozen=True, slots=True, order=True)
class Span:
    """The characters `start:end` of the utterance at an index of a dialogue."""

    utterance: int
    start: int
    end: int
