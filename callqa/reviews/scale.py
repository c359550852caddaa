"""One scale on which calls ranked by risk and calls ranked by a person can be sorted together.

A call's sort key is its risk. A reviewed call that scored below 90% of recent calls gets the risk
that lies above 90% of theirs, so the two kinds interleave by percentile.
"""

from bisect import bisect_left, bisect_right
from functools import cached_property

from callqa.reviews.models import Prefill, QueueEntry

SAMPLE = 2000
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
    def _recent(self) -> list[tuple[float | None, float | None]]:
        latest = QueueEntry.objects.scorable().order_by("-date")
        return list(latest.values_list("risk", "score")[:SAMPLE])

    @cached_property
    def _risks(self) -> list[float]:
        return sorted(risk for risk, _ in self._recent if risk is not None) or [0.5]

    @cached_property
    def _scores(self) -> list[float]:
        return sorted(score for _, score in self._recent if score is not None) or [50]

    def sort_key_of_score(self, score: float) -> float:
        # Where several scores fall on one risk, the lowest still comes first.
        return (
            self.sort_key_above(1 - _share_below(self._scores, score)) + (50 - score) / 50 * NUDGE
        )

    def sort_key_above(self, share: float) -> float:
        """The sort key that has this share of recent calls below it."""
        return self._risks[min(int(share * len(self._risks)), len(self._risks) - 1)]

    def share_below(self, sort_key: float) -> float:
        return _share_below(self._risks, sort_key)


def _share_below(ordered: list[float], value: float) -> float:
    """Equal values share the middle of their run."""
    return (bisect_left(ordered, value) + bisect_right(ordered, value)) / 2 / len(ordered)
