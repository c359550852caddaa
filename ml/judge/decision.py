"""From the local model's features for a question to its judgement. This needs no model.

The plan guides it as in Ingle et al. 2024, section 4.1.1, but nothing is written: the question and
each point are scored, and the synthesis is assembled from the findings.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit, softmax

from ml.assessment import NOT_APPLICABLE
from ml.judge.judgement import Finding, Judgement, supported
from ml.judge.precedents import Precedents
from ml.judge.probes import may_not_apply, option_scores, point_odds
from ml.reader.lines import NumberedLine
from ml.rubric.form import Criterion


def decide(
    criterion: Criterion,
    features: NDArray[np.float16],
    lines: Sequence[NumberedLine],
    evidence: Sequence[tuple[int, ...]],
    precedents: Precedents,
) -> Judgement:
    """`features` has a row for each probe: its log-odds, and then its components."""
    odds = features[:, 0].astype(np.float32)
    if may_not_apply(criterion) and not criterion.na_when and odds[-1] < 0:
        synthesis = "Nothing in the call makes this question apply."
        return Judgement(NOT_APPLICABLE, float(expit(-odds[-1])), (), synthesis, features=features)
    chances = chances_of(criterion, features, lines, precedents)
    option = criterion.options[int(chances.argmax())]
    met = (point_odds(criterion, odds) > 0).tolist() or [option == criterion.best]
    findings = tuple(map(Finding, met, evidence))
    synthesis = _synthesis(criterion, findings)
    if chances.argmax() != option_scores(criterion, odds).argmax():
        synthesis += " Earlier answers to this question tipped the balance."
    found = supported(Judgement(option.key, float(chances.max()), findings, synthesis))
    return replace(found, features=features)


def chances_of(
    criterion: Criterion,
    features: NDArray[np.float16],
    lines: Sequence[NumberedLine],
    precedents: Precedents,
) -> NDArray[np.float32]:
    """The probability of each of the criterion's options."""
    scores = option_scores(criterion, features[:, 0].astype(np.float32))
    return np.asarray(softmax(scores + precedents.leaning(criterion, lines, features)), np.float32)


def _synthesis(criterion: Criterion, findings: Sequence[Finding]) -> str:
    if not criterion.plan:
        return "Answered from the question alone, since it has no plan."
    missed = [p.title for p, found in zip(criterion.plan, findings, strict=True) if not found.met]
    if not missed:
        return "Every point of the plan was met."
    if len(missed) == len(findings):
        return "No point of the plan was met."
    return f"{len(findings) - len(missed)} of {len(findings)} points met. Not: {'; '.join(missed)}."
