"""The language model's states for whole calls, read in windows so that memory is bounded."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from ml.reader.prompt import CLOSING_QUESTIONS, Turn, question_prompt

if TYPE_CHECKING:
    from ml.reader.model import LanguageModel

# In tokens. A window holds about seven minutes of talk, and begins with the end of the last one.
WINDOW, OVERLAP = 1600, 200


@dataclass(frozen=True)
class Passage:
    """Turns, and the questions that are asked after the last of them."""

    turns: Sequence[Turn]
    questions: Sequence[str] = ()
    # Whether the heads want the states of its turns, and of the closing questions too.
    with_probes: bool = True
    has_closing: bool = True


@dataclass(frozen=True)
class States:
    # A row for each turn: the mean state of its words, then the state at its probe.
    turns: NDArray[np.float16]
    # The states where the answers to the closing questions would come, in one row.
    closing: NDArray[np.float16]
    # For each question, the state where its answer would come, and the log-odds of yes.
    questions: NDArray[np.float16]
    log_odds: NDArray[np.float16]


def states_of(model: "LanguageModel", passages: Sequence[Passage]) -> list[States]:
    """Read short passages together, in one pass. Those that begin alike share their nodes."""
    from ml.reader.model import Node

    nodes: dict[tuple[int | None, str], int] = {}

    def add(parent: int | None, text: str) -> int:
        return nodes.setdefault((parent, text), len(nodes))

    rows = []
    for passage in passages:
        last, lines, probes = None, [], []
        for turn in passage.turns:
            last = add(last, turn.line)
            if passage.with_probes:
                lines.append(last)
                probes.append(add(last, turn.probe))
        is_closed = passage.with_probes and passage.has_closing
        closing = [add(last, question_prompt(q)) for q in CLOSING_QUESTIONS if is_closed]
        asked = [add(last, question_prompt(question)) for question in passage.questions]
        rows.append((lines, probes, closing, asked))
    means, lasts, odds = model.run(
        [Node(parent, model.tokens(text)) for parent, text in nodes],
        whole=any(passage.questions for passage in passages),
    )
    return [
        States(
            np.hstack([means[lines], lasts[probes]]),
            lasts[closing].reshape(1, -1),
            lasts[asked],
            odds[asked],
        )
        for lines, probes, closing, asked in rows
    ]


def states_of_call(model: "LanguageModel", call: Passage) -> States:
    """Read a call of any length. Its questions see only the last window."""
    parts = []
    for context, start, end in windows(model, call.turns):
        window = replace(call, turns=call.turns[context:end])
        if end < len(call.turns):
            window = replace(window, questions=(), has_closing=False)
        (last,) = states_of(model, [window])
        parts.append(last.turns[start - context :])
    return replace(last, turns=np.vstack(parts))


def windows(model: "LanguageModel", turns: Sequence[Turn]) -> Iterator[tuple[int, int, int]]:
    """For each window, where its context starts, where its new turns start, and where they end."""
    edges = np.cumsum([0, *(len(model.tokens(turn.line)) for turn in turns)])
    # Of equal size, so that the last one is never a scrap.
    count = 1 if edges[-1] <= WINDOW else -(-edges[-1] // (WINDOW - OVERLAP))
    cuts = np.unique(np.searchsorted(edges, np.linspace(0, edges[-1], count + 1))).tolist()
    for start, end in pairwise(cuts):
        yield int(np.searchsorted(edges, edges[start] - OVERLAP)), start, end
