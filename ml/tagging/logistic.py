"""Logistic regression on stemmed n-grams (Brunello et al., "A combined approach to the analysis of
speech conversations in a contact center domain", section 6.4).

Departures: stop words stay, because "can you" and "not" are what many tags turn on; one model
reads 1- to 3-grams together; and terms are selected by chi-squared, with an L2 penalty to handle
the redundancy that the paper's subset search removes.
"""

from pathlib import Path
from typing import Self

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array
from scipy.special import expit, logit
from sklearn.linear_model import LogisticRegression

from ml.tagging.binary import BinaryTagger
from ml.tagging.corpus import Corpus, spellings
from ml.tagging.storage import load_model, save_model
from ml.text.terms import TermCounts, ngrams


class LogisticTagger(BinaryTagger):
    def __init__(self, max_terms: int = 4000, C: float = 0.5) -> None:
        self.max_terms = max_terms
        self.C = C

    def top_terms(self, count: int = 15) -> list[tuple[str, float]]:
        """The terms that move the log-odds most, towards the tag (+) or away from it (-)."""
        terms = list(self.vocabulary_)
        return [
            (
                " ".join(self.spellings_.get(stem, stem) for stem in terms[column].split()),
                float(self.coef_[column]),
            )
            for column in np.argsort(-np.abs(self.coef_), kind="stable")[:count]
        ]

    def save(self, folder: Path) -> None:
        fields = {
            "settings": self.get_params(),
            "terms": list(self.vocabulary_),
            "spellings": self.spellings_,
            "intercept": self.intercept_,
            "threshold": self.threshold_,
        }
        save_model(folder, fields, {"coef": self.coef_})

    @classmethod
    def load(cls, folder: Path) -> Self:
        fields, arrays = load_model(folder)
        model = cls(**fields["settings"])
        model.vocabulary_ = {term: column for column, term in enumerate(fields["terms"])}
        model.spellings_ = fields["spellings"]
        model.coef_, model.intercept_ = arrays["coef"], fields["intercept"]
        model.threshold_ = fields["threshold"]
        return model

    def _learn(self, X: Corpus, truth: NDArray[np.bool_], weights: NDArray[np.float64]) -> None:
        counts = X.derived(_stemmed_ngrams)
        columns = np.flatnonzero(counts.sentences_with_term() >= 2)
        if truth.all() or not truth.any() or not len(columns):
            columns, self.coef_ = columns[:0], np.zeros(0)
            self.intercept_ = float(logit((weights @ truth + 0.5) / (weights.sum() + 1)))
        else:
            strength = _chi_squared(counts.matrix, truth, weights)[columns]
            columns = columns[np.argsort(-strength, kind="stable")[: self.max_terms]]
            regression = LogisticRegression(C=self.C, max_iter=500, tol=1e-4)
            regression.fit(counts.matrix[:, columns].astype(float), truth, weights)
            self.coef_, self.intercept_ = regression.coef_[0], float(regression.intercept_[0])
        self.vocabulary_ = {
            counts.terms[column]: position for position, column in enumerate(columns)
        }
        self.spellings_ = spellings(X, self.vocabulary_)

    def _probabilities(self, X: Corpus) -> NDArray[np.float64]:
        rows, columns, _ = X.derived(_stemmed_ngrams).in_vocabulary(self.vocabulary_)
        return np.asarray(expit(np.bincount(rows, self.coef_[columns], len(X)) + self.intercept_))


def _stemmed_ngrams(corpus: Corpus) -> TermCounts:
    return TermCounts.of(dict.fromkeys(ngrams(stems, 3)) for stems in corpus.stems)


def _chi_squared(
    present: csr_array, truth: NDArray[np.bool_], weights: NDArray[np.float64]
) -> NDArray[np.float64]:
    """Each term's weighted chi-squared statistic, up to a constant factor.

    scikit-learn's `chi2` takes no sample weights.
    """
    with_term = weights @ present
    excess = (weights * truth) @ present - with_term * np.average(truth, weights=weights)
    return np.asarray(excess**2 / (with_term * (1 - with_term / weights.sum()) + 1e-9))
