"""The language model's states for whole calls, read in windows so that memory is bounded."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from ml.reader.prompt import Turn, question_prompt

if TYPE_CHECKING:
    from ml.reader.model import LanguageModel

# In tokens. A window holds about seven minutes of talk, and begins with the end of the last one.
WINDOW, OVERLAP = 1600, 200


@dataclass(frozen=True)
class Passage:
    """Turns, and the questions that are asked after the last of them."""

    turns: Sequence[Turn]
    questions: Sequence[str] = ()


@dataclass(frozen=True)
class States:
    # A row for each turn: the mean state of its words, then the state at its probe.
    turns: NDArray[np.float16]
    # A row for each question: the state where its answer would come.
    questions: NDArray[np.float16]


@dataclass
class _Tree:
    """Passages that begin alike share their nodes."""

    model: "LanguageModel"
    nodes: dict[tuple[int | None, str], int] = field(default_factory=dict)

    def add(self, parent: int | None, text: str) -> int:
        return self.nodes.setdefault((parent, text), len(self.nodes))

    def states(self) -> tuple[NDArray[np.float16], NDArray[np.float16]]:
        from ml.reader.model import Node

        return self.model.states([Node(p, self.model.tokens(text)) for p, text in self.nodes])


def states_of(model: "LanguageModel", passages: Sequence[Passage]) -> list[States]:
    """Read short passages together, in one pass."""
    tree, rows = _Tree(model), []
    for passage in passages:
        last, lines, probes = None, [], []
        for turn in passage.turns:
            lines.append(last := tree.add(last, turn.line))
            probes.append(tree.add(last, turn.probe))
        asked = [tree.add(last, question_prompt(question)) for question in passage.questions]
        rows.append((lines, probes, asked))
    means, lasts = tree.states()
    return [
        States(np.hstack([means[lines], lasts[probes]]), lasts[asked])
        for lines, probes, asked in rows
    ]


def states_of_call(model: "LanguageModel", call: Passage) -> States:
    """Read a call of any length. Its questions see only the last window."""
    parts = []
    for context, start, end in windows(model, call.turns):
        questions = call.questions if end == len(call.turns) else ()
        (last,) = states_of(model, [Passage(call.turns[context:end], questions)])
        parts.append(last.turns[start - context :])
    return States(np.vstack(parts), last.questions)


def windows(model: "LanguageModel", turns: Sequence[Turn]) -> Iterator[tuple[int, int, int]]:
    """For each window, where its context starts, where its new turns start, and where they end."""
    edges = np.cumsum([0, *(len(model.tokens(turn.line)) for turn in turns)])
    # Of equal size, so that the last one is never a scrap.
    count = 1 if edges[-1] <= WINDOW else -(-edges[-1] // (WINDOW - OVERLAP))
    cuts = np.unique(np.searchsorted(edges, np.linspace(0, edges[-1], count + 1))).tolist()
    for start, end in pairwise(cuts):
        yield int(np.searchsorted(edges, edges[start] - OVERLAP)), start, end
