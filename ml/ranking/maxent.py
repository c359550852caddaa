"""Fitting P(bad), after Zweig et al. 2006, section 3.2.

As there, a decision tree chooses phrases and thresholds. Departures: tags, answers and signals
also enter as plain numbers; the weights are found by L-BFGS instead of iterative scaling; and a
Gaussian prior draws them towards a model that agrees with the reader and the two scores.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import brentq, minimize
from scipy.special import expit, logit
from sklearn.tree import DecisionTreeRegressor

from ml.ranking.features import READER_P_BAD, Feature, FeatureKind, numbers_of, sentences_of
from ml.ranking.labels import MOVE_WEIGHT, Example, Floats, Labels, calls_stood_for
from ml.ranking.phrases import MIN_CALLS, mine_phrases
from ml.ranking.ranker import Term
from ml.ranking.reading import log_odds
from ml.rubric.form import Rubric
from ml.sampling.estimates import BAD_SHARE

# The paper kept 30 features for some 700 calls.
CALLS_PER_SPLIT = 20
MAX_SPLITS = 60
# Before any review, ten points off a score are taken to raise the log-odds by 0.3.
PRIOR_PER_POINT = -0.03
# The reader's log-odds are taken at their word.
PRIOR_FOR_READER = 1.0
SCORE_PENALTY = 4.0
LEVEL_PENALTY = 2.0


class Penalty(NamedTuple):
    """The prior's precision, for standardised numbers and for what the tree chose."""

    numbers: float
    splits: float


@dataclass(frozen=True, slots=True)
class Table:
    """The features' values, with a row for each call. NaN is unknown."""

    features: list[Feature]
    values: NDArray[np.float32]
    stands_for: Floats

    @classmethod
    def of(cls, examples: Sequence[Example], rubric: Rubric) -> "Table":
        rows = [numbers_of(e.rubric or rubric, e.findings) for e in examples]
        features = sorted({feature for row in rows for feature in row})
        numbers = np.array([[row.get(f, np.nan) for f in features] for row in rows], np.float32)
        phrases, said = mine_phrases([example.dialogue for example in examples])
        values = np.hstack([numbers, said])
        speakers = np.array([feature.speaker for feature in features + phrases], str)
        for row, example in zip(values, examples, strict=True):
            heard = {speaker.value for speaker, _ in sentences_of(example.dialogue)}
            row[~np.isin(speakers, ["", *heard])] = np.nan
        return cls(features + phrases, values, calls_stood_for(examples))


@dataclass(frozen=True, slots=True)
class Design:
    """Terms without weights yet, and each call's value of each, centred and divided by `scales`."""

    terms: list[Term]
    values: Floats
    scales: Floats

    @classmethod
    def of(cls, table: Table, splits: Sequence[tuple[int, float]] = ()) -> "Design":
        """Build the terms and their values from a table and the tree's splits.

        This needs no labels, so held-out calls may be among the rows.
        """
        plain = [(c, None) for c, f in enumerate(table.features) if f.kind != FeatureKind.PHRASE]
        terms, columns, scales = [], [], []
        for column, threshold in (*plain, *splits):
            values = table.values[:, column].astype(float)
            known = ~np.isnan(values)
            if known.sum() < MIN_CALLS:
                continue
            if threshold is not None:
                values = (values > threshold).astype(float)
            mean, spread = values[known].mean(), values[known].std()
            if spread < 1e-6:
                continue
            low, high = values[known].min(), values[known].max()
            if threshold is not None or table.features[column].kind in (
                FeatureKind.ANSWER,
                FeatureKind.TAG,
            ):
                # Standardising a rare event would let two or three calls give it a large weight.
                spread = max(spread, 0.4)
            low, high = max(low, mean - 3 * spread), min(high, mean + 3 * spread)
            if table.features[column].kind == FeatureKind.SCORE:
                # Reviewed calls are mostly bad ones, and the good ones need an order too.
                is_reader = table.features[column] == READER_P_BAD
                low, high = (log_odds(0), log_odds(1)) if is_reader else (0, 100)
            values = values.clip(low, high)
            typical = np.average(values[known], weights=table.stands_for[known] + 0.01)
            terms.append(Term(table.features[column], threshold, low, high, float(typical)))
            columns.append(np.where(known, values - typical, 0) / spread)
            scales.append(spread)
        return cls(terms, np.array(columns).reshape(-1, len(table.values)).T, np.array(scales))

    def weighted(self, weights: Floats) -> tuple[Term, ...]:
        pairs = zip(self.terms, (weights / self.scales).tolist(), strict=True)
        return tuple(term._replace(weight=weight) for term, weight in pairs)


