"""The vote of the labelled sentences that lie near a sentence: kernel ridge regression on the
encoder's unit vectors.

A linear head gives a tag one direction. The vote also recognises a tag that is said in several
unlike ways, each from a few examples, which matters most when labels are scarce.
"""

from dataclasses import dataclass

import torch
from torch import Tensor

# The kernel takes 4 bytes for each pair of voters.
MAX_VOTERS = 12_000
SHARPNESS = 2.5
RIDGE = 0.1
MAX_STEPS = 40
TOLERANCE = 0.03


@dataclass(frozen=True)
class Neighbours:
    voters: Tensor
    # What each voter adds to each output, at a similarity of 1.
    ballots: Tensor

    @classmethod
    def fit(cls, vectors: Tensor, targets: Tensor, weights: Tensor) -> "Neighbours":
        """Choose the voters among the rows, and solve for their ballots.

        `targets` has a column for each output: 1, 0, or NaN where the row has no say.
        """
        rows = torch.randperm(len(weights))
        rows = rows[weights[rows].argsort(descending=True, stable=True)[:MAX_VOTERS]]
        # Rounded as they will be stored, so that a loaded model gives the same answers.
        voters, targets = vectors[rows].half().float(), targets[rows]
        known, ridge = ~targets.isnan(), RIDGE / weights[rows, None]
        kernel = _similarity(voters, voters)

        # Conjugate gradients solve (kernel + ridge) ballots = targets for all columns at once,
        # although each column has its own known rows.
        residual = (targets - targets.nanmean(dim=0)).nan_to_num()
        ballots, direction = torch.zeros_like(residual), residual / (1 + ridge)
        error = (residual * direction).sum(dim=0)
        good_enough = error * TOLERANCE**2
        for _ in range(MAX_STEPS):
            if (error <= good_enough).all():
                break
            image = (kernel @ direction + ridge * direction) * known
            step = error / ((direction * image).sum(dim=0) + 1e-12)
            ballots, residual = ballots + step * direction, residual - step * image
            previous, error = error, (residual**2 / (1 + ridge)).sum(dim=0)
            direction = residual / (1 + ridge) + error / (previous + 1e-12) * direction
        return cls(voters, ballots)

    def vote(self, vectors: Tensor) -> Tensor:
        """About 1 for an output that the neighbours have, and about 0 far from any of them."""
        chunks = vectors.split(512)
        return torch.cat([_similarity(chunk, self.voters) @ self.ballots for chunk in chunks])


def _similarity(first: Tensor, second: Tensor) -> Tensor:
    return (first @ second.T).sub_(1).mul_(SHARPNESS).exp_()
