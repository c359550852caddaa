"""Submitted reviews as a weighted sample of all calls."""

from collections.abc import Sequence
from typing import Any

from callqa.reviews.chances import chances_of
from callqa.reviews.models import QueueEntry, QueueEntryQuerySet, Review, ReviewQuerySet
from ml.sampling import estimates
from ml.sampling.draws import RANDOM_PICKS, How, weights


def sampled(reviews: Sequence[Review]) -> list[estimates.Review]:
    """Scored reviews with their sampling weights, in order. Select `call` with the reviews."""
    rows = [(r.call_id, r.call.agent_id, r.score, r.pick, r.chance, r.share_ahead) for r in reviews]
    return _weighted(rows)


def reviews_of(calls: QueueEntryQuerySet) -> ReviewQuerySet:
    return Review.objects.submitted().filter(call__in=_reviewed(calls).values("pk"))


def sample_for_averages(calls: QueueEntryQuerySet) -> dict[int, estimates.Review]:
    """The calls' scored reviews with their sampling weights, by call id.

    A call chosen by hand weighs the same as one picked for its risk, since both have left the draws
    in the same way. Otherwise an agent's average would rise with each bad call that was opened.
    """
    agents = dict(_reviewed(calls).values_list("pk", "agent"))
    found = reviews_of(calls).values_list("call", "score", "pick", "chance", "share_ahead")
    rows = [
        (call, agents[call], score, How.RISK if pick == How.HAND else pick, chance, ahead)
        for call, score, pick, chance, ahead in found
        if call in agents and score is not None
    ]
    return {row[0]: review for row, review in zip(rows, _weighted(rows), strict=True)}


def _reviewed(calls: QueueEntryQuerySet) -> QueueEntryQuerySet:
    return calls.filter(state=QueueEntry.State.REVIEWED)


def _weighted(rows: Sequence[tuple[Any, ...]]) -> list[estimates.Review]:
    """A row holds a call, its agent, and its review's score, pick, chance and share ahead."""
    now = chances_of([row[0] for row in rows])
    counted = weights([row[3] for row in rows], [row[4] or 0 for row in rows], now).tolist()
    return [
        estimates.Review(score, weight, pick in RANDOM_PICKS, agent, ahead, pick == How.HAND)
        for (_, agent, score, pick, _, ahead), weight in zip(rows, counted, strict=True)
    ]
