"""What to talk about in a one-to-one, and whether talking about it helped."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from callqa.accounts.models import User
from callqa.calls.models import Call, Utterance
from callqa.coaching.scores import recent
from callqa.reviews.models import Prefill, QueueEntry, QueueEntryQuerySet, Review
from callqa.reviews.queue_entries import SEVERITIES
from ml.assessment import UNSURE
from ml.rubric.arithmetic import hidden_criteria
from ml.rubric.form import AutoFail, Criterion

DAYS = 30
LATEST_CALLS = 150
WEAKEST = 3
CLIPS = 3


@dataclass(frozen=True)
class Verdict:
    """One criterion on one call, by the review if there is one and else by the machine."""

    prefill: Prefill
    criterion: Criterion
    is_met: bool
    is_reviewed: bool


@dataclass(frozen=True)
class Clip:
    call: Call
    is_reviewed: bool
    note: str
    line: Utterance | None
    stretch: tuple[float, float] | None


@dataclass(frozen=True)
class Rate:
    met: int
    calls: int

    @classmethod
    def of(cls, verdicts: Sequence[Verdict]) -> "Rate":
        return cls(sum(verdict.is_met for verdict in verdicts), len(verdicts))

    @property
    def share(self) -> float | None:
        return self.met / self.calls if self.calls else None


@dataclass(frozen=True)
class Weakness:
    criterion: Criterion
    rate: Rate
    clips: list[Clip]
    good_example: Clip | None


def weaknesses(agent: User, coach: User) -> list[Weakness]:
    """Confirmed auto-fails, then what is missed most often, graver criteria counting for more."""
    calls = recent(QueueEntry.objects.reviewable_by(coach), DAYS)
    own = _by_criterion(calls.filter(agent=agent))
    missed = {key: [v for v in found if not v.is_met] for key, found in own.items()}
    weakest = sorted(
        filter(missed.get, own),
        key=lambda key: (not _has_auto_fail(missed[key]), -_cost(missed[key], own[key])),
    )
    colleagues = _by_criterion(calls.filter(team=agent.team).exclude(agent=agent))
    return [
        Weakness(
            own[key][0].criterion,
            Rate.of(own[key]),
            [_clip(verdict) for verdict in sorted(missed[key], key=_persuasion)[:CLIPS]],
            _good_example([*own[key], *colleagues[key]]),
        )
        for key in weakest[:WEAKEST]
    ]


def _has_auto_fail(missed: Sequence[Verdict]) -> bool:
    return any(v.is_reviewed and v.criterion.auto_fail != AutoFail.NONE for v in missed)


def _cost(missed: Sequence[Verdict], asked: Sequence[Verdict]) -> float:
    # The added calls keep one miss out of one from topping the list.
    return len(missed) / (len(asked) + 3) * SEVERITIES[missed[0].criterion.severity]


def _persuasion(verdict: Verdict) -> tuple[bool, bool, bool]:
    """A sort key that puts the most convincing examples first.

    It prefers those confirmed by a person, then those with evidence, then those with audio.
    """
    answer = verdict.prefill.answers[verdict.criterion.key]
    return not verdict.is_reviewed, not answer["evidence"], not verdict.prefill.call.has_audio


def _good_example(verdicts: Sequence[Verdict]) -> Clip | None:
    def shows_it(verdict: Verdict) -> bool:
        answer = verdict.prefill.answers[verdict.criterion.key]
        return verdict.is_met and answer["value"] == verdict.criterion.best.key

    best = min(filter(shows_it, verdicts), key=lambda v: _persuasion(v)[::-1], default=None)
    return _clip(best) if best else None


def _clip(verdict: Verdict) -> Clip:
    answer = verdict.prefill.answers[verdict.criterion.key]
    is_overruled = answer["value"] == UNSURE or verdict.is_met != (
        answer["value"] == verdict.criterion.best.key
    )
    call = Call.objects.select_related("agent").get(pk=verdict.prefill.call_id)
    if is_overruled:
        return Clip(call, True, "", None, None)
    line = Utterance.objects.get(pk=answer["evidence"][0][0]) if answer["evidence"] else None
    stretch = answer["stretch"]
    if line and line.start is not None and not stretch:
        # Evidence that runs on over the next sentences is one turn, so the clip holds all of it.
        last = line
        for each in Utterance.objects.filter(pk__in=[span[0] for span in answer["evidence"][1:]]):
            last = each if each.position == last.position + 1 else last
        stretch = (max(0, line.start - 1), (last.end or last.start or line.start) + 1)
    return Clip(call, verdict.is_reviewed, answer["note"], line, stretch)


def _by_criterion(calls: QueueEntryQuerySet) -> defaultdict[str, list[Verdict]]:
    found = defaultdict(list)
    for verdict in _verdicts(
        list(calls.order_by("-date").values_list("pk", flat=True)[:LATEST_CALLS])
    ):
        found[verdict.criterion.key].append(verdict)
    return found


def _verdicts(ids: list[int]) -> Iterator[Verdict]:
    submitted = Review.objects.submitted().filter(call__in=ids).prefetch_related("answers")
    reviews = {review.call_id: review for review in submitted}
    prefills = Prefill.objects.filter(call__in=ids, is_current=True).select_related("call")
    prefills = prefills.only("answers", "version", "call__has_audio").prefetch_related("version")
    # Worked out once for each version, and not for each of thousands of answers.
    asked: dict[int, list[tuple[Criterion, dict[str, bool]]]] = {}
    for prefill in prefills.order_by("-call"):
        rubric, review = prefill.version.rubric, reviews.get(prefill.call_id)
        if prefill.version_id not in asked:
            asked[prefill.version_id] = [
                (c, {option.key: option == c.best for option in c.options}) for c in rubric.criteria
            ]
        values = (review or prefill).values
        hidden = hidden_criteria(rubric, values)
        for criterion, is_met in asked[prefill.version_id]:
            value = values.get(criterion.key)
            if value in is_met and criterion.key not in hidden:
                yield Verdict(prefill, criterion, is_met[value], review is not None)
