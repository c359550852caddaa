"""Who has a call. A draft review holds it, so two reviewers cannot overwrite each other."""

from datetime import datetime, timedelta

from django.db import transaction
from django.db.models import OuterRef, QuerySet, Subquery
from django.utils import timezone

from callqa.accounts.models import User
from callqa.calls.models import Call
from callqa.jobs.queue import enqueue
from callqa.notices.inbox import notify
from callqa.refusal import Refusal
from callqa.reviews.chances import chances_of, restore_chances
from callqa.reviews.checks import require_impartial
from callqa.reviews.models import QueueEntry, Review
from callqa.reviews.queue_entries import mark_released, note_hold, refresh_entry
from callqa.rubrics.models import RubricVersion
from ml.sampling.draws import How

# Counted from the reviewer's last change, on top of the time that it takes to hear the call.
HOLD = timedelta(minutes=30)
# A hold is not renewed for less than this, so most answers rewrite nothing of the call's row.
SLACK = timedelta(minutes=1)
HANDED_HOLD = timedelta(days=3)


def hold(call: Call, reviewer: User, period: timedelta = HOLD) -> Review:
    """The reviewer's draft for a call: their own, a new one, or one that was abandoned.

    Call this in the transaction of the change to the draft.
    """
    call.lock()
    if call.not_scorable:
        raise Refusal("This call is marked as not scorable.")
    review = call.reviews.live().select_related("prefill__version").first() or _new_review(call)
    if review.is_submitted:
        raise Refusal(f"{review.reviewer} has already submitted a review of this call.")
    review.prefill.call = call
    until = held_until(call, period)
    is_fresh = review.held_until is not None and review.held_until > until - SLACK
    if is_fresh and review.reviewer_id == reviewer.pk:
        return review
    require_impartial(call, reviewer)
    if review.pk and review.reviewer_id != reviewer.pk:
        if review.is_held:
            raise Refusal(f"{review.reviewer} is reviewing this call, so nothing was changed.")
        if not call.reviews.untouched().exists():
            call.history.create(actor=reviewer, action=f"took over {review.reviewer}'s draft")
            text = f"{reviewer} took over your draft of the call {call}"
            notify([review.reviewer], text, call.get_absolute_url())
    review.held_until = max(until, review.held_until or until)
    review.pass_to(reviewer)
    review.save()
    note_hold(review)
    return review


def held_until(call: Call, period: timedelta) -> datetime:
    return timezone.now() + period + timedelta(seconds=call.duration or 0)


def _new_review(call: Call) -> Review:
    prefill = call.prefills.filter(is_current=True).select_related("version").first()
    if prefill is None:
        raise Refusal("This call has not been scored yet.")
    if prefill.awaits_bots_rubric:
        raise Refusal("A bot took this call, and no rubric for bots covers it.")
    review = Review(call=call, prefill=prefill, chance=chances_of([call.pk]).item())
    # A call that a draw took stays part of the random slice, however its reviewer came to it.
    if drawn := QueueEntry.objects.filter(call=call).values_list("drawn", flat=True).first():
        review.pick, review.is_dealt = drawn, True
    return review


def open_for_review(call: Call, reviewer: User, how: How = How.HAND) -> Review:
    """Hold a call that the reviewer turned to, and let go of those they only listened into."""
    glanced_at = reviewer.reviews.untouched().filter(is_dealt=False, is_handed=False)
    release(glanced_at.exclude(call=call))
    with transaction.atomic():
        review = hold(call, reviewer)
        if how != How.HAND and not review.is_dealt:
            review.pick = how
            review.save(update_fields=["pick"])
    return review


def release(drafts: QuerySet[Review]) -> None:
    """Discard drafts, which puts their calls back in the queue."""
    if not (ids := list(drafts.values_list("call", flat=True))):
        return
    with transaction.atomic():
        # In one order, and before their rows in the lists, as everywhere.
        list(Call.objects.filter(pk__in=ids).order_by("pk").select_for_update().values_list("pk"))
        released = list(drafts.filter(call__in=ids).only("call", "pick", "chance", "reopened"))
        gone = Review.objects.filter(pk__in=[draft.pk for draft in released])
        # A reopened call does not return to the draws, since its review stands again.
        restore_chances([draft for draft in released if not draft.reopened_id])
        # A draft had kept its call on the rubric that it was begun under.
        newest = RubricVersion.objects.filter(series=OuterRef("prefill__version__series"))
        outdated = gone.exclude(prefill__version=Subquery(newest.values("pk")[:1]))
        for call in outdated.values_list("call", flat=True):
            enqueue("scoring.assess", call=call)
        gone.delete()
        mark_released([draft.call_id for draft in released])


@transaction.atomic
def hand_over(call: Call, by: User, to: User, reason: str) -> None:
    """Give a call, with whatever was already answered, to another reviewer."""
    call.lock()
    is_theirs = to.is_active and Call.objects.reviewable_by(to).filter(pk=call.pk).exists()
    if not is_theirs or call.disputes.against(to).exists():
        raise Refusal(f"{to} cannot review this call.")
    # Any of the call's supervisors may pass it on, or someone's sick day would block it.
    review = call.reviews.drafts().first() or hold(call, by)
    text = f"{by} handed your draft of the call {call} to {to}"
    notify({review.reviewer} - {by, to}, text, call.get_absolute_url())
    review.pass_to(to)
    review.is_handed, review.held_until = True, timezone.now() + HANDED_HOLD
    review.save()
    call.history.create(actor=by, action=f"handed the call to {to}", reason=reason)
    notify({to} - {by}, f"{by} handed you the call {call}", call.get_absolute_url())
    refresh_entry(call)
