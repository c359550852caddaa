"""Dealing a list that fits a reviewer's time. `ml.sampling.dealing` chooses; this stores."""

from collections import Counter
from collections.abc import Container, Iterator
from dataclasses import replace
from datetime import timedelta

import numpy as np
from django.db import transaction
from django.db.models import Count
from django.utils import timezone

from callqa.accounts.models import Centre, User
from callqa.calls.models import Call
from callqa.notices.inbox import cancel_mail
from callqa.reviews.holds import HOLD, hold, release
from callqa.reviews.models import (
    Answer,
    QueueEntry,
    QueueEntryQuerySet,
    Reranking,
    Review,
    ReviewQuerySet,
)
from callqa.reviews.queue import Queue
from callqa.reviews.scale import TOP
from ml.sampling.dealing import Candidate, Deal, Pick, deal
from ml.sampling.draws import How, quota_due

# What a review takes beyond hearing the call, and what reading an untimed transcript takes.
FORM_SECONDS = 90
READING_SECONDS = 120
RANDOM_PICKS = [how for how in How if how.is_random]
MOVED_UP = (Reranking.Kind.UP, Reranking.Kind.BAD)
# More than any two sort keys differ by.
URGENCY_STEP = 3 * TOP


def deal_list(queue: Queue, minutes: int, rng: np.random.Generator | None = None) -> list[Review]:
    """Hold for the reviewer, in order, the calls in the queue's scope that fit the time."""
    reviewer = queue.user
    release(reviewer.reviews.untouched().filter(is_handed=False))
    release(Review.objects.untouched().filter(held_until__lte=timezone.now()))
    with transaction.atomic():
        # Deals take turns, since each starts from the chances that the last one left.
        if not Centre.objects.select_for_update().first():
            Centre.objects.get_or_create(pk=1)
        candidates = _candidates(queue)
        dealt = deal(candidates, minutes, _quota_due(candidates), rng or np.random.default_rng())
        free = _lock(queue, dealt)
        _store_draw(queue, dealt, free)
        picks = _with_alerts([pick for pick in dealt.picks if pick.id in free])
        return [_give(free[pick.id], reviewer, pick, minutes) for pick in picks]


def _candidates(queue: Queue) -> list[Candidate]:
    """The calls that can be dealt.

    One with an alert is dealt as a suspected auto-fail is, only sooner. So a draw is as likely to
    take it as any other call, and the weights hold.
    """
    columns = (
        "pk",
        "agent",
        "duration",
        "sort_key",
        "has_auto_fail",
        "urgency",
        "reranked",
        "chance",
        "drawn",
    )
    is_narrowed = bool(queue.details.findings())
    wanted = set(queue.calls.values_list("pk", flat=True)) if is_narrowed else None
    return [
        Candidate(
            id=pk,
            agent=agent,
            seconds=(duration or READING_SECONDS) + FORM_SECONDS,
            sort_key=-sort_key - URGENCY_STEP * (urgency or 0),
            auto_fail=bool(urgency or (auto_fail and not reranked)),
            pinned=reranked in MOVED_UP and (wanted is None or pk in wanted),
            chance=chance,
            drawn=How(drawn) if drawn else None,
            is_wanted=wanted is None or pk in wanted,
        )
        for pk, agent, duration, sort_key, auto_fail, urgency, reranked, chance, drawn in (
            queue.takeable(queue.drawable).values_list(*columns)
        )
    ]


def _with_alerts(picks: list[Pick]) -> list[Pick]:
    """The picks with self-harm first, and none put down to an auto-fail that it does not have."""
    alerted = QueueEntry.objects.filter(pk__in=[pick.id for pick in picks]).exclude(urgency=None)
    urgent = {row.pk for row in alerted if row.urgency == QueueEntry.Urgency.SELF_HARM}
    blameless = {row.pk for row in alerted if not row.has_auto_fail}
    return [
        replace(pick, how=How.RISK) if pick.how == How.AUTO_FAIL and pick.id in blameless else pick
        for pick in sorted(picks, key=lambda pick: pick.id not in urgent)
    ]


def _quota_due(candidates: list[Candidate]) -> dict[int, int]:
    quota, today = Centre.current().monthly_quota, timezone.localdate()
    done = _reviews_this_month([How.QUOTA], Review.objects.live())
    agents = sorted({call.agent for call in candidates if call.agent})
    return {agent: quota_due(agent, done[agent], quota, today) for agent in agents}


def _below_their_level(queue: Queue, dealt: Deal) -> Iterator[tuple[QueueEntryQuerySet, float]]:
    """Yield the sets of calls whose chance is below the deal's level, each with that level.

    These are mostly the newest calls: earlier deals have raised the others' chances already.
    """
    in_scope = queue.scope.scorable()
    yield in_scope.filter(chance__lt=dealt.level), dealt.level
    for agent, level in dealt.agent_levels.items():
        yield in_scope.filter(agent=agent, chance__lt=level), level


def _lock(queue: Queue, dealt: Deal) -> dict[int, Call]:
    """Lock the calls that the deal changes, and give the chosen ones that nobody took meanwhile."""
    chosen = [*dealt.drawn, *(pick.id for pick in dealt.picks)]
    changed = QueueEntry.objects.filter(pk__in=chosen).values("pk")
    changed = changed.union(*(rows.values("pk") for rows, _ in _below_their_level(queue, dealt)))
    # In one order, and before their rows in the lists, as everywhere.
    locked = Call.objects.filter(pk__in=changed).order_by("pk").select_for_update()
    list(locked.values_list("pk"))
    free = queue.takeable(queue.drawable).filter(pk__in=chosen)
    return Call.objects.in_bulk(list(free.values_list("pk", flat=True)))


def _store_draw(queue: Queue, dealt: Deal, free: Container[int]) -> None:
    for rows, level in _below_their_level(queue, dealt):
        rows.update(chance=level)
    for pk, how in dealt.drawn.items():
        if pk in free:
            QueueEntry.objects.filter(pk=pk).update(drawn=how)


def _give(call: Call, reviewer: User, pick: Pick, minutes: int) -> Review:
    review = hold(call, reviewer, HOLD + timedelta(minutes=2 * minutes))
    review.pick, review.chance = pick.how, pick.chance
    # Earlier answers were given in sight of the machine's, and a dispute has to be read.
    is_fresh = not (Answer.objects.filter(review__call=call).exists() or call.disputes.exists())
    if pick.how.is_random and is_fresh:
        review.is_blind = True
        cancel_mail([reviewer], call.get_absolute_url())
    review.save()
    return review


def short_of_quota(supervisor: User) -> list[tuple[str, int, int]]:
    """The supervisor's agents who lack random reviews this month: name, how many, of how many."""
    quota = Centre.current().monthly_quota
    done = _reviews_this_month(RANDOM_PICKS, Review.objects.submitted())
    agents = User.objects.agents_of(supervisor).filter(is_active=True).exclude(pk=supervisor.pk)
    counts = [(name, done[pk], quota) for pk, name in agents.values_list("pk", "name")]
    return sorted((count for count in counts if count[1] < quota), key=lambda count: count[1])


def _reviews_this_month(picks: list[How], reviews: ReviewQuerySet) -> Counter[int]:
    month = timezone.localtime().replace(day=1, hour=0, minute=0, second=0, microsecond=0)
    drawn = reviews.filter(pick__in=picks, started_at__gte=month)
    return Counter(dict(drawn.values_list("call__agent").annotate(Count("pk"))))
