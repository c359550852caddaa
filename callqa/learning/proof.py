"""What a centre's own reviews say about the queue and the machine's answers."""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import timedelta
from functools import cache, cached_property
from typing import NamedTuple

import numpy as np
from django.utils import timezone

from callqa.accounts.models import User
from callqa.reviews.models import Answer, Prefill, QueueEntry
from callqa.reviews.sampling import reviews_of, sample_of
from callqa.rubrics.models import RubricVersion
from callqa.rubrics.scopes import all_rubrics
from ml.assessment import NO, UNSURE, YES
from ml.rubric.form import YES_OR_NO, Criterion, Rubric
from ml.sampling import estimates, proof
from ml.sampling.agreement import (
    MIN_COMPARISONS,
    Agreement,
    Comparison,
    agreement,
    pooled_agreement,
)
from ml.sampling.scales import on_one_scale, percentiles

PASS_OR_FAIL = Criterion(key="any", title="Any criterion", weight=1, options=YES_OR_NO)
# Enough for an agreement to within four points, however large the centre or long the period.
MOST_COMPARED = 500

# A criterion's key, the machine's answer and the reviewer's.
Answers = list[tuple[str, str, str]]


@dataclass(frozen=True)
class Error:
    """How far a machine score lies from the blind reviewer's, in points."""

    typical: estimates.Estimate
    # Positive where the machine is the more generous.
    bias: estimates.Estimate


@dataclass(frozen=True)
class Group:
    name: str
    reviews: int
    agreement: Agreement
    error: Error | None


class Blind(NamedTuple):
    """A blind review. Only these test the machine: in others its answers were there to accept."""

    pk: int
    prefill: int
    version: int
    automatic_score: float | None
    dialogue_score: float | None
    site: str
    team: str | None
    language: str
    human: estimates.Review


class Proof:
    """Over the calls of the last `days` that a supervisor has; an admin gets the whole centre's."""

    def __init__(self, user: User, days: int) -> None:
        calls = (
            QueueEntry.objects.all() if user.is_admin else QueueEntry.objects.reviewable_by(user)
        )
        self._calls = calls.scorable().filter(date__gte=timezone.now() - timedelta(days=days))

    @cached_property
    def calls(self) -> int:
        return self._calls.count()

    @cached_property
    def _by_call(self) -> dict[int, estimates.Review]:
        return sample_of(self._calls)

    @cached_property
    def sample(self) -> list[estimates.Review]:
        """The reviews, with the scores of every rubric on one scale."""
        series = dict(reviews_of(self._calls).values_list("call", "prefill__version__series"))
        return on_one_scale([*self._by_call.values()], [*map(series.get, self._by_call)])

    @property
    def random_reviews(self) -> int:
        return sum(review.random for review in self.sample)

    @cached_property
    def catch(self) -> proof.Catch | None:
        return proof.catch(self.sample, self.calls)

    @cached_property
    def curves(self) -> proof.Curves | None:
        return proof.curves(self.sample, self.calls)

    def ranks(self) -> list[tuple[float, float, bool]]:
        """The machine's and the reviewers' percentile, 0 being worst, and whether it was drawn."""
        weights = estimates.review_weights(self.sample)
        if not weights.any():
            return []
        human = percentiles([review.score for review in self.sample], weights).tolist()
        return [
            (100 * review.share_ahead, rank, review.random)
            for review, rank in zip(self.sample, human, strict=True)
            if review.share_ahead is not None
        ]

    @cached_property
    def blind(self) -> list[Blind]:
        """The blind reviews of these calls, the newest first."""
        reviews = reviews_of(self._calls).filter(is_blind=True).order_by("-submitted_at", "-pk")
        rows = reviews.values_list(
            *("call", "pk", "prefill", "prefill__version", "prefill__score"),
            *("prefill__taablm_score", "call__site", "call__team__name", "call__language"),
        )
        sample = self._by_call
        return [Blind._make([*row, sample[call]]) for call, *row in rows if call in sample]

    @property
    def compared(self) -> list[Blind]:
        """The newest blind reviews, whose answers are compared with the machine's one by one."""
        return self.blind[:MOST_COMPARED]

    @property
    def automatic_error(self) -> Error | None:
        return _error(self.blind, lambda review: review.automatic_score)

    @property
    def dialogue_error(self) -> Error | None:
        return _error(self.blind, lambda review: review.dialogue_score)

    @cached_property
    def _answers(self) -> dict[int, Answers]:
        given, reviews = defaultdict(list), self.compared
        rows = Answer.objects.filter(review__in=[review.pk for review in reviews])
        for pk, key, value in rows.values_list("review", "criterion", "value"):
            given[pk].append((key, value))
        forms = Prefill.objects.filter(pk__in=[review.prefill for review in reviews])
        machine = {form.pk: form.values for form in forms.only("answers")}
        return {
            r.pk: [(key, machine[r.prefill].get(key, UNSURE), value) for key, value in given[r.pk]]
            for r in reviews
            if r.prefill in machine
        }

    def by_criterion(self) -> list[tuple[Criterion, Agreement]]:
        pairs, comparison = defaultdict(list), cache(Comparison)
        for review in self.compared:
            for key, machine, human in self._answers.get(review.pk, ()):
                pairs[key].append(comparison(machine, human, review.human.weight))
        return [(c, agreement(c, pairs[c.key])) for c in all_rubrics().criteria if c.key in pairs]

    def by_group(self) -> dict[str, list[Group]]:
        versions = RubricVersion.objects.filter(pk__in={review.version for review in self.compared})
        verdicts = {version.pk: _verdicts(version.rubric) for version in versions}
        pooled = {
            r.pk: _as_passes(self._answers.get(r.pk, []), verdicts[r.version], r.human.weight)
            for r in self.compared
        }
        groups = {}
        for kind in ("site", "team", "language"):
            members = defaultdict(list)
            for review in self.blind:
                members[getattr(review, kind) or "None"].append(review)
            groups[kind.title()] = [_group(*each, pooled) for each in sorted(members.items())]
        return groups


def _verdicts(rubric: Rubric) -> dict[tuple[str, str], str]:
    """Each criterion's options as a pass or a failure."""
    return {(c.key, o.key): YES if o == c.best else NO for c in rubric.criteria for o in c.options}


def _as_passes(
    answers: Answers, verdicts: dict[tuple[str, str], str], weight: float
) -> list[Comparison]:
    pairs = Counter(
        (verdicts.get((key, machine), machine), verdicts.get((key, human), human))
        for key, machine, human in answers
    )
    return [each for pair, count in pairs.items() for each in [Comparison(*pair, weight)] * count]


def _group(name: str, reviews: Sequence[Blind], pooled: dict[int, list[Comparison]]) -> Group:
    compared = [pooled[review.pk] for review in reviews if review.pk in pooled]
    error = _error(reviews, lambda review: review.automatic_score)
    return Group(name, len(reviews), pooled_agreement(PASS_OR_FAIL, compared), error)


def _error(reviews: Sequence[Blind], score_of: Callable[[Blind], float | None]) -> Error | None:
    pairs = [(score_of(review), review.human) for review in reviews]
    rows = [(m - human.score, human.weight) for m, human in pairs if m is not None and human.weight]
    if len(rows) < MIN_COMPARISONS:
        return None
    gaps, weights = np.array(rows).T
    return Error(*(estimates.weighted_mean(each, weights) for each in (np.abs(gaps), gaps)))
