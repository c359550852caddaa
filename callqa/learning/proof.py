"""What a centre's own reviews say about the queue and the machine's answers."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import timedelta
from functools import cache, cached_property
from typing import Any

import numpy as np
from django.utils import timezone
from numpy.typing import NDArray

from callqa.accounts.models import User
from callqa.columns import columns_of
from callqa.reports.periods import Period
from callqa.reports.rollups import TEAM
from callqa.reports.selection import Selection
from callqa.reports.summing import Summing
from callqa.reviews.chances import chances_of
from callqa.reviews.models import Answer, Prefill, QueueEntry
from callqa.reviews.queue import dawn
from callqa.reviews.sampling import reviews_of
from callqa.rubrics.models import RubricVersion
from callqa.rubrics.scopes import all_rubrics
from ml.assessment import NO, UNSURE, YES
from ml.rubric.form import YES_OR_NO, Criterion, Rubric
from ml.sampling import estimates, proof
from ml.sampling.agreement import (
    MIN_COMPARISONS,
    Agreement,
    outcome_of,
    pooled_agreement,
)
from ml.sampling.draws import RANDOM_PICKS, How, weights
from ml.sampling.scales import percentiles, scores_on_one_scale

PASS_OR_FAIL = Criterion(key="any", title="Any criterion", weight=1, options=YES_OR_NO)
# Enough for an agreement to within four points, however large the centre or long the period.
MOST_COMPARED = 500

AUTOMATIC, DIALOGUE, VERSION = "prefill__score", "prefill__taablm_score", "prefill__version"
GROUPINGS = {"Site": "call__site", "Team": "call__team__name", "Language": "call__language"}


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


class Proof:
    """Over the calls of the last `days` that a supervisor has; an admin gets the whole centre's."""

    def __init__(self, user: User, days: int) -> None:
        calls = (
            QueueEntry.objects.all() if user.is_admin else QueueEntry.objects.reviewable_by(user)
        )
        today = timezone.localdate()
        self._user, self._period = user, Period(today - timedelta(days=days), today)
        calls = calls.scorable().filter(date__gte=dawn(self._period.first))
        self._reviews = reviews_of(calls).exclude(score=None)

    @cached_property
    def calls(self) -> int:
        """From the reports' rollups, since counting a year's rows takes three times as long."""
        period, is_admin = self._period, self._user.is_admin
        selection = Selection(since=period.first, until=period.last)
        summing = Summing(self._user, selection, [period.quarters], is_totals=is_admin)
        teams = summing.by_key(TEAM, ["scorable"], with_own=is_admin)
        return sum(sums["scorable_count"] for sums in teams.values())

    @cached_property
    def _table(self) -> dict[str, NDArray[Any]]:
        """A row for each scored review, in the order of the calls' ids."""
        numbers = ["call", "score", "chance", "share_ahead", AUTOMATIC, DIALOGUE, VERSION]
        others = ["pick", "is_blind", *GROUPINGS.values()]
        columns = columns_of(self._reviews, numbers, others)
        order = np.argsort(columns[0])
        return {name: each[order] for name, each in zip(numbers + others, columns, strict=True)}

    @cached_property
    def _versions(self) -> dict[int, RubricVersion]:
        return RubricVersion.objects.in_bulk(np.unique(self._table[VERSION]).astype(int).tolist())

    @cached_property
    def sample(self) -> estimates.Reviews:
        """The reviews, with the scores of every rubric on one scale."""
        table, picks = self._table, self._table["pick"].astype(str)
        reviews = estimates.Reviews(
            scores=table["score"],
            weights=weights(picks, np.nan_to_num(table["chance"]), chances_of(table["call"])),
            random=np.isin(picks, RANDOM_PICKS),
            shares_ahead=table["share_ahead"],
            by_hand=picks == How.HAND.value,
        )
        versions, rows = np.unique(table[VERSION], return_inverse=True)
        series = np.array([self._versions[pk].series_id for pk in versions])[rows]
        return replace(reviews, scores=scores_on_one_scale(reviews, series))

    @property
    def random_reviews(self) -> int:
        return int(self.sample.random.sum())

    @cached_property
    def catch(self) -> proof.Catch | None:
        return proof.catch(self.sample, self.calls)

    @cached_property
    def curves(self) -> proof.Curves | None:
        return proof.curves(self.sample, self.calls)

    def ranks(self, *, is_drawn: bool) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
        """The machine's and the reviewers' percentiles, 0 being worst, of drawn or picked calls."""
        sample, counted = self.sample, estimates.review_weights(self.sample)
        if not counted.any():
            return np.empty(0), np.empty(0)
        is_shown = (sample.random == is_drawn) & ~np.isnan(sample.shares_ahead)
        return 100 * sample.shares_ahead[is_shown], percentiles(sample.scores, counted)[is_shown]

    @cached_property
    def blind(self) -> NDArray[np.intp]:
        """The rows of the blind reviews.

        Only these test the machine: in others its answers were there to accept.
        """
        return np.flatnonzero(self._table["is_blind"])

    @cached_property
    def compared(self) -> list[tuple[int, int, int]]:
        """The newest blind reviews, whose answers are compared with the machine's one by one.

        Each is its row, its id and the id of its pre-filled form.
        """
        newest = self._reviews.filter(is_blind=True).order_by("-submitted_at", "-pk")
        rows = dict(zip(self._table["call"][self.blind].tolist(), self.blind.tolist(), strict=True))
        found = newest.values_list("call", "pk", "prefill")[:MOST_COMPARED]
        return [(rows[call], pk, prefill) for call, pk, prefill in found if call in rows]

    @property
    def automatic_error(self) -> Error | None:
        return self._error(self.blind, AUTOMATIC)

    @property
    def dialogue_error(self) -> Error | None:
        return self._error(self.blind, DIALOGUE)

    def _error(self, rows: NDArray[np.intp], machine: str) -> Error | None:
        gaps = self._table[machine][rows] - self._table["score"][rows]
        counts = ~np.isnan(gaps) & (self.sample.weights[rows] > 0)
        if counts.sum() < MIN_COMPARISONS:
            return None
        gaps, counted = gaps[counts], self.sample.weights[rows[counts]]
        return Error(*(estimates.weighted_mean(each, counted) for each in (np.abs(gaps), gaps)))

    @cached_property
    def _answers(self) -> dict[tuple[int, str, str, str], list[int]]:
        """The rows of the compared reviews, by rubric version, criterion and the two answers."""
        forms = Prefill.objects.filter(pk__in=[prefill for *_, prefill in self.compared])
        machine = dict(forms.values_list("pk", "answers"))
        known = {
            pk: (row, int(self._table[VERSION][row]), machine[prefill])
            for row, pk, prefill in self.compared
            if prefill in machine
        }
        found = defaultdict(list)
        given = columns_of(
            Answer.objects.filter(review__in=known), ["review"], ["criterion", "value"]
        )
        for pk, key, human in zip(*(each.tolist() for each in given), strict=True):
            row, version, answers = known[pk]
            found[version, key, answers[key]["value"] if key in answers else UNSURE, human].append(
                row
            )
        return found

    def by_criterion(self) -> Iterator[tuple[Criterion, Agreement]]:
        for criterion in all_rubrics().criteria:
            own = {pair: rows for pair, rows in self._answers.items() if pair[1] == criterion.key}
            if own:
                kinds = [outcome_of(criterion, *pair[2:]) for pair in own]
                outcomes = np.repeat(kinds, list(map(len, own.values())), axis=0)
                counted = self.sample.weights[np.concatenate(list(own.values()))]
                yield criterion, pooled_agreement(outcomes, counted)

    def by_group(self) -> dict[str, list[Group]]:
        verdicts = cache(lambda version: _verdicts(self._versions[version].rubric))
        outcomes = np.zeros((len(self.sample), 4, 2), np.int64)
        for (version, key, *answers), rows in self._answers.items():
            passes = (verdicts(version).get((key, each), each) for each in answers)
            outcomes[rows] += outcome_of(PASS_OR_FAIL, *passes)
        return {title: list(self._groups(name, outcomes)) for title, name in GROUPINGS.items()}

    def _groups(self, column: str, outcomes: NDArray[np.int64]) -> Iterator[Group]:
        values = self._table[column][self.blind]
        names = np.where(values.astype(bool), values, "None")
        for name in sorted(set(names)):
            rows = self.blind[names == name]
            agreed = pooled_agreement(outcomes[rows], self.sample.weights[rows])
            yield Group(name, len(rows), agreed, self._error(rows, AUTOMATIC))


def _verdicts(rubric: Rubric) -> dict[tuple[str, str], str]:
    """Each criterion's options as a pass or a failure."""
    return {(c.key, o.key): YES if o == c.best else NO for c in rubric.criteria for o in c.options}
