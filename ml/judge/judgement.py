"""What a judge says about one question on one call."""

import hashlib
import json
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from ml.assessment import UNSURE, Method
from ml.dialogue import Dialogue
from ml.patterns.tags import TagKind, lineage
from ml.reader.reading import Reading
from ml.rubric.form import AutoFail, Criterion, PlanPoint, Rubric
from ml.rubric.rules import tags_in

MAX_LINES_A_POINT = 3


@dataclass(frozen=True, slots=True)
class Finding:
    """Whether a point of the plan was met, and the indexes of the utterances that bear on it."""

    met: bool
    lines: tuple[int, ...] = ()


@dataclass(frozen=True, slots=True)
class Judgement:
    value: str
    confidence: float | None = None
    # One for each of the criterion's `points_of`, or none if the reply could not be used.
    findings: tuple[Finding, ...] = ()
    # A sentence or two, and never a quotation from the call.
    synthesis: str = ""
    # Until its judge has proved itself on the question, a judgement is only a suggestion.
    is_trusted: bool = False
    # A local model's row for each of the question's probes, from which it can be decided again.
    features: NDArray[np.float16] | None = field(default=None, compare=False, repr=False)

    @property
    def lines(self) -> list[int]:
        return sorted({line for finding in self.findings for line in finding.lines})


class Reader(Protocol):
    def read(
        self,
        dialogue: Dialogue,
        criteria: Sequence[Criterion],
        *,
        with_turns: bool = True,
        suspects: Collection[int] = (),
    ) -> tuple[Reading | None, list[Judgement]]:
        """Read a redacted call's turns, if `with_turns`, and judge each criterion.

        `suspects` are utterances that a judge must see, even if it cannot take in the whole call.
        """


def unsure(why: str) -> Judgement:
    return Judgement(UNSURE, synthesis=why)


def supported(judgement: Judgement) -> Judgement:
    if judgement.lines or judgement.value == UNSURE:
        return judgement
    return unsure("The judge could point to nothing in the call that bears on this.")


def points_of(criterion: Criterion) -> tuple[PlanPoint, ...]:
    """Without a plan, evidence is gathered for the question as a whole."""
    whole = PlanPoint(title="The question", description=criterion.title)
    return criterion.plan or (whole,)


def question_digest(criterion: Criterion) -> str:
    """A hash of all that the judge is told of a criterion, and so not of its weight or severity."""
    told = criterion.model_dump(mode="json", include={"key", "title", "guidance", "plan"})
    options = [(option.key, option.title, option.points) for option in criterion.options]
    return hashlib.sha256(json.dumps([told, options], sort_keys=True).encode()).hexdigest()[:32]


def questions_in(rubric: Rubric) -> dict[str, Criterion]:
    """The criteria that the judge answers, by their digests."""
    return {question_digest(c): c for c in rubric.criteria if c.method == Method.JUDGE}


def asked_in(rubric: Rubric) -> dict[str, Criterion]:
    """Every criterion that is put to the reader as a question, by its digest."""
    confirmed = (c for c in rubric.criteria if needs_confirming(c, rubric))
    return questions_in(rubric) | {question_digest(c): c for c in confirmed}


def needs_confirming(criterion: Criterion, rubric: Rubric) -> bool:
    """Whether an auto-fail could rest on a tag that the reader does not check in its context."""
    if criterion.auto_fail == AutoFail.NONE or criterion.method == Method.PERSON:
        return False
    parents = {tag.key: tag.parent for tag in rubric.tags}
    # The phrases of something wanted count without the reader's word, even if it has a head.
    by_phrases = (tag for tag in rubric.tags if not tag.head or tag.kind == TagKind.WANTED)
    unchecked = {key for tag in by_phrases for key in lineage(tag.key, parents)}
    unchecked |= {module.key for module in rubric.modules}
    return not unchecked.isdisjoint(tags_in(criterion.deciding_rules))
