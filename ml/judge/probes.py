"""A criterion as questions of yes or no for the local model, and their answers as its options."""

import re

import numpy as np
from numpy.typing import NDArray

from ml.assessment import NO, YES
from ml.reader.states import States
from ml.rubric.form import Criterion

# The plan's say in the answer, beside the question's own.
PLAN_SHARE = 0.5
# Guidance is read for every call, so only this many characters of it are.
LONGEST_GUIDANCE = 400
# How many numbers of the model's state are kept for each probe.
STATE_SIZE = 256
_MAY_NOT_APPLY = re.compile(r"(?i)\bn/a\b|not applicable|does not apply")

Array = NDArray[np.float32]


def probes_of(criterion: Criterion) -> list[str]:
    """Its options, then the points of its plan, then whether it applies if its guidance asks."""
    applies = [f'Does "{_question(criterion)}" apply to this call?'] * may_not_apply(criterion)
    return [*_option_probes(criterion), *(point.description for point in criterion.plan), *applies]


def features_of(states: States) -> NDArray[np.float16]:
    """A row for each probe: its log-odds, and then a fixed random projection of its state."""
    size = states.questions.shape[1]
    # Unlike NumPy's newer generators, this one gives the same numbers in every release.
    projection = np.random.RandomState(0).standard_normal((size, STATE_SIZE)) / np.sqrt(size)
    return np.column_stack([states.log_odds, states.questions @ projection]).astype(np.float16)


def may_not_apply(criterion: Criterion) -> bool:
    return bool(_MAY_NOT_APPLY.search(criterion.guidance))


def point_odds(criterion: Criterion, odds: Array) -> Array:
    """Of the probes' log-odds, those of the plan's points."""
    return odds[len(_option_probes(criterion)) :][: len(criterion.plan)]


def option_scores(criterion: Criterion, odds: Array) -> Array:
    """A logit for each option, from the log-odds of the criterion's probes."""
    options = criterion.options
    own, points = odds[: len(_option_probes(criterion))], point_odds(criterion, odds)
    if _is_yes_or_no(criterion):
        own = own * np.array([0.5 if option.key == YES else -0.5 for option in options], np.float32)
    if not len(points):
        return own
    # Points that are met speak for the best option, and points that are missed for the worst.
    low, high = criterion.worst.points, criterion.best.points
    leaning = np.array([(o.points - low) / (high - low) - 0.5 for o in options])
    return np.asarray((1 - PLAN_SHARE) * own + PLAN_SHARE * leaning * points.mean(), np.float32)


def _is_yes_or_no(criterion: Criterion) -> bool:
    return {option.key for option in criterion.options} == {YES, NO}


def _question(criterion: Criterion) -> str:
    guidance = criterion.guidance[:LONGEST_GUIDANCE]
    return f"{criterion.title} ({guidance})" if guidance else criterion.title


def _option_probes(criterion: Criterion) -> list[str]:
    if _is_yes_or_no(criterion):
        return [_question(criterion)]
    return [f'{_question(criterion)} Is the answer "{o.title}"?' for o in criterion.options]
