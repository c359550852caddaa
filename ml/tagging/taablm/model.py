"""TAABLM (Shabanpour et al., "Aspect-based Automated Evaluation of Dialogues", equations 1 to 6).

Departures: word vectors start from a pretrained encoder's token table instead of Word2vec; that
encoder's stored sentence vector is joined in at equation 5, along with the vote of the labelled
sentences near it; and where a sentence may carry several tags, the head is a sigmoid for each.
TF-IDF also counts the letters inside words.
"""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import islice, product
from pathlib import Path
from typing import Any, Self

import numpy as np
import torch
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, ClassifierMixin
from torch import Tensor

from ml.tagging.corpus import Corpus
from ml.tagging.storage import load_model, save_model
from ml.tagging.taablm.attribution import WordWeight, word_weights
from ml.tagging.taablm.descent import Examples, epochs, stop_early
from ml.tagging.taablm.features import Features
from ml.tagging.taablm.neighbours import Neighbours
from ml.tagging.taablm.network import Inputs, Network
from ml.tagging.thresholds import FOR_PLAIN_F1, best_threshold, folds_by_group, weights_of

PARTS = ("aspects", "tfidf", "sentence", "neighbours")
PAPER_PARTS = ("aspects", "tfidf")
HELD_OUT_ONE_IN = 6
# The weights of the network's logits and of the neighbours' vote that are tried on held-out calls.
NETWORK_WEIGHTS = (1.0, 0.85, 0.7, 0.55, 0.4, 0.25)
VOTE_WEIGHTS = (0.0, 1.0, 2.0, 3.0, 4.5, 6.0, 8.0, 10.0, 12.0)