def choose_splits(table: Table, labels: Labels, explained: Floats) -> list[tuple[int, float]]:
    """The columns and thresholds at which a tree splits what the log-odds `explained` leave."""
    weights = labels.call_weights
    expected = expit(explained[:, None] + logit(labels.shares))
    surprise = ((labels.below - expected) * labels.weights).sum(axis=1)
    for side, rows in zip((1, -1), labels.moves.T, strict=True):
        np.add.at(surprise, rows, side * MOVE_WEIGHT / 2)
        np.add.at(weights, rows, MOVE_WEIGHT)
    rows = np.flatnonzero(weights)
    kinds = (FeatureKind.METRIC, FeatureKind.PHRASE)
    columns = [column for column, feature in enumerate(table.features) if feature.kind in kinds]
    if not columns or len(rows) < 2 * MIN_CALLS:
        return []
    tree = DecisionTreeRegressor(
        max_leaf_nodes=2 + min(len(rows) // CALLS_PER_SPLIT, MAX_SPLITS),
        min_samples_leaf=max(MIN_CALLS, len(rows) // 100),
        random_state=0,
    )
    tree.fit(
        table.values[np.ix_(rows, np.array(columns))], surprise[rows] / weights[rows], weights[rows]
    )
    nodes = zip(tree.tree_.feature, tree.tree_.threshold, strict=True)
    # An infinite threshold only tells known values from unknown ones.
    return sorted({(columns[f], float(at)) for f, at in nodes if f >= 0 and np.isfinite(at)})


def fit_weights(design: Design, labels: Labels, penalty: Penalty) -> Floats:
    is_score = np.array([term.feature.kind == FeatureKind.SCORE for term in design.terms], bool)
    is_split = np.array([term.threshold is not None for term in design.terms], bool)
    penalties = np.select([is_score, is_split], [SCORE_PENALTY, penalty.splits], penalty.numbers)
    is_reader = np.array([term.feature == READER_P_BAD for term in design.terms], bool)
    slopes = np.select([is_reader, is_score], [PRIOR_FOR_READER, PRIOR_PER_POINT])
    prior = np.concatenate([slopes * design.scales, logit(labels.shares)])
    precision = np.concatenate([penalties, np.full(len(labels.shares), LEVEL_PENALTY)])
    gaps = design.values[labels.moves[:, 0]] - design.values[labels.moves[:, 1]]
    count = len(design.terms)

    def loss(parameters: Floats) -> tuple[float, Floats]:
        weights, levels = parameters[:count], parameters[count:]
        logits, margins = (design.values @ weights)[:, None] + levels, gaps @ weights
        value = (labels.weights * (np.logaddexp(0, logits) - labels.below * logits)).sum()
        value += MOVE_WEIGHT * np.logaddexp(0, -margins).sum()
        errors = labels.weights * (expit(logits) - labels.below)
        slope = design.values.T @ errors.sum(axis=1) - MOVE_WEIGHT * gaps.T @ expit(-margins)
        pull = precision * (parameters - prior)
        return value + pull @ (parameters - prior) / 2, np.append(slope, errors.sum(axis=0)) + pull

    return np.asarray(minimize(loss, prior, jac=True, method="L-BFGS-B", tol=1e-7).x[:count])


def intercept_for(effects: Floats, stands_for: Floats) -> float:
    """The intercept at which a fifth of all calls are bad, however many of those reviewed were."""

    def excess(intercept: float) -> float:
        return float(np.average(expit(effects + intercept), weights=stands_for)) - BAD_SHARE

    return float(brentq(excess, -effects.max() - 10, -effects.min() + 10))
