"""The one place where answers become a score. Nothing here is rounded."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

from ml.assessment import NOT_APPLICABLE, UNSURE
from ml.rubric.form import AutoFail, Criterion, Rubric, Section, Severity

# An automatic score that covers less of the weight than this is not shown.
MIN_COVERAGE = 0.5


@dataclass(frozen=True, slots=True)
class NodeScore:
    """One row of the arithmetic, such as "Greeting 7.5 / 10". The shares add up to 100."""

    node: Section | Criterion
    # Zero where the row dropped out: `na`, hidden, or not decided yet.
    share: float
    earned: float
    children: tuple["NodeScore", ...] = ()
    # A confirmed auto-fail took this row's points.
    zeroed: bool = False

    @property
    def value(self) -> float | None:
        """The row's own score, from 0 to 100."""
        return 100 * self.earned / self.share if self.share else None


@dataclass(frozen=True, slots=True)
class Score:
    # Over decided answers; none if there are none.
    value: float | None
    without_auto_fail: float | None
    # The part of the applicable weight, from 0 to 1, that is decided.
    coverage: float
    # Criteria whose auto-fail is met. They zero something only when confirmed.
    auto_fails: tuple[str, ...]
    hidden: frozenset[str]
    # Visible criteria that still lack an answer.
    undecided: tuple[str, ...]
    lines: tuple[NodeScore, ...]
    # The failed criteria of critical severity, if the rubric's cap has lowered `value`.
    capped_by: tuple[str, ...] = ()

    @property
    def automatic(self) -> float | None:
        """The value, if enough of the weight is decided for it to mean something."""
        return self.value if round(self.coverage, 9) >= MIN_COVERAGE else None


def score(rubric: Rubric, answers: Mapping[str, str], confirmed: bool = False) -> Score:
    """Score the answers, by criterion key. A missing answer is `unsure`.

    `confirmed` says that a person gave them, so that an auto-fail takes effect.
    """
    hidden = hidden_criteria(rubric, answers)
    applicable = [
        criterion
        for criterion in rubric.criteria
        if criterion.key not in hidden and answers.get(criterion.key) != NOT_APPLICABLE
    ]
    credit = {
        criterion.key: option.points / criterion.best.points
        for criterion in applicable
        if (option := criterion.option(answers.get(criterion.key, UNSURE)))
    }
    failed = [
        criterion
        for criterion in applicable
        if criterion.auto_fail != AutoFail.NONE
        and answers.get(criterion.key) == criterion.worst.key
    ]
    lines = _lines(rubric.children, credit, 100)
    without_auto_fail = value = _total(lines)
    if confirmed and failed:
        whole_form = any(c.auto_fail == AutoFail.FORM or c in rubric.children for c in failed)
        lines = tuple(_zero(line, failed, whole_form) for line in lines)
        value = 0.0 if whole_form else _total(lines)
    critical = tuple(
        c.key
        for c in applicable
        if c.severity == Severity.CRITICAL and answers.get(c.key) == c.worst.key
    )
    cap, uncapped = rubric.critical_cap, value
    if critical and cap is not None and value is not None and without_auto_fail is not None:
        value, without_auto_fail = min(value, cap), min(without_auto_fail, cap)
    decided = {criterion.key: float(criterion.key in credit) for criterion in applicable}
    return Score(
        value=value,
        without_auto_fail=without_auto_fail,
        coverage=(_total(_lines(rubric.children, decided, 100)) or 0) / 100,
        auto_fails=tuple(criterion.key for criterion in failed),
        hidden=hidden,
        undecided=tuple(key for key, is_decided in decided.items() if not is_decided),
        lines=lines,
        capped_by=critical if value != uncapped else (),
    )


def full_marks(rubric: Rubric) -> tuple[NodeScore, ...]:
    """Each row's share when every criterion is asked and applies."""
    return _lines(rubric.children, {criterion.key: 1 for criterion in rubric.criteria}, 100)


def hidden_criteria(rubric: Rubric, answers: Mapping[str, str]) -> frozenset[str]:
    """Conditional criteria whose condition is not met, or rests on a hidden criterion."""
    hidden: set[str] = set()
    for criterion in rubric.criteria:
        condition = criterion.condition
        if condition and (
            condition.criterion in hidden
            or answers.get(condition.criterion) not in condition.answers
        ):
            hidden.add(criterion.key)
    return frozenset(hidden)


def _lines(
    nodes: tuple[Section | Criterion, ...], credit: Mapping[str, float], share: float
) -> tuple[NodeScore, ...]:
    weights = [node.weight if _counts(node, credit) else 0 for node in nodes]
    total = sum(weights) or 1
    return tuple(
        _line(node, credit, share * weight / total)
        for node, weight in zip(nodes, weights, strict=True)
    )


def _line(node: Section | Criterion, credit: Mapping[str, float], share: float) -> NodeScore:
    if isinstance(node, Criterion):
        return NodeScore(node, share, share * credit.get(node.key, 0))
    children = _lines(node.children, credit, share)
    return NodeScore(node, share, sum(child.earned for child in children), children)


def _counts(node: Section | Criterion, credit: Mapping[str, float]) -> bool:
    if isinstance(node, Criterion):
        return node.key in credit
    return any(child.weight and _counts(child, credit) for child in node.children)


def _zero(line: NodeScore, failed: list[Criterion], zeroed: bool) -> NodeScore:
    if isinstance(line.node, Criterion):
        return replace(line, earned=0, zeroed=True) if zeroed else line
    zeroed = zeroed or any(child in failed for child in line.node.children)
    children = tuple(_zero(child, failed, zeroed) for child in line.children)
    return NodeScore(
        line.node, line.share, sum(child.earned for child in children), children, zeroed
    )


def _total(lines: tuple[NodeScore, ...]) -> float | None:
    if not any(line.share for line in lines):
        return None
    # Shares such as thirds carry float dust, which must not put a perfect form under a mark of 100.
    return round(float(sum(line.earned for line in lines)), 9)
