"""Dealing a list that fits a reviewer's time. `ml.sampling.dealing` chooses; this stores."""

from collections import Counter
from collections.abc import Container, Iterable, Mapping, Sequence
from dataclasses import replace
from datetime import timedelta

import numpy as np
from django.db import transaction
from django.db.models import Count, Q
from django.utils import timezone

from callqa.accounts.models import Centre, User
from callqa.calls.models import Call
from callqa.fields.scopes import telling_rubrics
from callqa.notices.inbox import cancel_mail
from callqa.reviews.candidates import Candidates
from callqa.reviews.chances import editing_chances
from callqa.reviews.holds import HOLD, held_until, hold, release
from callqa.reviews.models import (
    Answer,
    Dispute,
    Prefill,
    QueueEntry,
    Review,
    ReviewQuerySet,
)
from callqa.reviews.queue import Queue
from callqa.reviews.queue_entries import mark_held
from ml.sampling.dealing import NO_AGENT, Deal, Pick, deal
from ml.sampling.draws import RANDOM_PICKS, How, quota_due


def deal_list(
    queue: Queue, minutes: int, rng: np.random.Generator | None = None, most: int | None = None
) -> list[Review]:
    """Hold for the reviewer, in order, the calls in the queue's scope that fit the time."""
    reviewer, rng = queue.user, rng or np.random.default_rng()
    replaced = Q(reviewer=reviewer, is_handed=False) | Q(held_until__lte=timezone.now())
    release(Review.objects.untouched().filter(replaced))
    with transaction.atomic():
        # Deals take turns, since each starts from the chances that the last one left.
        turn = Centre.objects.select_for_update()
        centre = turn.first() or turn.get_or_create(pk=1)[0]
        candidates = Candidates(queue, minutes)
        due = _quota_due(np.unique(candidates.pool.agents).tolist(), centre.monthly_quota)
        dealt = deal(candidates.calls, minutes, due, rng, most, candidates.pool)
        free = _lock(queue, dealt)
        _store_draw(dealt, candidates, free)
        picks = _with_alerts([pick for pick in dealt.picks if pick.id in free])
        pinned = [call.id for call in candidates.calls if call.pinned]
        return _give(picks, free, pinned, reviewer, HOLD + timedelta(minutes=2 * minutes))


def _with_alerts(picks: list[Pick]) -> list[Pick]:
    """The picks with self-harm first, and none put down to an auto-fail that it does not have."""
    alerted = QueueEntry.objects.filter(pk__in=[pick.id for pick in picks]).exclude(urgency=None)
    urgent = {row.pk for row in alerted if row.urgency == QueueEntry.Urgency.SELF_HARM}
    blameless = {row.pk for row in alerted if not row.has_auto_fail}
    return [
        replace(pick, how=How.RISK) if pick.how == How.AUTO_FAIL and pick.id in blameless else pick
        for pick in sorted(picks, key=lambda pick: pick.id not in urgent)
    ]


def _quota_due(agents: Iterable[int], quota: int) -> dict[int, int]:
    done, today = _reviews_this_month([How.QUOTA], Review.objects.live()), timezone.localdate()
    return {pk: quota_due(pk, done[pk], quota, today) for pk in agents if pk != NO_AGENT}


def _lock(queue: Queue, dealt: Deal) -> dict[int, Call]:
    """Lock the chosen calls, and give those that nobody took meanwhile."""
    chosen = [*dealt.drawn, *(pick.id for pick in dealt.picks)]
    # In one order, and before their rows in the lists and their chances, as everywhere.
    locked = list(Call.objects.filter(pk__in=chosen).order_by("pk").select_for_update())
    free = set(queue.takeable(queue.drawable).filter(pk__in=chosen).values_list("pk", flat=True))
    return {call.pk: call for call in locked if call.pk in free}


def _store_draw(dealt: Deal, candidates: Candidates, free: Container[int]) -> None:
    """Raise the chances of the calls that were in the draw, and of those that have left it."""
    held = QueueEntry.objects.filter(pk__in=candidates.held.tolist())
    let_go = held.filter(state=QueueEntry.State.OPEN, drawn="").values_list("pk", flat=True)
    with editing_chances(candidates.ids) as chances:
        # Read under the lock: a call that is let go any later gets its chance back by itself.
        missed = np.setdiff1d([*candidates.passed_over, *let_go], [p.id for p in dealt.picks])
        levels = np.where(np.isin(candidates.ids, missed), 0, dealt.levels(candidates.agents))
        np.maximum(chances, levels, out=chances)
    for how in RANDOM_PICKS:
        taken = [pk for pk, own in dealt.drawn.items() if own == how and pk in free]
        QueueEntry.objects.filter(pk__in=taken).update(drawn=how)


def _give(
    picks: Sequence[Pick],
    calls: Mapping[int, Call],
    pinned: Iterable[int],
    reviewer: User,
    period: timedelta,
) -> list[Review]:
    """Hold the picks, whose calls are locked and free, in a few queries however many they are."""
    ids = [pick.id for pick in picks]
    abandoned = set(Review.objects.drafts().filter(call__in=ids).values_list("call", flat=True))
    forms = dict(Prefill.objects.filter(call__in=ids, is_current=True).values_list("call", "pk"))
    # Earlier answers were given in sight of the machine's, and a dispute has to be read.
    answered = Answer.objects.filter(review__call__in=ids).values_list("review__call", flat=True)
    known = {*answered, *Dispute.objects.filter(call__in=ids).values_list("call", flat=True)}
    # A form that an alert or a mood chose gives the machine's opinion away.
    telling = Prefill.objects.filter(pk__in=forms.values(), version__series__in=telling_rubrics())
    # And somebody who saw that opinion moved a pinned call to the top.
    known.update(telling.values_list("call", flat=True), pinned)
    reviews = []
    for pick in picks:
        call = calls[pick.id]
        if pick.id in abandoned:
            review = hold(call, reviewer, period)
        else:
            review = Review(call=call, reviewer=reviewer, prefill_id=forms[pick.id])
            review.held_until = held_until(call, period)
        review.pick, review.chance, review.is_dealt = pick.how, pick.chance, True
        if pick.how.is_random and pick.id not in known:
            review.is_blind = True
        if review.pk:
            review.save()
        reviews.append(review)
    cancel_mail([reviewer], *(each.call.get_absolute_url() for each in reviews if each.is_blind))
    mark_held(Review.objects.bulk_create([review for review in reviews if not review.pk]))
    return reviews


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
