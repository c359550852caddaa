"""Submitted reviews as a weighted sample of all calls."""

from callqa.reviews.models import QueueEntry, QueueEntryQuerySet, Review, ReviewQuerySet
from ml.sampling import estimates
from ml.sampling.draws import How, weight


def sampled(review: Review) -> estimates.Review:
    """A scored review with its sampling weight. Select `call__queue_entry` with the review."""
    assert review.score is not None
    call = review.call.agent_id, review.call.queue_entry.chance
    return _weighted(review.score, review.pick, review.chance, review.share_ahead, *call)


def reviews_of(calls: QueueEntryQuerySet) -> ReviewQuerySet:
    return Review.objects.submitted().filter(call__in=_reviewed(calls).values("pk"))


def sample_of(calls: QueueEntryQuerySet, hand_as: How = How.HAND) -> dict[int, estimates.Review]:
    """The calls' scored reviews with their sampling weights, by call id.

    It reads only the few columns that it needs, since there can be thousands of reviews.
    """
    known = {row[0]: row[1:] for row in _reviewed(calls).values_list("pk", "agent", "chance")}
    rows = reviews_of(calls).values_list("call", "score", "pick", "chance", "share_ahead")
    return {
        call: _weighted(score, hand_as if pick == How.HAND else pick, chance, ahead, *known[call])
        for call, score, pick, chance, ahead in rows
        if call in known and score is not None
    }


def sample_for_averages(calls: QueueEntryQuerySet) -> dict[int, estimates.Review]:
    """Like `sample_of`, but a call chosen by hand weighs the same as one picked for its risk.

    Both have left the draws in the same way. Without this, an agent's average would rise with each
    bad call that a supervisor opened.
    """
    return sample_of(calls, hand_as=How.RISK)


def _reviewed(calls: QueueEntryQuerySet) -> QueueEntryQuerySet:
    return calls.filter(state=QueueEntry.State.REVIEWED)


def _weighted(
    score: float,
    pick: str,
    chance_then: float | None,
    share_ahead: float | None,
    agent: int | None,
    chance_now: float,
) -> estimates.Review:
    how = How(pick)
    return estimates.Review(
        score=score,
        weight=weight(how, chance_then or 0, chance_now),
        random=how.is_random,
        agent=agent,
        share_ahead=share_ahead,
        by_hand=how == How.HAND,
    )
