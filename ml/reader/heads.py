"""The fitted heads: linear maps from a model's states to log-odds, and to their main components."""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Self

import numpy as np
from numpy.typing import NDArray
from safetensors import safe_open
from safetensors.numpy import load_file, save_file

from ml.dialogue import Speaker
from ml.patterns.heads import FAULTS, HEADS, UNSOLVED
from ml.reader.prompt import Turn
from ml.reader.reading import BAD_CALL, NEVER, Reading
from ml.reader.states import States

COMPONENTS = 64
# The heads of each speaker's turns, in the order of their columns.
TURN_HEADS = {
    speaker: [key for key, head in HEADS.items() if head.speaker == speaker]
    for speaker in (Speaker.AGENT, Speaker.CUSTOMER)
}
CALL_HEADS = (UNSOLVED, BAD_CALL)
# How many of the customer's last turns tell how the call ended.
LAST_TURNS = 3
# In log-odds: how far `not_listening` stays under the objection in the customer's reply, and its
# most where no reply follows, which leaves a doubt.
UNDER_OBJECTION, MOST_UNANSWERED = 2.0, -1.0

Array = NDArray[np.float32]


@dataclass(frozen=True)
class Heads:
    # Each has a row for each input and then its constants. "agent" and "customer" map a turn's
    # states to log-odds and components; "closing" and "call" give the log-odds of `CALL_HEADS`.
    maps: Mapping[str, Array]
    # The languages of the calls that they were fitted on.
    languages: Sequence[str]

    @cached_property
    def basis(self) -> str:
        return hashlib.sha256(self.maps["agent"].astype(np.float16).tobytes()).hexdigest()[:16]

    def doubt_about(self, language: str) -> str:
        is_known = language[:2].lower() in ("", *self.languages)
        return "" if is_known else "the reader does not know this call's language"

    def reading(self, turns: Sequence[Turn], states: States) -> Reading:
        """A call's reading, from the model's states."""
        odds = {head: np.full(len(turns), NEVER, np.float32) for head in (*HEADS, BAD_CALL)}
        components = np.zeros((len(turns), COMPONENTS), np.float16)
        is_agent = np.array([turn.speaker == Speaker.AGENT for turn in turns])
        for (speaker, heads), rows in zip(TURN_HEADS.items(), (is_agent, ~is_agent), strict=True):
            outputs = mapped(self.maps[speaker], states.turns[rows])
            components[rows] = outputs[:, len(heads) :]
            for column, head in enumerate(heads):
                odds[head][rows] = np.maximum(outputs[:, column], NEVER + 1)
        odds["not_listening"] = corroborated(odds)
        closing = mapped(self.maps["closing"], states.closing)[0]
        unsolved, bad = mapped(self.maps["call"], call_inputs(odds, closing)[None])[0]
        last = _last_turns(odds)
        odds[UNSOLVED][max(last, key=odds["unresolved"].__getitem__)] = max(unsolved, NEVER + 1)
        odds[BAD_CALL][-1] = bad
        edges = np.array([(turn.utterances[0], turn.utterances[-1]) for turn in turns], np.int32)
        return Reading(edges, odds, components, self.basis)

    def save(self, path: Path) -> None:
        maps = {name: np.ascontiguousarray(each, np.float16) for name, each in self.maps.items()}
        save_file(maps, path, {"languages": " ".join(self.languages)})

    @classmethod
    def load(cls, path: Path) -> Self:
        with safe_open(path, "numpy") as file:
            languages = file.metadata()["languages"].split()
        return cls({name: a.astype(np.float32) for name, a in load_file(path).items()}, languages)


def mapped(weights: Array, inputs: NDArray[np.floating]) -> Array:
    return np.asarray(inputs.astype(np.float32) @ weights[:-1] + weights[-1], np.float32)


def corroborated(odds: Mapping[str, Array]) -> Array:
    """The log-odds of `not_listening`, held down where the customer does not object.

    To the model, a reply that it did not expect looks like not listening, and real people's replies
    are far less expected than those of the labelled calls.
    """
    objections = np.maximum(odds["unresolved"], odds["upset"])
    replies = (objections > NEVER).nonzero()[0]
    limits = np.append(
        np.maximum(objections[replies] - UNDER_OBJECTION, NEVER + 1), MOST_UNANSWERED
    )
    following = np.searchsorted(replies, np.arange(len(objections)))
    return np.asarray(np.minimum(odds["not_listening"], limits[following]), np.float32)


def call_inputs(odds: Mapping[str, Array], closing: Array) -> Array:
    """What the heads of the whole call go by: its closing questions, worst turn and ending."""
    last = _last_turns(odds)
    worst = np.logaddexp.reduce([odds[head] for head in FAULTS]).max()
    ending = [odds[head][last].max() for head in ("unresolved", "satisfied")]
    return np.array([*closing, worst, *ending], np.float32).clip(-6, 6)


def _last_turns(odds: Mapping[str, Array]) -> list[int]:
    """The customer's last turns or, if they never speak, the call's last."""
    own = (odds["unresolved"] > NEVER).nonzero()[0].tolist()
    return own[-LAST_TURNS:] or [len(odds["unresolved"]) - 1]
