"""A pretrained sentence encoder: its sentence vectors, its tokenizer and its token table.

Each part loads when first asked for, so reading stored vectors never loads the transformer.
"""

from collections.abc import Iterator, Sequence
from functools import cache, cached_property
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from huggingface_hub import hf_hub_download, try_to_load_from_cache
from numpy.typing import NDArray
from safetensors import safe_open
from tokenizers import Tokenizer

if TYPE_CHECKING:
    import torch

ENGLISH = "sentence-transformers/all-MiniLM-L6-v2"
MULTILINGUAL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
FILES = ("config.json", "tokenizer.json", "model.safetensors")
MAX_TOKENS = 128
TOKENS_PER_BATCH = 1024


class SentenceEncoder:
    """A mean-pooled BERT-style model, by its name on the Hugging Face hub or its folder."""

    def __init__(self, name: str) -> None:
        self.name = name

    def encode(self, texts: Sequence[str]) -> NDArray[np.float16]:
        """One unit vector for each text, from its first 128 tokens. A blank text gets zeros."""
        distinct = list(dict.fromkeys(text for text in texts if text.strip()))
        tokens = [encoding.ids for encoding in self.tokenizer.encode_batch_fast(distinct)]
        vectors = np.zeros((len(distinct) + 1, self.dimensions), np.float16)
        for rows in _batches_of_like_length([len(ids) for ids in tokens]):
            vectors[rows] = self._encode_batch([tokens[row] for row in rows])
        row_of = {text: row for row, text in enumerate(distinct)}
        return vectors[[row_of.get(text, -1) for text in texts]]

    @property
    def dimensions(self) -> int:
        return int(self.token_table.shape[1])

    @cached_property
    def tokenizer(self) -> Tokenizer:
        tokenizer = Tokenizer.from_file(str(self.folder / "tokenizer.json"))
        tokenizer.no_padding()
        tokenizer.enable_truncation(MAX_TOKENS)
        return tokenizer

    @cached_property
    def token_table(self) -> "torch.Tensor":
        """The input vector of each token, mapped from the file: only rows in use take memory."""
        with safe_open(self.folder / "model.safetensors", framework="pt") as weights:
            names: list[str] = weights.keys()
            [name] = (name for name in names if name.endswith("word_embeddings.weight"))
            table: torch.Tensor = weights.get_tensor(name)
        return table

    @cached_property
    def folder(self) -> Path:
        if Path(self.name).is_dir():
            return Path(self.name)
        # The hub's client asks the network even for a file it holds, so look in its cache first.
        cached = [try_to_load_from_cache(self.name, file) for file in FILES]
        if all(isinstance(path, str) for path in cached):
            return Path(str(cached[0])).parent
        paths = [hf_hub_download(self.name, file) for file in FILES]
        return Path(paths[0]).parent

    @cached_property
    def _transformer(self) -> "torch.nn.Module":
        import torch
        from transformers import AutoModel, logging

        logging.disable_progress_bar()
        model: torch.nn.Module = AutoModel.from_pretrained(self.folder, dtype=torch.float32)
        return model.to("cuda" if torch.cuda.is_available() else "cpu").eval()

    def _encode_batch(self, tokens: list[list[int]]) -> NDArray[np.float32]:
        import torch

        device = next(self._transformer.parameters()).device
        ids = torch.nn.utils.rnn.pad_sequence([torch.tensor(row) for row in tokens], True)
        mask = torch.arange(ids.shape[1]) < torch.tensor([len(row) for row in tokens])[:, None]
        ids, mask = ids.to(device), mask.to(device)
        with torch.inference_mode():
            states = self._transformer(input_ids=ids, attention_mask=mask).last_hidden_state
            pooled = (states.float() * mask[..., None]).sum(dim=1)
            return torch.nn.functional.normalize(pooled).cpu().numpy()


@cache
def encoder_named(name: str) -> SentenceEncoder:
    """The one encoder of that name in this process."""
    return SentenceEncoder(name)


def encoder_for(language: str) -> SentenceEncoder:
    """The default encoder for a language code such as "en" or "pt-BR"."""
    return encoder_named(ENGLISH if base_language(language) == "en" else MULTILINGUAL)


def base_language(language: str) -> str:
    return language.replace("_", "-").partition("-")[0].lower()


def _batches_of_like_length(lengths: list[int]) -> Iterator[list[int]]:
    """Yield batches of the indices of texts of similar length, the shortest first.

    Padding costs as much as text, so a batch ends when it is full or a third of it is padding.
    """
    batch: list[int] = []
    tokens = 0
    for row in sorted(range(len(lengths)), key=lengths.__getitem__):
        padded = (len(batch) + 1) * lengths[row]
        if batch and padded > min(TOKENS_PER_BATCH, 1.5 * (tokens + lengths[row])):
            yield batch
            batch, tokens = [], 0
        batch.append(row)
        tokens += lengths[row]
    if batch:
        yield batch
