"""Beam search over a batch of windows."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import torch
from torch import Tensor

from ml.speech.recognition.network.decoder import Decoder
from ml.speech.recognition.network.encoder import Encoded


@dataclass(frozen=True)
class Search:
    prompt: list[int]
    # The place in the prompt whose next token says whether there is speech, and that token.
    opening: int
    no_speech: int
    # The end of the text. It and the tokens before it are all that may be written.
    end: int
    barred: list[int]
    barred_first: list[int]
    beams: int


class Hypothesis(NamedTuple):
    tokens: list[int]
    score: float  # The mean log probability of a token.
    # (head, token, state), with a last row for the end of the text.
    attention: Tensor
    # For each token, the log probabilities of the likeliest ones in its place.
    choices: list[dict[int, float]]
    no_speech_chance: float
    is_finished: bool


class _Beam(NamedTuple):
    total: float = 0.0
    tokens: tuple[int, ...] = ()
    # What was attended to, and what might have been written, at each token.
    steps: tuple[tuple[Tensor, dict[int, float]], ...] = ()
    parent: int = 0

    @property
    def score(self) -> float:
        return self.total / max(len(self.tokens) - 1, 1)


class _Window:
    """The search of one window. It is over when it has no live beams."""

    def __init__(self, search: Search, limit: int, no_speech_chance: float) -> None:
        self._search, self._limit, self._no_speech_chance = search, limit, no_speech_chance
        self.live = [_Beam()]
        self._ended: list[_Beam] = []

    def grow(self, chances: list[list[float]], tokens: list[list[int]], attention: Tensor) -> None:
        """Go on until the best beam ends.

        Stopping once any few have ended, as Whisper does, drops the sentences after a pause at
        which the text might have ended.
        """
        options = []
        for parent, beam in enumerate(self.live):
            choices = dict(zip(tokens[parent], chances[parent], strict=True))
            steps = (*beam.steps, (attention[:, parent], choices))
            options += [
                _Beam(beam.total + chance, (*beam.tokens, token), steps, parent)
                for token, chance in choices.items()
            ]
        self.live = []
        for beam in sorted(options, key=lambda beam: -beam.total):
            has_ended = beam.tokens[-1] == self._search.end or len(beam.tokens) > self._limit
            (self._ended if has_ended else self.live).append(beam)
            if len(self.live) in (0, self._search.beams):
                break

    def best(self) -> Hypothesis:
        beam = max(self._ended, key=lambda beam: beam.score)
        *text, last = beam.tokens
        attention = torch.stack([heard for heard, _ in beam.steps], 1)
        choices = [choices for _, choices in beam.steps[:-1]]
        is_finished = last == self._search.end
        return Hypothesis(text, beam.score, attention, choices, self._no_speech_chance, is_finished)


def beam_search(
    decoder: Decoder, encoded: Sequence[Encoded], search: Search, limits: Sequence[int]
) -> list[Hypothesis]:
    """The likeliest text of each window, within its limit of tokens."""
    cache = decoder.start(encoded)
    states, attention = decoder.read(cache, search.prompt)
    silent = decoder.logits(states[:, search.opening]).softmax(-1)[:, search.no_speech].tolist()
    states, attention = states[:, -1:], attention[:, :, -1:]
    windows = [_Window(search, *pair) for pair in zip(limits, silent, strict=True)]
    batch = windows.copy()
    barred = states.new_zeros(decoder.vocabulary_size)
    barred[search.barred] = barred[search.end + 1 :] = -torch.inf
    logits = decoder.logits(states)
    logits[:, :, search.barred_first] = -torch.inf
    while True:
        # One more than the beams, in case the end of the text is among them.
        chances, tokens = logits.add_(barred).log_softmax(-1).topk(search.beams + 1)
        for window, *found in zip(batch, chances.tolist(), tokens.tolist(), attention, strict=True):
            window.grow(*found)
        for row in reversed(range(len(batch))):
            if not batch[row].live:
                cache.drop(row)
                batch[row] = batch[-1]
                batch.pop()
        if not batch:
            return [window.best() for window in windows]
        moves = [[(beam.parent, beam.tokens[-1]) for beam in window.live] for window in batch]
        parents, last = tokens.new_tensor(moves).unbind(2)
        cache.follow(parents)
        states, attention = decoder.step(cache, last)
        logits = decoder.logits(states)
