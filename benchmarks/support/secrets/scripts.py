"""The dialogues in `benchmarks/dictations`, each with the secrets that are given in it."""

from pathlib import Path
from typing import Literal

from pydantic import BaseModel

from ml.dialogue import Dialogue, Speaker, Utterance
from ml.redaction.kinds import Kind


class Turn(BaseModel):
    speaker: Speaker
    text: str = ""
    keys: str = ""


class Secret(BaseModel):
    kind: str
    form: str
    value: str


class Script(BaseModel):
    id: str
    turns: list[Turn]
    secrets: list[Secret]
    harmless: list[str]

    def typed(self) -> Dialogue:
        """What a recogniser that never erred would write."""
        lines = (Utterance(turn.speaker, turn.text or Kind.KEYPAD.mask) for turn in self.turns)
        return Dialogue(tuple(lines))


def scripts(part: Literal["dev", "test"]) -> list[Script]:
    path = Path(__file__).parents[2] / "dictations" / f"{part}.jsonl"
    return [Script.model_validate_json(line) for line in path.read_text("utf-8").splitlines()]
