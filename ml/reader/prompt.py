"""A call as the language model sees it: turns, each followed by a short probe, and questions.

The instructions show a reviewer's notes under lines. A probe is the first word of such a note, so
the model's state at its end holds what the model would write there. Nothing is ever generated.
"""

import textwrap
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from ml.dialogue import Dialogue, Speaker
from ml.reader.lines import lines_without_orders

INSTRUCTIONS = Path(__file__).with_name("instructions.txt").read_text(encoding="utf-8")
# A longer turn is read in parts, so that one bad sentence is not lost in a monologue.
LONGEST_TURN = 320
# Asked at the end of every call, for the heads that judge it as a whole.
CLOSING_QUESTIONS = (
    "Was the customer's problem solved?",
    "Is the customer satisfied at the end?",
    "Did the agent do anything wrong?",
)

_NAMES = {Speaker.AGENT: "Agent", Speaker.CUSTOMER: "Customer", Speaker.UNKNOWN: "Speaker"}


@dataclass(frozen=True, slots=True)
class Turn:
    speaker: Speaker
    # The indexes of its utterances in the dialogue.
    utterances: tuple[int, ...]
    text: str

    @property
    def line(self) -> str:
        return f"{_NAMES[self.speaker]}: {self.text}\n"

    @property
    def probe(self) -> str:
        return "Fault:" if self.speaker == Speaker.AGENT else "Signal:"


def turns_of(dialogue: Dialogue) -> list[Turn]:
    """Join each speaker's consecutive sentences. Menus and third parties are left out."""
    turns: list[Turn] = []
    for new in _sentences(dialogue):
        last = turns[-1] if turns else None
        if last and last.speaker == new.speaker and len(last.text + new.text) < LONGEST_TURN:
            utterances = tuple(dict.fromkeys(last.utterances + new.utterances))
            turns[-1] = Turn(last.speaker, utterances, f"{last.text} {new.text}")
        else:
            turns.append(new)
    return turns


def _sentences(dialogue: Dialogue) -> Iterator[Turn]:
    for line in lines_without_orders(dialogue):
        if line.speaker != Speaker.OTHER:
            for part in textwrap.wrap(line.text, LONGEST_TURN):
                yield Turn(line.speaker, (line.index,), part)


def question_prompt(question: str) -> str:
    """The text that asks a question of yes or no, or whether a statement is true."""
    text = " ".join(question.split())
    return f"Question: {text if '?' in text else f'Is this true? {text}'}\nAnswer:"
