"""States kept on disk, so that fitting and benchmarks can stop and go on without reading again."""

import hashlib
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from safetensors.numpy import load_file, save_file

from ml.reader.prompt import CLOSING_QUESTIONS, INSTRUCTIONS, question_prompt
from ml.reader.states import Passage, States, states_of, states_of_call

if TYPE_CHECKING:
    from ml.reader.model import LanguageModel

# Short passages are read together up to this many characters.
_BATCH = 1500


class StateCache:
    def __init__(self, model: str, folder: Path) -> None:
        self._name, self._folder = model, folder
        folder.mkdir(parents=True, exist_ok=True)

    @cached_property
    def model(self) -> "LanguageModel":
        from ml.reader.model import LanguageModel

        return LanguageModel(self._name)

    def states(
        self, passages: Sequence[Passage], progress: Callable[[float], None] = lambda share: None
    ) -> list[States]:
        missing = [passage for passage in passages if not self._path(passage).exists()]
        done = len(passages) - len(missing)
        for batch in _batches(missing):
            progress(done / len(passages))
            if len(batch) == 1:
                found = [states_of_call(self.model, batch[0])]
            else:
                found = states_of(self.model, batch)
            for passage, states in zip(batch, found, strict=True):
                draft = self._path(passage).with_suffix(".part")
                save_file(vars(states), draft)
                draft.replace(self._path(passage))
            done += len(batch)
        return [States(**load_file(self._path(passage))) for passage in passages]

    def _path(self, passage: Passage) -> Path:
        text = "\0".join([self._name, INSTRUCTIONS, *_texts(passage)])
        return self._folder / f"{hashlib.sha256(text.encode()).hexdigest()[:32]}.safetensors"


def _texts(passage: Passage) -> list[str]:
    turns = (turn.line + turn.probe * passage.with_probes for turn in passage.turns)
    closing = CLOSING_QUESTIONS * (passage.with_probes and passage.has_closing)
    return [*turns, *map(question_prompt, [*closing, *passage.questions])]


def _batches(passages: Sequence[Passage]) -> Iterator[list[Passage]]:
    batch: list[Passage] = []
    for passage in passages:
        if batch and sum(len(text) for p in [*batch, passage] for text in _texts(p)) > _BATCH:
            yield batch
            batch = []
        batch.append(passage)
    if batch:
        yield batch
