"""TAABLM's equations 1 to 6 in torch (Shabanpour et al., "Aspect-based Automated Evaluation of
Dialogues", section 4.2)."""

from dataclasses import dataclass

import numpy as np
import torch
from numpy.typing import NDArray
from scipy.sparse import csr_array
from torch import Tensor, nn
from torch.nn import functional

CHUNK = 128


@dataclass(frozen=True)
class Inputs:
    """The network's inputs, with one row for each sentence.

    A part that the model does without has no columns.
    """

    # Row by row, `indices` lists each sentence's tokens in order, as rows of `pretrained`.
    tokens: csr_array
    tfidf: csr_array
    vectors: Tensor
    # For each distinct token: the encoder's vector, and its row of `Network.word_shifts`.
    pretrained: Tensor
    shift_rows: Tensor

    def __len__(self) -> int:
        return len(self.vectors)

    def __getitem__(self, rows: NDArray[np.intp]) -> "Inputs":
        tokens, tfidf, vectors = self.tokens[rows], self.tfidf[rows], self.vectors[rows]
        return Inputs(tokens, tfidf, vectors, self.pretrained, self.shift_rows)


class Network(nn.Module):
    """TAABLM's network: attention over the words, and a linear head.

    Equation 6's W is kept as one block for each part of equation 5, so TF-IDF stays sparse.
    """

    def __init__(
        self, tokens: int, word_size: int, terms: int, vector_size: int, outputs: int
    ) -> None:
        super().__init__()
        # How far training has moved each word vector. Row 0 serves the tokens that it never met.
        self.word_shifts = nn.Parameter(torch.zeros(tokens + 1, word_size))
        # At zero, attention starts as the plain mean of the words.
        self.aspect_matrix = nn.Parameter(torch.zeros(word_size, word_size))
        self.aspect_head = nn.Parameter(torch.zeros(word_size, outputs))
        self.tfidf_head = nn.Parameter(torch.zeros(terms, outputs))
        self.vector_head = nn.Parameter(torch.zeros(vector_size, outputs))
        self.bias = nn.Parameter(torch.zeros(outputs))

    def attend(
        self, inputs: Inputs, tokens: NDArray[np.integer], lengths: NDArray[np.integer]
    ) -> tuple[Tensor, Tensor]:
        """The vectors e of the distinct tokens, in order, and each sentence's attention a on them.

        `tokens` holds some of the inputs' sentences end to end. A token that a sentence holds twice
        has the sum of both shares.
        """
        ids, positions = torch.from_numpy(tokens).long().unique(return_inverse=True)
        rows = torch.from_numpy(np.repeat(np.arange(len(lengths)), lengths))
        counts = (rows * len(ids) + positions).bincount(minlength=len(lengths) * len(ids))
        counts = counts.view(len(lengths), len(ids)).float()
        shifts = functional.embedding(inputs.shift_rows[ids], self.word_shifts, sparse=True)
        words = inputs.pretrained[ids] + shifts
        means = counts @ words / counts.sum(dim=1, keepdim=True).clamp(min=1)  # (3)
        scores = means @ self.aspect_matrix.T @ words.T  # (2)
        # A finite floor and the mask give a sentence without tokens no attention, instead of NaN.
        held = counts > 0
        shares = (scores + counts.clamp(min=1).log()).where(held, -1e9).softmax(dim=1)  # (1)
        return words, shares * held

    def logits(self, inputs: Inputs) -> Tensor:
        """The logits of any number of sentences, worked out in chunks.

        Chunks are needed because attention's table grows with sentences times tokens.
        """
        if len(inputs) <= CHUNK:
            return self.forward(inputs)
        return torch.cat([self(inputs[r.numpy()]) for r in torch.arange(len(inputs)).split(CHUNK)])

    def forward(self, inputs: Inputs) -> Tensor:
        """The logits of equation 6, for one batch."""
        logits = self.bias + inputs.vectors @ self.vector_head
        if inputs.tokens.nnz:
            words, attention = self.attend(
                inputs, inputs.tokens.indices, np.diff(inputs.tokens.indptr)
            )
            logits = logits + attention @ words @ self.aspect_head  # (4)
        if inputs.tfidf.nnz:
            logits = logits + functional.embedding_bag(
                torch.from_numpy(inputs.tfidf.indices).long(),
                self.tfidf_head,
                offsets=torch.from_numpy(inputs.tfidf.indptr[:-1]).long(),
                per_sample_weights=torch.from_numpy(inputs.tfidf.data),
                mode="sum",
                sparse=True,
            )
        return logits
