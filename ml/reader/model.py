"""The lower layers of a causal language model, run once over a tree of texts.

A call is the trunk, and each probe or question is a branch that sees only what comes before it.
One attention mask lets them all share a forward pass, and the instructions are read only once.
"""

import copy
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
from numpy.typing import NDArray
from transformers import AutoConfig, AutoModel, AutoTokenizer, DynamicCache
from transformers.utils import logging

from ml.reader.int8 import quantize
from ml.reader.prompt import INSTRUCTIONS
from ml.reader.reading import ReaderUnavailable

# How far up the model its states are taken. Heads did best near the middle, which also spares
# nearly half of the work.
DEPTHS = (0.47, 0.56)
_MARK = "<the call>"

Array = NDArray[np.float16]


@dataclass(frozen=True, slots=True)
class Node:
    # The index of the node that it follows, or None for the instructions.
    parent: int | None
    tokens: Sequence[int]


class LanguageModel:
    def __init__(self, name: str) -> None:
        """`name` is a model on the Hugging Face hub, or a folder."""
        self.name = name
        self._device = "cuda" if torch.cuda.is_available() else "cpu"
        logging.set_verbosity_error()  # It would list the upper layers, which are left out.
        logging.disable_progress_bar()
        try:
            self._load()
        except (OSError, ValueError) as error:
            cause = str(error).splitlines()[0]
            raise ReaderUnavailable(f"The model {name} cannot be loaded: {cause}") from error

    @torch.inference_mode()
    def _load(self) -> None:
        config = AutoConfig.from_pretrained(self.name)
        self._tokenizer = AutoTokenizer.from_pretrained(self.name)
        if config.is_encoder_decoder or not self._tokenizer.chat_template:
            raise ValueError("it is not a causal instruction model.")
        self._layers = [max(1, round(depth * config.num_hidden_layers)) for depth in DEPTHS]
        config.num_hidden_layers = self._layers[-1]
        if getattr(config, "layer_types", None):
            config.layer_types = config.layer_types[: self._layers[-1]]
        self._model = AutoModel.from_pretrained(self.name, config=config, dtype=torch.bfloat16)
        # Kept in 16 bits: as floats the table of tokens alone would take a gigabyte.
        self._embedding = self._model.get_input_embeddings()
        self._model.set_input_embeddings(None)
        if self._device == "cpu":
            quantize(self._model)
            self._model.float()
        self._model.to(self._device)
        self._dtype = torch.float32 if self._device == "cpu" else torch.bfloat16
        opening = self._tokenizer(self._opening(), add_special_tokens=False).input_ids
        self._cache, self._start = DynamicCache(), len(opening)
        self._model(inputs_embeds=self._embed(opening), cache=self._cache, use_cache=True)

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
    def states(self, nodes: Sequence[Node]) -> tuple[Array, Array]:
        """For each node, the mean state of its tokens and the state of its last token."""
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
        hidden = self._model(
            inputs_embeds=self._embed([token for node in nodes for token in node.tokens]),
            position_ids=(sees.sum(1) - 1)[None].to(self._device),
            attention_mask=mask[None, None].to(self._device),
            cache=copy.deepcopy(self._cache),
            output_hidden_states=True,
        ).hidden_states
        states = torch.cat([_unit(hidden[layer][0].float()) for layer in self._layers], 1).cpu()
        means = torch.stack([states[a:b].mean(0) for a, b in zip(starts, ends, strict=True)])
        return means.half().numpy(), states[[end - 1 for end in ends]].half().numpy()

    def _embed(self, tokens: Sequence[int]) -> torch.Tensor:
        vectors: torch.Tensor = self._embedding(torch.tensor([tokens]))
        return vectors.to(self._device, self._dtype)


def _unit(states: torch.Tensor) -> torch.Tensor:
    """Scale each token's state alike, so that no token outweighs the others in a mean."""
    return torch.nn.functional.rms_norm(states, states.shape[-1:])
