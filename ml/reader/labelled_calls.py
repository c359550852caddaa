"""The labelled calls that the heads are fitted on. `fixtures/README.md` has the format."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from ml.dialogue import Dialogue, Speaker, Utterance
from ml.reader.prompt import Turn
from ml.redaction.redact import redact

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

    @property
    def is_bad(self) -> bool:
        return self.headers.get("verdict") == "bad"

    def answer(self, criterion: str) -> str | None:
        """A whole call's answer to a criterion of the starter rubric, unless it is unclear."""
        listed = [
            h for h in ("no", "na", "unclear") if criterion in self.headers.get(h, "").split()
        ]
        return None if "unclear" in listed else next(iter(listed), "yes")

    def turn_labels(self, turns: Sequence[Turn]) -> list[frozenset[str]]:
        return [frozenset().union(*(self.labels[at] for at in turn.utterances)) for turn in turns]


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
