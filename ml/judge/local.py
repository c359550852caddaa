"""A small model on this machine, guided by a plan as in Ingle et al. 2024, section 4.1.1.

It departs from the paper in writing nothing: it scores the question and each point of the plan,
these and the question's precedents give the answer, and the synthesis is assembled from the
findings. Its evidence for a point is the lines that are nearest to it in meaning.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from ml.assessment import YES
from ml.dialogue import Dialogue
from ml.judge.adapter import Adapter
from ml.judge.judgement import Finding, Judgement, points_of, supported, unsure
from ml.judge.precedents import Array, Precedents
from ml.judge.probes import is_yes_or_no, option_probes, probes_of
from ml.judge.reader import Reader
from ml.reader.lines import NumberedLine, readable_lines, set_aside_note
from ml.rubric.form import Criterion
from ml.text.encoder import ENGLISH, base_language, encoder_named

# The plan's say in the answer, beside the question's own.
PLAN_SHARE = 0.5
LINES_A_POINT = 2
# Cosines: below the first a line is no evidence, and a second line must be this near the best.
LEAST_NEARNESS = 0.05
NEARLY_AS_NEAR = 0.85


@dataclass(frozen=True, slots=True)
class Learned:
    """All that distillation adds to the model."""

    adapter: Adapter
    precedents: Precedents

    def save(self, folder: Path) -> None:
        self.adapter.save(folder)
        self.precedents.save(folder)

    @classmethod
    def load(cls, folder: Path, device: str) -> "Learned":
        return cls(Adapter.load(folder, device), Precedents.load(folder))


UNTUNED = Learned(Adapter({}), Precedents({}))


class LocalJudge:
    def __init__(self, reader: Reader, learned: Learned = UNTUNED) -> None:
        self._reader, self._learned = reader, learned

    @torch.no_grad()
    def judge(self, dialogue: Dialogue, criteria: Sequence[Criterion]) -> list[Judgement]:
        if base_language(dialogue.language) not in ("", "en"):
            return [unsure("The local judge reads only English.")] * len(criteria)
        lines, note = readable_lines(dialogue), set_aside_note(dialogue)
        probes = [probes_of(criterion) for criterion in criteria]
        every = [probe for own in probes for probe in own]
        reading = self._reader.read(lines, every)
        [odds] = self._reader.log_odds([(reading, every)], self._learned.adapter)
        split = odds.split([len(own) for own in probes])
        leanings = [self._learned.precedents.leaning(criterion, lines) for criterion in criteria]
        found = map(judgement_from, criteria, split, leanings, evidence_for(criteria, lines))
        return [replace(each, synthesis=each.synthesis + note) for each in found]


def option_scores(criterion: Criterion, odds: Tensor) -> Tensor:
    """A logit for each option, from the log-odds of the criterion's probes."""
    options, count = criterion.options, len(option_probes(criterion))
    own, points = odds[:count], odds[count:]
    if is_yes_or_no(criterion):
        own = own * odds.new_tensor([0.5 if option.key == YES else -0.5 for option in options])
    if not len(points):
        return own
    # Points that are met speak for the best option, and points that are missed for the worst.
    low, high = criterion.worst.points, criterion.best.points
    leaning = odds.new_tensor([(o.points - low) / (high - low or 1) - 0.5 for o in options])
    return (1 - PLAN_SHARE) * own + PLAN_SHARE * leaning * points.mean()


def chances_of(criterion: Criterion, odds: Tensor, leaning: Array) -> Tensor:
    return (option_scores(criterion, odds) + odds.new_tensor(leaning)).softmax(0)


def judgement_from(
    criterion: Criterion, odds: Tensor, leaning: Array, evidence: Sequence[tuple[int, ...]]
) -> Judgement:
    chances = chances_of(criterion, odds, leaning)
    option = criterion.options[int(chances.argmax())]
    met = (odds[len(option_probes(criterion)) :] > 0).tolist() or [option == criterion.best]
    findings = tuple(map(Finding, met, evidence))
    synthesis = _synthesis(criterion, findings)
    if chances.argmax() != option_scores(criterion, odds).argmax():
        synthesis += " Earlier answers to this question tipped the balance."
    return supported(Judgement(option.key, float(chances.max()), findings, synthesis))


def _synthesis(criterion: Criterion, findings: Sequence[Finding]) -> str:
    if not criterion.plan:
        return "Answered from the question alone, since it has no plan."
    missed = [p.title for p, found in zip(criterion.plan, findings, strict=True) if not found.met]
    if not missed:
        return "Every point of the plan was met."
    if len(missed) == len(findings):
        return "No point of the plan was met."
    return f"{len(findings) - len(missed)} of {len(findings)} points met. Not: {'; '.join(missed)}."


def evidence_for(
    criteria: Sequence[Criterion], lines: Sequence[NumberedLine]
) -> list[list[tuple[int, ...]]]:
    """For each point of each criterion, the indexes of its utterances."""
    wanted = [[point.description for point in points_of(c)] for c in criteria]
    texts = [line.text for line in lines] + [text for own in wanted for text in own]
    vectors = encoder_named(ENGLISH).encode(texts).astype(np.float32)
    nearness = iter(vectors[len(lines) :] @ vectors[: len(lines)].T)
    return [[_nearest(text, lines, next(nearness)) for text in own] for own in wanted]


def _nearest(
    point: str, lines: Sequence[NumberedLine], nearness: NDArray[np.float32]
) -> tuple[int, ...]:
    # What the customer says of the agent is no evidence of what the agent did.
    if subject := re.match(r"(?i)(?:(?:did|does|has|is|was) )?(?:the )?(agent|customer)\b", point):
        own = np.array([line.speaker == subject[1].lower() for line in lines])
        nearness = np.where(own, nearness, 0) if own.any() else nearness
    least = max(LEAST_NEARNESS, NEARLY_AS_NEAR * nearness.max(initial=0))
    best = np.argsort(-nearness, kind="stable")[:LINES_A_POINT]
    return tuple(sorted(lines[at].index for at in best if nearness[at] >= least))
