"""One scale on which calls ranked by risk and calls ranked by a person can be sorted together.

A call's sort key is its risk. A reviewed call that scored below 90% of its rubric's recent calls
gets the risk that lies above 90% of all calls, so the two kinds interleave by percentile.
"""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from functools import cached_property

from django.db.models import OuterRef, Subquery, Value

from callqa.reviews.models import Prefill, QueueEntry
from callqa.rubrics.models import Series

SAMPLE = 2000
# A rubric with fewer recent scores has no scale of its own yet, and uses that of all calls.
FEWEST_SCORES = 10
# Added to the risk of a suspected auto-fail, which puts it above every other call.
TOP = 1.0
# Far less than any difference in risk that matters, and far more than `apart` adds.
NUDGE = 1e-5


def machine_sort_key(prefill: Prefill) -> float:
    return (prefill.risk or 0) + (TOP if prefill.suspected_auto_fails else 0)


def apart(sort_key: float, call: int) -> float:
    """The sort key, made the call's own, so that there is room to move a call between any two."""
    return sort_key - call % 100_000 * 1e-12


class Scale:
    """The risks and scores of the latest calls, read when first needed."""

    @cached_property
    def _recent(self) -> list[tuple[float | None, float | None, int]]:
        form = Prefill.objects.filter(call=OuterRef("pk"), is_current=True)
        latest = QueueEntry.objects.scorable().order_by("-date")
        # Looking up each call's rubric takes most of the time, and with one rubric tells nothing.
        has_several = Series.objects.count() > 1
        series = Subquery(form.values("version__series")) if has_several else Value(0)
        return list(latest.values_list("risk", "score", series)[:SAMPLE])

    @cached_property
    def _risks(self) -> list[float]:
        return sorted(risk for risk, *_ in self._recent if risk is not None) or [0.5]

    @cached_property
    def _scores(self) -> list[float]:
        return sorted(score for _, score, _ in self._recent if score is not None) or [50]

    @cached_property
    def _scores_by_series(self) -> dict[int, list[float]]:
        scores = defaultdict(list)
        for _, score, series in self._recent:
            if score is not None:
                scores[series].append(score)
        return {series: sorted(own) for series, own in scores.items() if len(own) >= FEWEST_SCORES}

    def sort_key_of_score(self, score: float, series: int) -> float:
        """`series` is the id of the rubric. A 70 on a strict one may be a 95 on a lenient one."""
        scores = self._scores_by_series.get(series, self._scores)
        # Where several scores fall on one risk, the lowest still comes first.
        return self.sort_key_above(1 - _share_below(scores, score)) + (50 - score) / 50 * NUDGE

    def sort_key_above(self, share: float) -> float:
        """The sort key that has this share of recent calls below it."""
        return self._risks[min(int(share * len(self._risks)), len(self._risks) - 1)]

    def share_below(self, sort_key: float) -> float:
        return _share_below(self._risks, sort_key)


def _share_below(ordered: list[float], value: float) -> float:
    """Equal values share the middle of their run."""
    return (bisect_left(ordered, value) + bisect_right(ordered, value)) / 2 / len(ordered)
