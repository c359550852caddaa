"""Fitting a scorecard: logistic regression on the TF-IDF of a dialogue's words, steps and amounts.

This is not in Schmitt, Hank and Liscombe. Most words say too little to earn a rule, but together
they say as much as the rules do, and the two err on different dialogues.
"""

from collections import Counter
from collections.abc import Sequence
from itertools import chain

import numpy as np
from scipy.special import log_expit, logit
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import StratifiedKFold
from sklearn.preprocessing import normalize

from ml.escalation.conditions import FEWEST_USES, Flags, Floats, Indices
from ml.escalation.rules import Scorecard
from ml.escalation.slipper import calibrate

MOST_TERMS = 5000
# By chance alone, a fitted scale seldom raises the log-likelihood by more than this.
CHANCE_GAIN = 2.0

# A dialogue's terms after the turn in question, and then after some of its later turns.
Snapshots = Sequence[Sequence[str]]


def fit_scorecard(
    dialogues: Sequence[Snapshots], failed: Flags, folds: int
) -> tuple[Scorecard, Floats] | None:
    """A scorecard, and what it adds to each dialogue's log-odds when fitted without that one.

    What a caller says late in one failed call, another says early, so later snapshots teach as much
    as the first. A dialogue's snapshots share one vote, or their number would tell its length.
    """
    folds, terms = min(folds, int(failed.sum()), int((~failed).sum())), _common_terms(dialogues)
    if folds < 2 or not terms:
        return None
    sizes = np.array([len(snapshots) for snapshots in dialogues])
    owners = np.repeat(np.arange(len(sizes)), sizes)
    votes = 1 / sizes[owners]
    counts = CountVectorizer(analyzer=iter, vocabulary=terms).transform(chain(*dialogues))
    idf = np.log((1 + len(sizes)) / (1 + counts.T @ votes)) + 1
    inputs = normalize(counts.multiply(idf).tocsr())
    firsts = inputs[sizes.cumsum() - sizes]

    def weights_from(chosen: Indices) -> Floats:
        rows = np.flatnonzero(np.isin(owners, chosen))
        model = LogisticRegression(class_weight="balanced", solver="liblinear")
        return np.asarray(model.fit(inputs[rows], failed[owners[rows]], votes[rows]).coef_[0])

    held_out = np.zeros(len(sizes))
    for rest, held in StratifiedKFold(folds, shuffle=True, random_state=0).split(failed, failed):
        # Centred, since each fold's model has a level of its own.
        sums = firsts @ weights_from(rest)
        held_out[held] = sums[held] - sums.mean()
    scale = _scale(held_out, failed)
    weights = scale * weights_from(np.arange(len(sizes)))
    by_term = dict(zip(terms, zip(idf.tolist(), weights.tolist(), strict=True), strict=True))
    return Scorecard(by_term, -float((firsts @ weights).mean())), scale * held_out


def _scale(held_out: Floats, failed: Flags) -> float:
    """Platt's scale, as far as it is clearly better than 1. On weak signals it is mostly noise."""
    loss, scale, _ = calibrate(held_out, failed)
    odds = held_out + logit(failed.mean())
    gain = -float(log_expit(np.where(failed, odds, -odds)).sum()) - loss * len(failed)
    return 1 + (scale - 1) * (1 - CHANCE_GAIN / max(gain, CHANCE_GAIN))


def _common_terms(dialogues: Sequence[Snapshots]) -> list[str]:
    """As for rules, a term must be in several dialogues, however many snapshots have it."""
    uses = Counter(chain.from_iterable(set(chain(*snapshots)) for snapshots in dialogues))
    common = (term for term, count in uses.items() if count >= FEWEST_USES)
    return sorted(common, key=lambda term: (-uses[term], term))[:MOST_TERMS]
