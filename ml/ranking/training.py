"""Training a ranker, and judging one on calls that it has not seen."""

from collections.abc import Sequence
from itertools import product

import numpy as np
from scipy.optimize import nnls
from scipy.special import expit, logit, softmax

from ml.ranking.labels import (
    MOVE_WEIGHT,
    Example,
    Floats,
    Labels,
    Move,
    bad_cutoff,
    calls_stood_for,
    labels_of,
    with_outcomes,
)
from ml.ranking.maxent import Design, Penalty, Table, choose_splits, fit_weights, intercept_for
from ml.ranking.ranker import Blend, Ranker
from ml.ranking.risk import Part, by_reader, mix, rank, score_parts
from ml.rubric.form import Rubric
from ml.sampling.estimates import BAD_SHARE
from ml.tagging.thresholds import folds_by_group

MIN_LABELS = 20
MIN_TO_FIT_BLEND = 100
MIN_TO_JUDGE = 10
FOLDS = 5
PENALTIES = [Penalty(*pair) for pair in product((300, 80, 20, 5), (1000, 150, 25, 4))]
# Used to find what is left for the tree to explain.
FIRST_PENALTY = Penalty(80, 0)
# The held-out loss that a looser prior must save, so that luck alone does not choose it.
LOOSER_COST = 0.25
# The default blend counts as this many calls. No part is ever dropped: it may be the only one.
BLEND_PRIOR = 5
LEAST_BLEND_WEIGHT = 1e-3
# The shares of risk that a ranker might deserve, each with its chance before any evidence.
TRUSTS = {0.0: 0.6, 0.25: 0.1, 0.5: 0.1, 0.75: 0.1, 1.0: 0.1}
# How steeply the log-odds of a bad call might rise with risk, for each standard deviation.
STEEPNESSES = (0.2, 0.4, 0.7, 1.1, 1.7, 2.5, 4.0)


def train_ranker(
    examples: Sequence[Example], moves: Sequence[Move], rubric: Rubric
) -> Ranker | None:
    """Train a ranker from labelled calls and supervisors' moves.

    Returns None with too few labels, or if they do not tell any call from another.
    """
    if not examples:
        return None
    labels = labels_of(examples, moves)
    labelled = labels.call_weights > 0
    if labelled.sum() + len(labels.moves) < MIN_LABELS:
        return None
    if not len(labels.moves) and np.ptp(labels.badness[labelled]) < 1e-9:
        return None
    table, taught = Table.of(examples, rubric), with_outcomes(labels, examples)
    penalty, held_out = _cross_validate(table, taught, labels)
    design = _design(table, taught)
    if not design.terms:
        return None
    weights = fit_weights(design, taught, penalty)
    intercept = intercept_for(design.values @ weights, table.stands_for)

    p_bad = expit(held_out + intercept_for(held_out, table.stands_for))
    parts = [
        (Part(p, {}), *score_parts(example.rubric or rubric, example.findings))
        for p, example in zip(p_bad.tolist(), examples, strict=True)
    ]
    importance = _importance(labels, table.stands_for)
    enough = labelled.sum() >= MIN_TO_FIT_BLEND
    blend = _fit_blend(parts, labels.badness, importance) if enough else Blend()
    risks = np.array([mix(blend, three).value for three in parts])
    untrained = [
        mix(Blend(), (by_reader(example.findings), *three[1:])).value
        for example, three in zip(examples, parts, strict=True)
    ]
    bad = bad_cutoff(examples)
    return Ranker(
        terms=design.weighted(weights),
        intercept=intercept,
        blend=blend,
        trust=_trust(risks, np.array(untrained), labels),
        cutoff=bad.score if bad else None,
        calls=len(examples),
    )


def concordance(
    ranker: Ranker | None, examples: Sequence[Example], moves: Sequence[Move], rubric: Rubric
) -> float | None:
    """How often the worse of two calls gets the higher risk: 0.5 is chance. None with too few.

    This is the figure for promotion. Give both rankers the same calls, which neither has seen.
    """
    risks = [rank(e.dialogue, e.rubric or rubric, e.findings, ranker).value for e in examples]
    return concordance_of([risk or 0.0 for risk in risks], examples, moves)


def concordance_of(
    risks: Sequence[float], examples: Sequence[Example], moves: Sequence[Move]
) -> float | None:
    """The same figure from one risk for each example, such as those of several folds' rankers."""
    if not examples:
        return None
    labels = labels_of(examples, moves)
    return _concordance(np.array(risks), labels, _importance(labels, calls_stood_for(examples)))


def _design(table: Table, labels: Labels) -> Design:
    plain = Design.of(table)
    explained = plain.values @ fit_weights(plain, labels, FIRST_PENALTY)
    return Design.of(table, choose_splits(table, labels, explained))


