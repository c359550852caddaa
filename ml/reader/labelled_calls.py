"""The labelled calls that the heads are fitted on. `fixtures/README.md` has the format."""

import random
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import yaml

from ml.dialogue import Dialogue, Speaker, Utterance
from ml.reader.prompt import CLOSING_QUESTIONS, turns_of
from ml.reader.states import Passage
from ml.redaction.redact import redact

# How often each question of the bank is asked with each of its two answers.
CALLS_A_SIDE = 5

_SPEAKERS = {"A": Speaker.AGENT, "C": Speaker.CUSTOMER, "O": Speaker.OTHER}
_TURN = re.compile(r"([ACO]): (.*?) *(?:\{(.*)\})?")


@dataclass(frozen=True)
class LabelledCall:
    # The file that it is in. Each was written apart from the others.
    source: str
    # Redacted, as a stored call is.
    dialogue: Dialogue
    # For each utterance, the heads that should find it. One that ends in "?" is arguable.
    labels: Sequence[frozenset[str]]
    # Such as "verdict" and "no". Only a whole call has a verdict, and an excerpt has none.
    headers: Mapping[str, str]

    @property
    def is_whole(self) -> bool:
        return "verdict" in self.headers

    def answer(self, criterion: str) -> str | None:
        """A whole call's answer to a criterion of the starter rubric, unless it is unclear."""
        listed = [
            h for h in ("no", "na", "unclear") if criterion in self.headers.get(h, "").split()
        ]
        return None if "unclear" in listed else next(iter(listed), "yes")

    def shows(self, head: str) -> bool | None:
        every = frozenset().union(*self.labels)
        return head in every or (None if f"{head}?" in every else False)


@dataclass(frozen=True)
class Lesson:
    """What the model reads of a labelled call, with the right answers to its drawn questions."""

    call: LabelledCall
    passage: Passage
    # For each drawn question, the head that it is about and its answer. They come last.
    answers: Sequence[tuple[str, bool]]


def read_calls(folder: Path) -> list[LabelledCall]:
    return [call for path in sorted(folder.glob("calls/*.txt")) for call in _calls_in(path)]


def _calls_in(path: Path) -> Iterator[LabelledCall]:
    for record in path.read_text(encoding="utf-8").strip().split("\n\n"):
        utterances, labels, headers = [], [], {}
        for line in record.splitlines():
            if turn := _TURN.fullmatch(line):
                utterances.append(Utterance(_SPEAKERS[turn[1]], turn[2]))
                labels.append(frozenset((turn[3] or "").split()))
            else:
                name, _, value = line.partition(": ")
                headers[name] = value
        dialogue = Dialogue(tuple(utterances), language=headers["language"])
        yield LabelledCall(path.stem, redact(dialogue).dialogue, labels, headers)


def lessons_in(folder: Path) -> list[Lesson]:
    """Every labelled call, with questions drawn so that each is as often true as false."""
    calls, chance = read_calls(folder), random.Random(0)
    bank = yaml.safe_load((folder / "questions.yaml").read_bytes())
    drawn: list[list[tuple[str, str, bool]]] = [[] for _ in calls]
    for head, wordings in bank.items():
        sides = [
            [n for n, c in enumerate(calls) if c.shows(head) is side] for side in (True, False)
        ]
        for wording in wordings:
            # A wording that starts with "not" is true of the calls that lack the head.
            question, is_opposite = wording.removeprefix("not "), wording.startswith("not ")
            count = min(CALLS_A_SIDE, *map(len, sides))
            for is_shown, side in zip((True, False), sides, strict=True):
                for n in chance.sample(side, count):
                    drawn[n].append((question, head, is_shown != is_opposite))
    return [
        Lesson(
            call,
            Passage(
                turns_of(call.dialogue),
                [*(CLOSING_QUESTIONS.values() if call.is_whole else ()), *(q[0] for q in own)],
            ),
            [q[1:] for q in own],
        )
        for call, own in zip(calls, drawn, strict=True)
    ]
