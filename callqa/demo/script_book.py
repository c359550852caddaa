"""The lines from which the demo's calls are composed. fixtures/README.md has the format."""

import random
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import yaml

from ml.dialogue import Speaker

LINES_OF_BUSINESS = ("billing", "technical", "deliveries")
GOOD, BAD = "good", "bad"
QUALITY_MARKS = {"+": GOOD, "-": BAD}
RARE_MARK, RARE_WEIGHT = "~", 0.25

# The tags and heads that a sentence shows, each with its quality if it has one.
Label = Mapping[str, str | None]


@dataclass(frozen=True, slots=True)
class Sentence:
    speaker: Speaker
    label: Label
    wordings: tuple[str, ...]

    def draw_wording(self, rng: random.Random) -> str:
        weights = [RARE_WEIGHT if text.startswith(RARE_MARK) else 1 for text in self.wordings]
        return rng.choices(self.wordings, weights)[0].removeprefix(RARE_MARK)


Passage = tuple[Sentence, ...]


@dataclass(frozen=True, slots=True)
class Scenario:
    """One reason for calling, and each way in which an agent might deal with it."""

    topic: str
    needs_identity: bool
    request: Passage
    questions: Passage
    fix: Passage
    wrong_answer: Passage
    vague_answer: Passage
    refusal: Passage
    next_steps: Passage = ()


@dataclass(frozen=True, slots=True)
class ScriptBook:
    scenarios: Mapping[str, tuple[Scenario, ...]]
    moves: Mapping[str, tuple[Passage, ...]]
    # What can fill each {placeholder}. A # in one stands for any digit.
    details: Mapping[str, list[str]]


def load_script_book(folder: Path) -> ScriptBook:
    """Read the demo's scenarios, moves and details from `folder`, fixtures/demo/dialogues."""
    files = {path.stem: yaml.safe_load(path.read_bytes()) for path in folder.glob("*.yaml")}
    return ScriptBook(
        scenarios={line: tuple(map(_scenario, files[line])) for line in LINES_OF_BUSINESS},
        moves={name: tuple(map(_passage, ways)) for name, ways in files["moves"].items()},
        details=files["details"],
    )


def _scenario(fields: dict[str, str]) -> Scenario:
    topic, needs_identity = fields.pop("topic"), bool(fields.pop("needs_identity", True))
    return Scenario(topic, needs_identity, **{key: _passage(text) for key, text in fields.items()})


def _passage(text: str) -> Passage:
    """Read lines such as `agent solution+ account_action: One wording. | Another.`"""
    sentences = []
    for line in text.splitlines():
        heading, wordings = line.split(": ", 1)
        speaker, *tags = heading.split()
        label = {tag.rstrip("+-"): QUALITY_MARKS.get(tag[-1]) for tag in tags}
        sentences.append(Sentence(Speaker(speaker), label, tuple(wordings.split(" | "))))
    return tuple(sentences)