def _cross_validate(table: Table, taught: Labels, labels: Labels) -> tuple[Penalty, Floats]:
    """The best penalty, and each call's log-odds from a tree and weights that did not see it."""
    calls = len(table.values)
    folds = folds_by_group(None, calls, FOLDS)
    # Where it can, a move's two calls share a fold, so that the move is held out whole.
    for worse, better in labels.moves:
        folds[better] = folds[worse]
    effects = np.zeros((len(PENALTIES), calls))
    for fold in np.unique(folds):
        held, rest = folds == fold, taught.among(folds != fold)
        design = _design(table, rest)
        for row, penalty in enumerate(PENALTIES):
            effects[row, held] = design.values[held] @ fit_weights(design, rest, penalty)
    costs = LOOSER_COST * -np.log(PENALTIES).sum(axis=1)
    best = int(np.argmin([_loss(row, labels) for row in effects] + costs))
    return PENALTIES[best], effects[best]


def _loss(effects: Floats, labels: Labels) -> float:
    """Log loss, with each level put where the reviewed calls, mostly bad ones, have it."""
    totals = labels.weights.sum(axis=0) + 1
    shares = ((labels.weights * labels.below).sum(axis=0) + labels.shares) / totals
    logits = effects[:, None] - effects @ labels.weights / totals + logit(shares)
    margins = effects[labels.moves[:, 0]] - effects[labels.moves[:, 1]]
    levels = (labels.weights * (np.logaddexp(0, logits) - labels.below * logits)).sum()
    return float(levels + MOVE_WEIGHT * np.logaddexp(0, -margins).sum())


def _trust(trained: Floats, untrained: Floats, labels: Labels) -> float:
    """The share of risk that the ranker has earned on held-out calls: its posterior mean.

    It goes by likelihood, not by concordance, which favours any order other than the one that
    picked the calls for review.
    """
    fits = []
    for trust in TRUSTS:
        risks = trust * trained + (1 - trust) * untrained
        spread = risks[labels.call_weights > 0].std() if labels.weights.any() else risks.std()
        fits.append([-_loss(s * risks / max(spread, 1e-6), labels) for s in STEEPNESSES])
    chances = softmax(np.array(fits) + np.log(list(TRUSTS.values()))[:, None]).sum(axis=1)
    return float(chances @ list(TRUSTS))


def _importance(labels: Labels, stands_for: Floats) -> Floats:
    """Each call's weight in fitting and measuring: half by the calls it stands for, half even.

    The first alone would rest on the few random reviews. The second alone would favour any ranker
    other than the one that picked the calls.
    """
    return labels.call_weights * (1 + stands_for) / 2


def _fit_blend(
    parts: Sequence[tuple[Part | None, ...]], badness: Floats, importance: Floats
) -> Blend:
    """Non-negative least squares, drawn towards the default blend."""
    values = np.array([[part.value if part else np.nan for part in three] for three in parts])
    known = ~np.isnan(values) * importance[:, None]
    means = (np.nan_to_num(values) * known).sum(axis=0) / np.maximum(known.sum(axis=0), 1e-9)
    root = np.sqrt(importance)
    prior = BAD_SHARE * np.sqrt(BLEND_PRIOR)
    weights, _ = nnls(
        np.vstack([np.nan_to_num(values - means) * root[:, None], prior * np.eye(len(Blend()))]),
        np.concatenate([badness * root, prior * np.array(Blend())]),
    )
    weights = np.maximum(weights, LEAST_BLEND_WEIGHT)
    return Blend(*(weights / weights.sum()).tolist())


def _concordance(risks: Floats, labels: Labels, importance: Floats) -> float | None:
    """How often the worse of two calls gets the higher risk, or None with too few labels.

    The pairs are the moves, and each two calls on either side of a level.
    """
    if np.count_nonzero(importance) + len(labels.moves) < MIN_TO_JUDGE:
        return None
    _, rows = np.unique(risks, return_inverse=True)
    scale = importance / np.maximum(labels.call_weights, 1e-9)
    margins = risks[labels.moves[:, 0]] - risks[labels.moves[:, 1]]
    right, total = MOVE_WEIGHT * (np.sign(margins) + 1).sum() / 2, MOVE_WEIGHT * len(margins)
    for below, weights in zip(labels.below.T, labels.weights.T * scale, strict=True):
        worse, better = np.bincount(rows, weights * below), np.bincount(rows, weights * (1 - below))
        if (pairs := worse.sum() * better.sum()) > 0:
            right += weights.sum() * worse @ (np.cumsum(better) - better / 2) / pairs
            total += weights.sum()
    return float(right / total) if total else None
