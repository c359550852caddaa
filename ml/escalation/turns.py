"""A dialogue as a bot or a voice menu logs it: Schmitt, Hank and Liscombe, section 5."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, fields
from enum import StrEnum
from itertools import groupby
from typing import Any

from ml.dialogue import Dialogue, Speaker
from ml.transcripts import turns as transcript

MOST_TURNS = 500
LONGEST_TEXT = 2000
LONGEST_LABEL = 200
LONGEST_SECONDS = 3600
STATUSES = ("complete", "no_match", "no_input")
INPUT_MODES = ("speech", "keypad", "text")


class Outcome(StrEnum):
    AUTOMATED = "automated"
    PARTLY_AUTOMATED = "partly_automated"
    NOT_AUTOMATED = "not_automated"


class Scheme(StrEnum):
    """Which outcomes call for escalation: L1 only not automated, L2 also partly automated.

    This follows the paper's text. The captions of its tables 4 and 5 invert L2.
    """

    L1 = "L1"
    L2 = "L2"

    def escalates(self, outcome: Outcome) -> bool:
        if outcome is Outcome.PARTLY_AUTOMATED:
            return self is Scheme.L2
        return outcome is Outcome.NOT_AUTOMATED


@dataclass(frozen=True, slots=True)
class Turn:
    """What the system or agent said, and the caller's reply. Whatever is not logged is empty."""

    prompt: str = ""
    text: str = ""
    # The recogniser's, from 0 to 1.
    confidence: float | None = None
    status: str = ""
    barge_in: bool | None = None
    input_mode: str = ""
    # How often this question had been asked before.
    reprompts: int | None = None
    interpretation: str = ""
    grammar: str = ""
    activity: str = ""
    # Seconds, for prompt and reply together.
    duration: float | None = None

    def as_dict(self) -> dict[str, Any]:
        values = ((field.name, getattr(self, field.name)) for field in fields(self))
        return {name: value for name, value in values if value not in (None, "")}


@dataclass(frozen=True, slots=True)
class Log:
    id: str
    turns: Sequence[Turn]
    outcome: Outcome


def turns_of(dialogue: Dialogue) -> list[Turn]:
    """Split a dialogue into turns, each of which ends where the customer stops speaking."""
    said = [u for u in dialogue.utterances if not u.doubtful]
    turns, prompt, since = [], "", 0.0
    for is_customer, run in groupby(said, key=lambda u: u.speaker is Speaker.CUSTOMER):
        utterances = list(run)
        text, end = " ".join(u.text for u in utterances), utterances[-1].end
        if is_customer:
            turns.append(Turn(prompt, text, duration=None if end is None else max(end - since, 0)))
            since = max(since, end or 0)
        else:
            prompt = text
    return turns


def dialogue_from(turns: Iterable[Turn], language: str) -> Dialogue:
    """Make a dialogue from turns.

    It is untimed, since a turn's duration does not say when in it each party spoke.
    """
    said, seconds = [], 0.0
    for turn in turns:
        said.append(transcript.Turn("Agent", turn.prompt, role=Speaker.AGENT))
        said.append(transcript.Turn("Customer", turn.text, role=Speaker.CUSTOMER))
        seconds += turn.duration or 0
    return transcript.to_dialogue(transcript.Reading(said, seconds or None), language, None)
