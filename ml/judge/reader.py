"""Flan-T5, rearranged so that a call is read once however much is asked about it.

The call's tokens attend only to their own passage, while each question's attend to the whole call
and to themselves. So no question changes the reading or another question's answer, and time grows
with the call's length, not with its square. The decoder takes one step for each question and
gives the log-odds of "yes" against "no". Only it is tuned, so a reading serves every adapter.
"""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import accumulate, chain
from pathlib import Path
from typing import Any

import torch
from safetensors.torch import load_file, save_file
from torch import Tensor
from torch.nn.functional import scaled_dot_product_attention
from transformers import AutoConfig, AutoTokenizer, T5ForConditionalGeneration, logging

from ml.judge.adapter import Adapter
from ml.judge.judgement import JudgeUnavailable
from ml.reader.lines import NumberedLine, passages

# About the 512 tokens that T5 was trained on.
PASSAGE_CHARACTERS = 2200
HEADING = "Read the dialogue and answer the question, yes or no."
_CALL = "call"


@dataclass(frozen=True)
class Reading:
    """The encoder's output for a call, and for each probe that was asked about it."""

    call: Tensor
    probes: dict[str, Tensor]

    def save(self, path: Path) -> None:
        tensors = {_CALL: self.call} | self.probes
        unfinished = path.with_suffix(".unfinished")
        save_file({key: states.half().cpu() for key, states in tensors.items()}, unfinished)
        unfinished.replace(path)

    @classmethod
    def load(cls, path: Path) -> "Reading":
        tensors = load_file(path)
        return cls(tensors.pop(_CALL), tensors)


class Reader:
    def __init__(self, name: str, precision: torch.dtype | None = None) -> None:
        self.name = name
        self.device = "cuda" if torch.cuda.is_available() else "cpu"
        self._tokenizer, model = _load(name, precision or _precision(self.device))
        self._model = model.to(self.device).eval().requires_grad_(False)
        yes, no = (model.lm_head.weight[self._tokens(word)[0]].float() for word in ("yes", "no"))
        scale = model.model_dim**-0.5 if model.config.scale_decoder_outputs else 1
        self._towards_yes = (yes - no) * scale

    def new_adapter(self) -> Adapter:
        weights: dict[str, Tensor] = {}
        for depth, block in enumerate(self._model.decoder.block):
            attention, dense = block.layer[1].EncDecAttention, block.layer[2].DenseReluDense
            for owner, names in ((attention, ("q", "o")), (dense, ("wi_1", "wo"))):
                weights |= {f"{depth}_{name}": getattr(owner, name).weight for name in names}
        return Adapter.beside(weights)

    @torch.no_grad()
    def read(self, lines: Sequence[NumberedLine], probes: Iterable[str]) -> Reading:
        asked = list(dict.fromkeys(probes))
        texts = [_as_text(passage) for passage in passages(lines, PASSAGE_CHARACTERS)] or [HEADING]
        # Each part needs its own end mark, on which T5's idle attention comes to rest.
        parts = [[*self._tokens(text), self._tokenizer.eos_token_id] for text in texts + asked]
        edges = list(accumulate(map(len, parts), initial=0))
        states = self._encoded(parts, len(texts))
        own = states.split([len(part) for part in parts])[len(texts) :]
        return Reading(states[: edges[len(texts)]], dict(zip(asked, own, strict=True)))

    def log_odds(
        self, asked: Sequence[tuple[Reading, Sequence[str]]], adapter: Adapter | None = None
    ) -> list[Tensor]:
        """For each reading, a number for each of the probes named with it."""
        decoder, adapter = self._model.decoder, adapter or Adapter({})
        memories = [self._memory(reading, probes) for reading, probes in asked]
        counts = [len(probes) for _, probes in asked]
        start = torch.full([sum(counts)], self._model.config.decoder_start_token_id)
        states = decoder.embed_tokens(start.to(self.device)).float()
        for depth, block in enumerate(decoder.block):
            alone, cross, feed = block.layer
            # A single token can attend only to itself.
            states = states + alone.SelfAttention.o(alone.SelfAttention.v(alone.layer_norm(states)))
            attention, dense = cross.EncDecAttention, feed.DenseReluDense
            queries = adapter.apply_to(f"{depth}_q", attention.q, cross.layer_norm(states))
            found = _looked_up(attention, queries, memories)
            states = states + adapter.apply_to(f"{depth}_o", attention.o, found)
            normed = feed.layer_norm(states)
            gate = dense.act(dense.wi_0(normed))
            inner = gate * adapter.apply_to(f"{depth}_wi_1", dense.wi_1, normed)
            states = states + adapter.apply_to(f"{depth}_wo", dense.wo, inner)
        return list((decoder.final_layer_norm(states).float() @ self._towards_yes).split(counts))

    def _tokens(self, text: str) -> list[int]:
        """Nothing that anyone says or types can become one of the model's own marks."""
        marks = set(self._tokenizer.all_special_ids) - {self._tokenizer.unk_token_id}
        tokens = self._tokenizer.encode(text, add_special_tokens=False, verbose=False)
        return [token for token in tokens if token not in marks]

    def _encoded(self, parts: list[list[int]], call_parts: int) -> Tensor:
        encoder, sizes = self._model.encoder, [len(part) for part in parts]
        call_size, longest = sum(sizes[:call_parts]), max(sizes[call_parts:], default=0)
        bias_of = encoder.block[0].layer[0].SelfAttention.compute_bias
        within = bias_of(max(sizes), max(sizes)).contiguous()
        after_call = bias_of(longest, call_size + longest, past_seen_tokens=call_size).contiguous()
        states = encoder.embed_tokens(torch.tensor([*chain(*parts)], device=self.device)).float()
        for block in encoder.block:
            attention, normed = block.layer[0].SelfAttention, block.layer[0].layer_norm(states)
            queries, keys, values = (
                project(normed).view(1, len(states), attention.n_heads, -1).transpose(1, 2)
                for project in (attention.q, attention.k, attention.v)
            )
            found = []
            split = zip(*(each.split(sizes, 2) for each in (queries, keys, values)), strict=True)
            for part, (query, key, value) in enumerate(split):
                if part >= call_parts:
                    key = torch.cat([keys[:, :, :call_size], key], 2)
                    value = torch.cat([values[:, :, :call_size], value], 2)
                bias = (within if part < call_parts else after_call)[:, :, : sizes[part]]
                bias = bias[..., : key.shape[2]]
                found.append(scaled_dot_product_attention(query, key, value, bias, scale=1))
            joined = torch.cat(found, 2).transpose(1, 2).reshape(len(states), -1)
            states = block.layer[1](states + attention.o(joined))
        encoded: Tensor = encoder.final_layer_norm(states)
        return encoded

    def _memory(self, reading: Reading, probes: Sequence[str]) -> tuple[Tensor, Tensor]:
        """What the decoder may look at, and for each probe the part that is another probe's."""
        parts = [reading.call, *(reading.probes[probe] for probe in probes)]
        owner = torch.arange(len(parts)).repeat_interleave(torch.tensor([len(p) for p in parts]))
        hidden = (owner > 0) & (owner != torch.arange(1, len(parts))[:, None])
        return torch.cat(parts).to(self.device, self._model.dtype), hidden[:, None].to(self.device)


