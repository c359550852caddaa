"""Submitted reviews as a weighted sample of all calls."""

from collections.abc import Sequence

from callqa.reviews.chances import chances_of
from callqa.reviews.models import QueueEntry, QueueEntryQuerySet, Review, ReviewQuerySet
from ml.sampling import estimates
from ml.sampling.draws import How, weight


def sampled(reviews: Sequence[Review]) -> list[estimates.Review]:
    """Scored reviews with their sampling weights, in order. Select `call` with the reviews."""
    chances = chances_of([review.call_id for review in reviews]).tolist()
    found = []
    for each, now in zip(reviews, chances, strict=True):
        assert each.score is not None
        picked = each.pick, each.chance, each.share_ahead
        found.append(_weighted(each.score, *picked, each.call.agent_id, now))
    return found


def reviews_of(calls: QueueEntryQuerySet) -> ReviewQuerySet:
    return Review.objects.submitted().filter(call__in=_reviewed(calls).values("pk"))


def sample_of(calls: QueueEntryQuerySet, hand_as: How = How.HAND) -> dict[int, estimates.Review]:
    """The calls' scored reviews with their sampling weights, by call id.

    It reads only the few columns that it needs, since there can be thousands of reviews.
    """
    agents = dict(_reviewed(calls).values_list("pk", "agent"))
    chances = dict(zip(agents, chances_of([*agents]).tolist(), strict=True))
    rows = reviews_of(calls).values_list("call", "score", "pick", "chance", "share_ahead")
    return {
        call: _weighted(
            score, hand_as if pick == How.HAND else pick, chance, ahead, agents[call], chances[call]
        )
        for call, score, pick, chance, ahead in rows
        if call in agents and score is not None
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
