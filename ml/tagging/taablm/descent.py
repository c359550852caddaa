"""Training TAABLM's network by averaged gradient descent, stopped early on held-out calls.

The paper uses Adam throughout. Adam moves a rare term's weight as fast as a common one's, which
overfits the TF-IDF part, so here it trains only the aspect matrix.
"""

import math
from collections.abc import Iterator
from copy import deepcopy
from dataclasses import dataclass

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn import functional

from ml.tagging.taablm.network import Inputs, Network

BATCH = 32
BATCHES_PER_SNAPSHOT = 16
HEAD_RATE = 0.7
WORD_RATE = 0.003
MATRIX_RATE = 0.002
# Training stops once this many epochs in a row have not cut the held-out loss by `MIN_PROGRESS`.
PATIENCE = 2
MIN_PROGRESS = 0.003


@dataclass(frozen=True)
class Examples:
    inputs: Inputs
    # A column for each class or tag: 1, 0, or NaN for unknown.
    targets: Tensor
    weights: Tensor
    multi_label: bool

    def __len__(self) -> int:
        return len(self.inputs)

    def __getitem__(self, rows: NDArray[np.intp]) -> "Examples":
        return Examples(self.inputs[rows], self.targets[rows], self.weights[rows], self.multi_label)

    def losses(self, logits: Tensor) -> Tensor:
        """Each sentence's cross-entropy, over its known cells."""
        if not self.multi_label:
            return functional.cross_entropy(logits, self.targets, reduction="none")
        known = ~self.targets.isnan()
        return functional.binary_cross_entropy_with_logits(
            logits, self.targets.nan_to_num(), known, reduction="none"
        ).sum(dim=1)

    def loss(self, logits: Tensor) -> float:
        return float(self.losses(logits) @ self.weights)


def epochs(untrained: Network, examples: Examples) -> Iterator[Network]:
    """Trains a copy without end. After each pass, gives the running average of its weights."""
    network = deepcopy(untrained)
    if examples.multi_label:
        weights = examples.weights[:, None] * ~examples.targets.isnan()
        tagged = (weights * examples.targets).nansum(dim=0)
        # Each tag starts at its base rate; one that nobody labelled stays below a half.
        network.bias.data = ((tagged + 0.5) / (weights.sum(dim=0) + 2)).logit()
    average, snapshots = deepcopy(network).requires_grad_(False), 0
    # A softmax has further to go the more classes it has. With two, it is a sigmoid moving double.
    rate = HEAD_RATE * (1 if examples.multi_label else math.log2(len(network.bias)) / 2)
    descent = torch.optim.SGD(
        [
            {"params": [network.aspect_head, network.tfidf_head, network.vector_head], "lr": rate},
            {"params": [network.word_shifts], "lr": WORD_RATE},
            {"params": [network.bias], "lr": rate / BATCH},
        ]
    )
    adam = torch.optim.Adam([network.aspect_matrix], lr=MATRIX_RATE, fused=True)
    while True:
        batches = np.array_split(_draw(examples.weights), math.ceil(len(examples) / BATCH))
        for number, rows in enumerate(batches, start=1):
            batch = examples[rows]
            network.zero_grad()
            batch.losses(network(batch.inputs)).sum().backward()
            descent.step()
            adam.step()
            if number % BATCHES_PER_SNAPSHOT == 0 or number == len(batches):
                snapshots += 1
                for mean, latest in zip(average.parameters(), network.parameters(), strict=True):
                    # Later snapshots count for more.
                    mean.lerp_(latest.detach(), 2 / (snapshots + 1))
        yield average


def stop_early(
    untrained: Network, training: Examples, held_out: Examples, max_epochs: int
) -> tuple[int, Tensor]:
    """The best number of epochs, and the held-out logits at that point."""
    best_loss, best_epoch, best_logits = math.inf, 0, torch.zeros(0)
    for epoch, network in enumerate(epochs(untrained, training), start=1):
        logits = network.logits(held_out.inputs)
        if (loss := held_out.loss(logits)) < best_loss * (1 - MIN_PROGRESS):
            best_loss, best_epoch, best_logits = loss, epoch, logits
        if epoch >= min(max_epochs, best_epoch + PATIENCE):
            break
    return best_epoch, best_logits


def _draw(weights: Tensor) -> NDArray[np.intp]:
    """One epoch's rows, shuffled. A heavier row comes more often, so no one step is too long."""
    edges = weights.double().cumsum(dim=0)
    points = (torch.randperm(len(edges)).double() + torch.rand(1)) * edges[-1] / len(edges)
    return torch.searchsorted(edges, points).clamp(max=len(edges) - 1).numpy()
