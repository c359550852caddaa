"""Fitting the reader's heads on labelled calls.

Each head is a ridge regression on the model's states, which did better than logistic regression on
so few examples. Its output becomes log-odds by Platt scaling, fitted on what it says of each file's
calls when that file is left out.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.linalg import solve
from sklearn.linear_model import LogisticRegression
from sklearn.utils.extmath import randomized_svd

from ml.assessment import NO, YES
from ml.dialogue import Speaker
from ml.patterns.heads import HEADS
from ml.reader.heads import COMPONENTS, TURN_HEADS, Array, Heads, call_inputs, corroborated
from ml.reader.labelled_calls import LabelledCall
from ml.reader.prompt import turns_of
from ml.reader.reading import NEVER
from ml.reader.states import States

TURN_PENALTY, CLOSING_PENALTY = 0.4, 1.0
# In calibrating, against a whole call's turn. Excerpts hold far more faults than real calls do.
EXCERPT_WEIGHT = 0.3

# For each call, each head's log-odds in each turn.
Odds = list[dict[str, Array]]


@dataclass(frozen=True)
class _Fit:
    # As in `Heads.maps`.
    weights: Array
    # For each row, the log-odds from a fit that left out its file.
    held_out: Array


def fit_heads(calls: Sequence[LabelledCall], states: Sequence[States]) -> Heads:
    return cross_fit(calls, states)[0]


def cross_fit(calls: Sequence[LabelledCall], states: Sequence[States]) -> tuple[Heads, Odds, Array]:
    """The heads, with the held-out log-odds of every turn and of each whole call's `CALL_HEADS`."""
    maps, odds = _fit_turns(calls, states)
    whole = [n for n, call in enumerate(calls) if call.is_whole]
    sources = np.array([calls[n].source for n in whole])
    unsolved = {NO: 1.0, YES: 0.0}
    targets = np.array(
        [(unsolved.get(calls[n].answer("resolved") or "", np.nan), calls[n].is_bad) for n in whole]
    )
    endings = np.vstack([states[n].closing for n in whole])
    closing = _ridge(endings, targets, sources, np.ones(len(whole)), CLOSING_PENALTY)
    inputs = np.stack(
        [call_inputs(odds[n], x) for n, x in zip(whole, closing.held_out, strict=True)]
    )
    combined = np.column_stack([_logistic(inputs, column) for column in targets.T])
    maps |= {"closing": closing.weights, "call": combined}
    languages = sorted({call.dialogue.language for call in calls})
    return Heads(maps, languages), odds, inputs @ combined[:-1] + combined[-1]


def _fit_turns(
    calls: Sequence[LabelledCall], states: Sequence[States]
) -> tuple[dict[str, Array], Odds]:
    turns = [turns_of(call.dialogue) for call in calls]
    labels = [call.turn_labels(own) for call, own in zip(calls, turns, strict=True)]
    odds = [{head: np.full(len(own), NEVER, np.float32) for head in HEADS} for own in turns]
    maps: dict[str, Array] = {}
    for speaker, heads in TURN_HEADS.items():
        rows = [
            (n, at)
            for n, own in enumerate(turns)
            for at, t in enumerate(own)
            if t.speaker == speaker
        ]
        inputs = np.stack([states[n].turns[at] for n, at in rows])
        targets = np.array([[_target(labels[n][at], head) for head in heads] for n, at in rows])
        sources = np.array([calls[n].source for n, _ in rows])
        weights = np.array([1 if calls[n].is_whole else EXCERPT_WEIGHT for n, _ in rows])
        fit = _ridge(inputs, targets, sources, weights, TURN_PENALTY)
        maps[Speaker(speaker).value] = np.hstack([fit.weights, _components(inputs)])
        for (n, at), found in zip(rows, fit.held_out, strict=True):
            for head, value in zip(heads, found, strict=True):
                odds[n][head][at] = max(value, NEVER + 1)
    return maps, [own | {"not_listening": corroborated(own)} for own in odds]


def _target(labels: frozenset[str], head: str) -> float:
    return np.nan if f"{head}?" in labels else head in labels


def _ridge(
    states: NDArray[np.float16],
    targets: NDArray[np.float64],
    sources: NDArray[np.str_],
    weights: NDArray[np.float64],
    penalty: float,
) -> _Fit:
    """A calibrated head for each column of targets, in which NaN is an arguable case."""
    inputs, mean, scale = _standardized(states)
    gram, wanted = inputs @ inputs.T, np.nan_to_num(targets, nan=0.5).astype(np.float32)
    wanted -= wanted.mean(0)

    def dual(rows: NDArray[np.bool_]) -> Array:
        system = gram[np.ix_(rows, rows)] + penalty * np.eye(rows.sum(), dtype=np.float32)
        return np.asarray(solve(system, wanted[rows], assume_a="pos"))

    held_out = np.zeros_like(wanted)
    for source in np.unique(sources):
        rest = sources != source
        held_out[~rest] = gram[np.ix_(~rest, rest)] @ dual(rest)
    slopes, constants = np.column_stack(
        [_logistic(x[:, None], y, weights, 100) for x, y in zip(held_out.T, targets.T, strict=True)]
    )
    direct = inputs.T @ dual(np.ones(len(inputs), bool)) * slopes / scale[:, None]
    return _Fit(_with_constants(direct, mean, constants), held_out * slopes + constants)


def _components(states: NDArray[np.float16]) -> Array:
    """The map to the states' main components, each with a variance of 1."""
    inputs, mean, scale = _standardized(states)
    _, sizes, directions = randomized_svd(inputs, COMPONENTS, random_state=0)
    return _with_constants(directions.T * np.sqrt(len(inputs)) / sizes / scale[:, None], mean, 0)


def _standardized(states: NDArray[np.float16]) -> tuple[Array, Array, Array]:
    """The states with a mean of 0 and rows of about unit length, and the mean and scale used."""
    inputs = states.astype(np.float32)
    mean, scale = inputs.mean(0), (inputs.std(0) + 1e-3) * np.float32(np.sqrt(inputs.shape[1]))
    return (inputs - mean) / scale, mean, scale


def _with_constants(weights: Array, mean: Array, constants: Array | float) -> Array:
    # The constants make up for the weights as they are saved, which is in 16 bits.
    weights = weights.astype(np.float16).astype(np.float32)
    return np.vstack([weights, constants - mean @ weights]).astype(np.float32)


def _logistic(
    inputs: Array,
    targets: NDArray[np.float64],
    weights: NDArray[np.float64] | None = None,
    inverse_penalty: float = 0.1,
) -> Array:
    """The coefficients of a logistic regression on the known targets, and then its constant."""
    known = ~np.isnan(targets)
    if len(set(targets[known])) < 2:
        return np.append(np.zeros(inputs.shape[1]), NEVER).astype(np.float32)
    model = LogisticRegression(C=inverse_penalty)
    model.fit(inputs[known], targets[known], None if weights is None else weights[known])
    return np.append(model.coef_, model.intercept_).astype(np.float32)