class TAABLM(ClassifierMixin, BaseEstimator):
    """The TAABLM sentence classifier, as a scikit-learn estimator.

    `parts` chooses what equation 5 joins. With `context`, the turn before is read as well.
    """

    def __init__(
        self,
        parts: Sequence[str] = PARTS,
        context: bool = False,
        max_epochs: int = 30,
        random_state: int = 0,
    ) -> None:
        self.parts = parts
        self.context = context
        self.max_epochs = max_epochs
        self.random_state = random_state

    def fit(
        self,
        X: Corpus,
        y: ArrayLike,
        sample_weight: ArrayLike | None = None,
        groups: ArrayLike | None = None,
    ) -> Self:
        """Train the model on labelled sentences.

        `y` is one class for each sentence, or a column for each tag: 1, 0, or NaN for unknown.

        A sixth of the `groups` (calls) is held out to find the number of epochs, the weight of the
        neighbours' vote and each tag's threshold. The model is then trained afresh on everything.
        """
        if not self.parts or set(self.parts) - set(PARTS):
            raise ValueError(f"parts must be some of {PARTS}, not {self.parts}")
        if "neighbours" in self.parts and "sentence" not in self.parts:
            raise ValueError('"neighbours" are found by their vectors, so add the part "sentence"')
        y, weights = np.asarray(y), weights_of(sample_weight, len(X))
        if len(y) != len(X):
            raise ValueError(f"{len(X)} sentences came with {len(y)} labels")
        self.multi_label_ = y.ndim == 2
        self.classes_ = np.arange(y.shape[1]) if self.multi_label_ else np.unique(y)
        targets = (y if self.multi_label_ else y[:, None] == self.classes_).astype(np.float32)
        rows = np.flatnonzero((weights > 0) & ~np.isnan(targets).all(axis=1))
        if not len(rows):
            raise ValueError("There are no labelled sentences to learn from")
        X, groups = X[rows], None if groups is None else np.asarray(groups)[rows]

        self.features_ = Features.fit(X, self.parts, self.context)
        examples = Examples(
            self.features_.inputs(X),
            torch.from_numpy(targets[rows]),
            torch.from_numpy(weights[rows] / weights[rows].mean()).float(),
            self.multi_label_,
        )
        untrained = self.features_.untrained_network(len(self.classes_))
        with torch.random.fork_rng(devices=[]), one_thread():
            torch.manual_seed(self.random_state)
            self._tune(untrained, examples, groups)
            self.network_ = next(islice(epochs(untrained, examples), self.epochs_ - 1, None))
            self.neighbours_ = self._neighbours(examples)
        return self

    def predict_proba(self, X: Corpus) -> NDArray[np.float32]:
        """A column for each tag, or for each of `classes_`."""
        return self.probabilities(self.features_.inputs(X))

    @torch.inference_mode()
    def probabilities(self, inputs: Inputs) -> NDArray[np.float32]:
        logits = self.blend_[0] * self.network_.logits(inputs)
        if self.blend_[1]:
            logits += self.blend_[1] * self.neighbours_.vote(self._own_vectors(inputs))
        return np.asarray((logits.sigmoid() if self.multi_label_ else logits.softmax(1)).numpy())

    def predict(self, X: Corpus) -> NDArray[Any]:
        probabilities = self.predict_proba(X)
        if self.multi_label_:
            return np.asarray(probabilities >= self.thresholds_)
        return np.asarray(self.classes_[probabilities.argmax(axis=1)])

    def explain(self, X: Corpus, column: int) -> list[list[WordWeight]]:
        """Which words of each sentence mattered for a column of `predict_proba`.

        Effects come from the aspect and TF-IDF parts; the others cannot be traced to words.
        """
        inputs = self.features_.inputs(X)
        return [self.explain_row(X, inputs, row, column) for row in range(len(X))]

    @torch.inference_mode()
    def explain_row(self, X: Corpus, inputs: Inputs, row: int, column: int) -> list[WordWeight]:
        return word_weights(X, inputs, row, self.features_, self.network_, column)

    def save(self, folder: Path) -> None:
        fields = self.features_.as_json() | {
            "settings": self.get_params(),
            "multi_label": self.multi_label_,
            "classes": self.classes_.tolist(),
            "epochs": self.epochs_,
            "blend": self.blend_,
        }
        arrays = {name: array.numpy() for name, array in self.network_.state_dict().items()}
        arrays |= self.features_.as_arrays() | {
            "voters": self.neighbours_.voters.half().numpy(),
            "ballots": self.neighbours_.ballots.numpy(),
            "thresholds": self.thresholds_,
        }
        save_model(folder, fields, arrays)

    @classmethod
    def load(cls, folder: Path) -> Self:
        fields, arrays = load_model(folder)
        model = cls(**fields["settings"])
        model.multi_label_, model.classes_ = fields["multi_label"], np.array(fields["classes"])
        model.epochs_, model.blend_ = fields["epochs"], tuple(fields["blend"])
        model.thresholds_ = arrays["thresholds"]
        model.features_ = Features.from_stored(fields, arrays)
        network = model.features_.untrained_network(len(model.classes_)).requires_grad_(False)
        network.load_state_dict({name: torch.tensor(arrays[name]) for name in network.state_dict()})
        model.network_ = network
        model.neighbours_ = Neighbours(
            torch.tensor(arrays["voters"]).float(), torch.tensor(arrays["ballots"])
        )
        return model

    def _tune(self, untrained: Network, examples: Examples, groups: ArrayLike | None) -> None:
        self.epochs_, self.blend_ = self.max_epochs, (1.0, 0.0)
        self.thresholds_ = np.full(len(self.classes_), 0.5)
        held = folds_by_group(groups, len(examples), HELD_OUT_ONE_IN, self.random_state) == 1
        if not held.any():
            return
        training, held_out = examples[np.flatnonzero(~held)], examples[np.flatnonzero(held)]
        self.epochs_, logits = stop_early(untrained, training, held_out, self.max_epochs)
        votes = self._neighbours(training).vote(self._own_vectors(held_out.inputs))
        blends = {(a, b): a * logits + b * votes for a, b in product(NETWORK_WEIGHTS, VOTE_WEIGHTS)}
        self.blend_ = min(blends, key=lambda blend: held_out.loss(blends[blend]))
        if self.multi_label_:
            probabilities = blends[self.blend_].sigmoid()
            columns = zip(held_out.targets.T.numpy(), probabilities.T.numpy(), strict=True)
            weights = held_out.weights.numpy()
            self.thresholds_ = np.array(
                [best_threshold(*column, weights, FOR_PLAIN_F1) for column in columns]
            )

    def _neighbours(self, examples: Examples) -> Neighbours:
        voters = examples if "neighbours" in self.parts else examples[np.arange(0)]
        return Neighbours.fit(self._own_vectors(voters.inputs), voters.targets, voters.weights)

    def _own_vectors(self, inputs: Inputs) -> Tensor:
        """The sentences' vectors without their contexts'."""
        return inputs.vectors[:, : self.features_.centres.shape[1]]


@contextmanager
def one_thread() -> Iterator[None]:
    """Limit torch to one thread within the block.

    The model's steps are tiny, so on a busy machine two threads do little but wait for each other.
    """
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        yield
    finally:
        torch.set_num_threads(threads)
