"""Fitting a scorecard: logistic regression on the TF-IDF of a dialogue's words and steps.

This is not in Schmitt, Hank and Liscombe. Most words say too little to earn a rule, but together
they say as much as the rules do, and the two err on different dialogues.
"""

from collections.abc import Sequence

import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import StratifiedKFold

from ml.escalation.conditions import FEWEST_USES, Flags, Floats, Indices
from ml.escalation.rules import Facts, Scorecard, terms_of
from ml.escalation.slipper import calibrate

MOST_TERMS = 5000


def fit_scorecard(
    examples: Sequence[Facts], failed: Flags, wholes: Sequence[Facts], folds: int
) -> tuple[Scorecard, Floats]:
    """A scorecard, and what it adds to each example's log-odds when fitted without it.

    `wholes`, which may be empty, are the same dialogues as they went on. What a caller says late
    in one failed call, another says early, so they teach as much as the examples do.
    """
    count, nothing = len(examples), (Scorecard({}), np.zeros(len(examples)))
    if (folds := min(folds, int(failed.sum()), int((~failed).sum()))) < 2:
        return nothing
    copies = 2 if wholes else 1
    # As for rules, a word must be in several dialogues, though each may be here twice.
    fewest = copies * (FEWEST_USES - 1) + 1
    tfidf = TfidfVectorizer(analyzer=terms_of, min_df=fewest, max_features=MOST_TERMS)
    try:
        inputs = tfidf.fit_transform([*examples, *wholes])
    except ValueError:  # No term is common enough.
        return nothing

    def weights_from(rows: Indices) -> Floats:
        both = np.concatenate([rows + copy * count for copy in range(copies)])
        model = LogisticRegression(C=1 / copies, class_weight="balanced", solver="liblinear")
        return np.asarray(model.fit(inputs[both], failed[both % count]).coef_[0])

    held_out = np.zeros(count)
    for rest, held in StratifiedKFold(folds, shuffle=True, random_state=0).split(failed, failed):
        # Centred, since each fold's model has a level of its own.
        sums = inputs[:count] @ weights_from(rest)
        held_out[held] = sums[held] - sums.mean()
    _, scale, _ = calibrate(held_out, failed)
    weights = scale * weights_from(np.arange(count))
    terms = zip(tfidf.get_feature_names_out(), tfidf.idf_.tolist(), weights.tolist(), strict=True)
    level = float((inputs[:count] @ weights).mean())
    return Scorecard({term: (idf, weight) for term, idf, weight in terms}, -level), scale * held_out
