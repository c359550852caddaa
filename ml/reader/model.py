"""A causal language model, run once over a tree of texts.

A call is the trunk, and each probe or question is a branch that sees only what comes before it.
One attention mask lets them all share a forward pass, and the instructions are read only once.

Heads do best on states near the middle of the model, so they need only its lower half. A question
that no head was fitted for needs all of it: halfway up, the model has yet to apply a "not".
"""

import copy
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from transformers import AutoConfig, AutoModelForCausalLM, AutoTokenizer, DynamicCache
from transformers.utils import logging

from ml.reader.int8 import quantize
from ml.reader.prompt import INSTRUCTIONS
from ml.reader.reading import ReaderUnavailable

# How far up the model its states are taken.
DEPTHS = (0.47, 0.56)
_MARK = "<the call>"

Array = NDArray[np.float16]


@dataclass(frozen=True, slots=True)
class Node:
    # The index of the node that it follows, or None for the instructions.
    parent: int | None
    tokens: Sequence[int]


class Outputs(NamedTuple):
    """Each has a row for each node."""

    mean_states: Array
    last_states: Array
    # The log-odds that "yes" comes next rather than "no". Only the whole model gives them.
    log_odds: Array


class LanguageModel:
    def __init__(self, name: str) -> None:
        """`name` is a model on the Hugging Face hub, or a folder. It is loaded when first used."""
        self.name = name
        self._device = "cuda" if torch.cuda.is_available() else "cpu"
        self._dtype = torch.float32 if self._device == "cpu" else torch.bfloat16
        self._loaded_layers = 0
        logging.set_verbosity_error()  # It would list the upper layers, which are left out.
        logging.disable_progress_bar()
        with self._available():
            self._config = AutoConfig.from_pretrained(name)
            self._tokenizer = AutoTokenizer.from_pretrained(name)
            if self._config.is_encoder_decoder or not self._tokenizer.chat_template:
                raise ValueError("it is not a causal instruction model.")
            self._layers = [max(1, round(d * self._config.num_hidden_layers)) for d in DEPTHS]

    @contextmanager
    def _available(self) -> Iterator[None]:
        try:
            yield
        except (OSError, ValueError) as error:
            cause = str(error).partition("\n")[0]
            raise ReaderUnavailable(f"The model {self.name} cannot be loaded: {cause}") from error

    def _pretrained(self, layers: int) -> Any:
        config = copy.deepcopy(self._config)
        config.num_hidden_layers = layers
        if getattr(config, "layer_types", None):
            config.layer_types = config.layer_types[:layers]
        with self._available():
            return AutoModelForCausalLM.from_pretrained(
                self.name, config=config, dtype=torch.bfloat16
            )

    @torch.inference_mode()
    def _load(self, layers: int) -> None:
        self._model: Any = None
        self._loaded_layers = 0
        # The table of tokens stays mapped from its file. Loaded apart, it does not keep the pages
        # of all the other weights in memory too.
        self._embedding = self._pretrained(1).get_input_embeddings()
        model = self._pretrained(layers)
        rows = model.get_output_embeddings().weight[[self.tokens(w)[0] for w in (" yes", " no")]]
        yes_or_no = torch.nn.Linear(rows.shape[1], 2, bias=False)
        yes_or_no.weight = torch.nn.Parameter(rows)
        model.set_output_embeddings(yes_or_no)
        model.set_input_embeddings(None)
        if self._device == "cpu":
            quantize(model.base_model)
        model.to(self._device, self._dtype)
        *_, self._last_norm = (m for m in model.base_model.children() if "Norm" in type(m).__name__)
        opening = self._tokenizer(self._opening(), add_special_tokens=False).input_ids
        self._cache, self._start = DynamicCache(), len(opening)
        model(inputs_embeds=self._embed(opening), cache=self._cache, use_cache=True)
        self._model, self._loaded_layers = model, layers

    def _opening(self) -> str:
        """The instructions, at the start of a user's message in the model's own chat format."""
        messages = [
            # Without one, some templates write today's date, and readings would change daily.
            {"role": "system", "content": "You are a careful reviewer. /system_override"},
            {"role": "user", "content": INSTRUCTIONS + _MARK},
        ]
        text = self._tokenizer.apply_chat_template(messages, tokenize=False, enable_thinking=False)
        return str(text).partition(_MARK)[0]

    def tokens(self, text: str) -> list[int]:
        """Tokenize a user's words, none of which can become one of the model's control tokens."""
        found = self._tokenizer(text, add_special_tokens=False, split_special_tokens=True)
        return list(found.input_ids)

    @torch.inference_mode()
    def run(self, nodes: Sequence[Node], *, whole: bool) -> Outputs:
        layers = self._config.num_hidden_layers if whole else self._layers[-1]
        if self._loaded_layers < layers:
            self._load(layers)
        self._model.config.num_hidden_layers = layers
        ends = np.cumsum([len(node.tokens) for node in nodes]).tolist()
        starts = [0, *ends[:-1]]
        sees = torch.zeros(ends[-1], self._start + ends[-1], dtype=torch.bool)
        for node, start, end in zip(nodes, starts, ends, strict=True):
            if node.parent is None:
                sees[start:end, : self._start] = True
            else:
                sees[start:end] = sees[ends[node.parent] - 1]
            own = torch.ones(end - start, end - start, dtype=torch.bool).tril()
            sees[start:end, self._start + start : self._start + end] = own
        mask = torch.zeros(sees.shape, dtype=self._dtype).masked_fill_(~sees, -torch.inf)
        output = self._model(
            inputs_embeds=self._embed([token for node in nodes for token in node.tokens]),
            position_ids=(sees.sum(1) - 1)[None].to(self._device),
            attention_mask=mask[None, None].to(self._device),
            cache=copy.deepcopy(self._cache),
            output_hidden_states=True,
        )
        lower, upper = (output.hidden_states[layer][0] for layer in self._layers)
        # A model normalizes only its last state, and heads must get the same at either depth.
        if len(output.hidden_states) - 1 > self._layers[-1]:
            upper = self._last_norm(upper)
        states = torch.cat([_unit(lower.float()), _unit(upper.float())], 1)
        means = torch.stack([states[a:b].mean(0) for a, b in zip(starts, ends, strict=True)])
        lasts = [end - 1 for end in ends]
        yes, no = output.logits[0, lasts].T
        return Outputs(*(each.half().cpu().numpy() for each in (means, states[lasts], yes - no)))

    def _embed(self, tokens: Sequence[int]) -> torch.Tensor:
        vectors: torch.Tensor = self._embedding(torch.tensor([tokens]))
        return vectors.to(self._device, self._dtype)


def _unit(states: torch.Tensor) -> torch.Tensor:
    """Scale each token's state alike, so that no token outweighs the others in a mean."""
    return torch.nn.functional.rms_norm(states, states.shape[-1:])