def _looked_up(attention: Any, queries: Tensor, memories: list[tuple[Tensor, Tensor]]) -> Tensor:
    """Cross-attention that projects the few queries, rather than the many keys and values."""
    key, value = (
        each.weight.view(attention.n_heads, attention.key_value_proj_dim, -1)
        for each in (attention.k, attention.v)
    )
    wanted = torch.einsum("phd,hdm->phm", queries.view(len(queries), *key.shape[:2]), key)
    split = wanted.contiguous().split([len(hidden) for _, hidden in memories])
    found = [
        (own @ memory.T).masked_fill(hidden, -torch.inf).softmax(-1) @ memory
        for own, (memory, hidden) in zip(split, memories, strict=True)
    ]
    return torch.einsum("phm,hdm->phd", torch.cat(found), value).flatten(1)


def _as_text(lines: Sequence[NumberedLine]) -> str:
    # Only a real change of speaker may look like one.
    said = (re.sub(r"(?i)\b(agent|customer) ?:", r"\1,", line.text) for line in lines)
    turns = (f"{line.speaker.title()}: {text}" for line, text in zip(lines, said, strict=True))
    return " ".join([HEADING, *turns])


def _precision(device: str) -> torch.dtype:
    """T5 was trained in bfloat16, which is fast only where the hardware has it."""
    if device == "cuda":
        is_native = torch.cuda.is_bf16_supported(including_emulation=False)
    else:
        is_native = any(map(torch.cpu.get_capabilities().get, ("avx512_bf16", "amx_bf16")))
    return torch.bfloat16 if is_native else torch.float32


def _load(name: str, precision: torch.dtype) -> tuple[Any, Any]:
    logging.disable_progress_bar()
    logging.set_verbosity_error()
    # The hub's client asks the network even for files that it holds, so try without it first.
    for offline in (True, False):
        try:
            config = AutoConfig.from_pretrained(name, local_files_only=offline)
            if config.model_type != "t5" or config.feed_forward_proj != "gated-gelu":
                raise JudgeUnavailable(f"The local judge must be a Flan-T5 model, unlike {name}.")
            # The same function as T5's own, in one pass over memory instead of eight.
            config.dense_act_fn = "gelu_pytorch_tanh"
            model = T5ForConditionalGeneration.from_pretrained(
                name, config=config, dtype=precision, use_safetensors=True, local_files_only=offline
            )
            return AutoTokenizer.from_pretrained(name, local_files_only=offline), model
        except (OSError, ValueError):
            continue
    raise JudgeUnavailable(f"The model {name} is not a folder here, and could not be downloaded.")


@cache
def reader_named(name: str) -> Reader:
    """The one reader of that name in this process."""
    return Reader(name)
