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
    no_speech_chance: float
    is_finished: bool


class _Beam(NamedTuple):
    total: float = 0.0
    tokens: tuple[int, ...] = ()
    attention: tuple[Tensor, ...] = ()

    @property
    def score(self) -> float:
        return self.total / max(len(self.tokens) - 1, 1)


def beam_search(
    decoder: Decoder, encoded: Sequence[Encoded], search: Search, limits: Sequence[int]
) -> list[Hypothesis]:
    """The likeliest text of each window, within its limit of tokens.

    A window goes on until its best beam ends. Stopping once any few have ended, as Whisper does,
    drops the sentences after a pause at which the text might have ended.
    """
    cache = decoder.start(encoded)
    states, attention = decoder.read(cache, search.prompt)
    silent = decoder.logits(states[:, search.opening]).softmax(-1)[:, search.no_speech].tolist()
    states, attention = states[:, -1:], attention[:, :, -1:]
    live = {window: [_Beam()] for window in range(len(encoded))}
    ended: list[list[_Beam]] = [[] for _ in encoded]
    barred = search.barred + search.barred_first
    while True:
        logits = decoder.logits(states)[:, :, : search.end + 1]
        logits[:, :, barred] = -torch.inf
        barred = search.barred
        # One more than the beams, in case the end of the text is among them.
        chances, tokens = (each.tolist() for each in logits.log_softmax(-1).topk(search.beams + 1))
        rows, parents = [], []
        for row, (window, beams) in enumerate(list(live.items())):
            options = [
                (beam.total + chance, parent, token)
                for parent, beam in enumerate(beams)
                for chance, token in zip(chances[row][parent], tokens[row][parent], strict=True)
            ]
            options.sort(reverse=True)
            grown: list[tuple[int, _Beam]] = []
            for total, parent, token in options:
                _, text, heard = beams[parent]
                beam = _Beam(total, (*text, token), (*heard, attention[row, :, parent]))
                if token == search.end or len(text) >= limits[window]:
                    ended[window].append(beam)
                    if not grown:
                        break
                else:
                    grown.append((parent, beam))
                    if len(grown) == search.beams:
                        break
            if grown:
                live[window] = [beam for _, beam in grown]
                rows.append(row)
                parents.append([parent for parent, _ in grown])
            else:
                del live[window]
        if not live:
            break
        if len(rows) < len(states):
            cache.keep_windows(states.new_tensor(rows, dtype=torch.long))
        cache.follow(states.new_tensor(parents, dtype=torch.long))
        last = [[beam.tokens[-1] for beam in beams] for beams in live.values()]
        states, attention = decoder.step(cache, states.new_tensor(last, dtype=torch.long))
    best = [max(beams, key=lambda beam: beam.score) for beams in ended]
    return [
        Hypothesis(
            list(beam.tokens[:-1]),
            beam.score,
            torch.stack(beam.attention, 1),
            chance,
            beam.tokens[-1] == search.end,
        )
        for beam, chance in zip(best, silent, strict=True)
    ]
