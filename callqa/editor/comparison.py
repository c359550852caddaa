"""What a trial shows: the answers and scores that would change, and agreement with reviewers."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from statistics import fmean

from pydantic import BaseModel

from ml.assess import Form
from ml.assessment import UNSURE
from ml.rubric import arithmetic
from ml.rubric.form import Criterion, Rubric

CALLS_SHOWN = 15
NOT_ASKED = "Not asked"
# Agreement from fewer reviews is shown as a count alone.
REVIEWS_FOR_SHARE = 5


@dataclass(frozen=True, slots=True)
class TriedCall:
    call: int
    # None if no rubric covers the call today.
    before: Form | None
    after: Form
    reviewed_answers: Mapping[str, str]
    reviewed_score: float | None
    has_alert_before: bool
    has_alert_after: bool

    def was_asked(self, key: str) -> bool:
        return self.before is not None and key in self.before.answers

    @property
    def removed(self) -> list[Criterion]:
        """The criteria that are asked of it today, and not in the draft."""
        today = self.before.rubric.criteria if self.before else ()
        return [criterion for criterion in today if criterion.key not in self.after.answers]


class Agreement(BaseModel):
    """The reviewers' answers that the machine also gave an answer to, and those that it matched."""

    answered: int = 0
    agreed: int = 0
    # The reviews that they come from. Others lack the criteria, or the machine was unsure.
    reviews: int = 0

    @property
    def share(self) -> float | None:
        return self.agreed / self.answered if self.reviews >= REVIEWS_FOR_SHARE else None


class Side(BaseModel):
    mean_score: float | None
    passed: float | None
    # Calls. The automatic score does not show them, since only a person zeroes it.
    auto_fails: int = 0
    agreement: Agreement
    # The mean distance from the reviewer's score, over this many reviews.
    score_gap: float | None
    scored_reviews: int = 0


class CriterionResult(BaseModel):
    key: str
    title: str
    is_new: bool
    answers: list[tuple[str, int]]
    # From, to, and in how many calls.
    changes: list[tuple[str, str, int]]
    before: Agreement
    after: Agreement


class CallResult(BaseModel):
    call: int
    before: float | None
    after: float | None
    reviewed: float | None
    # The question, from and to.
    changes: list[tuple[str, str, str]]


class Comparison(BaseModel):
    calls: int
    reviews: int
    # All of them, and those that are to a criterion which only the draft asks, or only today's.
    changed_answers: int
    added_answers: int = 0
    removed_answers: int = 0
    # All of them, and those whose call keeps every answer.
    changed_scores: int
    reweighed_scores: int = 0
    newly_failing: int
    newly_passing: int
    # Calls with any alert, today and under the draft.
    alerts_before: int = 0
    alerts_after: int = 0
    # Calls that the reader has yet to read were left out.
    only_read: bool = False
    before: Side
    after: Side
    criteria: list[CriterionResult]
    # The titles of those that the draft no longer asks.
    removed_criteria: list[str] = []
    most_changed: list[CallResult]


def compare(tried: Sequence[TriedCall], draft: Rubric, only_read: bool) -> Comparison:
    # A call that is too short to score still raises its alerts.
    alerts_before = sum(each.has_alert_before for each in tried)
    alerts_after = sum(each.has_alert_after for each in tried)
    tried = [t for t in tried if not t.after.unscorable or (t.before and not t.before.unscorable)]
    calls = [_call_result(each) for each in tried]
    verdicts = Counter((t.before and t.before.is_passed, t.after.is_passed) for t in tried)
    changed = [call for call in calls if call.changes or _moved(call)]
    criteria = [_criterion_result(criterion, tried) for criterion in draft.criteria]
    removed = [criterion.title for each in tried for criterion in each.removed]
    return Comparison(
        calls=len(tried),
        reviews=sum(bool(each.reviewed_answers) for each in tried),
        changed_answers=sum(len(call.changes) for call in calls),
        added_answers=sum(not each.was_asked(key) for each in tried for key in each.after.answers),
        removed_answers=len(removed),
        changed_scores=sum(_moved(call) > 0 for call in calls),
        reweighed_scores=sum(not call.changes for call in changed),
        newly_failing=verdicts[True, False],
        newly_passing=verdicts[False, True],
        alerts_before=alerts_before,
        alerts_after=alerts_after,
        only_read=only_read,
        before=_side([(each.before, each) for each in tried if each.before]),
        after=_side([(each.after, each) for each in tried]),
        criteria=sorted(criteria, key=lambda each: not (each.changes or each.is_new)),
        removed_criteria=[*dict.fromkeys(removed)],
        most_changed=sorted(changed, key=lambda call: -_moved(call))[:CALLS_SHOWN],
    )


def _moved(call: CallResult) -> float:
    if call.before is None or call.after is None:
        return 0 if call.before == call.after else 100
    return round(abs(call.after - call.before), 6)


def _answer(form: Form | None, key: str) -> str:
    if form is None or key not in form.answers:
        return NOT_ASKED
    return _title(form.rubric.criterion(key), form.answers[key])


def _title(criterion: Criterion, value: str) -> str:
    return criterion.answer_titles.get(value, value.capitalize())


def _change(each: TriedCall, key: str) -> tuple[str, str] | None:
    if each.before and each.before.answers.get(key) == each.after.answers.get(key):
        return None
    return _answer(each.before, key), _answer(each.after, key)


def _call_result(each: TriedCall) -> CallResult:
    return CallResult(
        call=each.call,
        before=each.before.score if each.before else None,
        after=each.after.score,
        reviewed=each.reviewed_score,
        changes=[
            (criterion.title, *change)
            for criterion in (*each.after.rubric.criteria, *each.removed)
            if (change := _change(each, criterion.key))
        ],
    )


def _criterion_result(criterion: Criterion, tried: Sequence[TriedCall]) -> CriterionResult:
    key = criterion.key
    asked = [each for each in tried if each.was_asked(key)]
    changes = Counter(change for each in asked if (change := _change(each, key)))
    return CriterionResult(
        key=key,
        title=criterion.title,
        is_new=not asked,
        answers=Counter(_title(criterion, t.after.answers[key]) for t in tried).most_common(),
        changes=[(*change, count) for change, count in changes.most_common()],
        before=_agreement(((t.before, t) for t in tried if t.before), key),
        after=_agreement(((t.after, t) for t in tried), key),
    )


def _agreement(forms: Iterable[tuple[Form, TriedCall]], only: str = "") -> Agreement:
    compared = [
        (each.call, form.answers[key] == given)
        for form, each in forms
        for key, given in each.reviewed_answers.items()
        if only in ("", key) and form.answers.get(key, UNSURE) != UNSURE
    ]
    return Agreement(
        answered=len(compared),
        agreed=sum(is_same for _, is_same in compared),
        reviews=len({call for call, _ in compared}),
    )


def _side(forms: Sequence[tuple[Form, TriedCall]]) -> Side:
    scores = [(form.score, each.reviewed_score) for form, each in forms if form.score is not None]
    gaps = [abs(score - given) for score, given in scores if given is not None]
    return Side(
        mean_score=_mean([score for score, _ in scores]),
        passed=_mean([bool(form.is_passed) for form, _ in forms if form.score is not None]),
        auto_fails=sum(_has_auto_fail(form) for form, _ in forms),
        agreement=_agreement(forms),
        score_gap=_mean(gaps),
        scored_reviews=len(gaps),
    )


def _has_auto_fail(form: Form) -> bool:
    return bool(arithmetic.score(form.rubric, form.answers).auto_fails)


def _mean(values: Sequence[float]) -> float | None:
    return fmean(values) if values else None
