"""Filling in a review, submitting it, and taking it back."""

from collections.abc import Mapping

from django.db import transaction
from django.utils import timezone

from callqa.accounts import audit
from callqa.accounts.models import User
from callqa.calls.models import Call, Utterance
from callqa.free_text import masked
from callqa.jobs.queue import enqueue
from callqa.refusal import Refusal
from callqa.reviews.alerts import clear_alerts
from callqa.reviews.announcing import announce_first_scores, announce_review, tell_agent
from callqa.reviews.chances import restore_chances
from callqa.reviews.checks import (
    check_answer,
    criterion_of,
    require_as_shown,
    require_complete,
    require_impartial,
)
from callqa.reviews.disputes import settle_by
from callqa.reviews.holds import HOLD, hold, release
from callqa.reviews.models import Answer, Comment, Prefill, Review
from callqa.reviews.queue_entries import refresh_entries, refresh_entry
from callqa.reviews.scale import Scale, machine_sort_key
from callqa.web.templatetags.display import whole
from ml.rubric.arithmetic import score


@transaction.atomic
def save_answer(call: Call, reviewer: User, key: str, value: str) -> Review:
    review = hold(call, reviewer)
    check_answer(review.prefill.version.rubric, key, value)
    Answer.objects.bulk_create(
        [Answer(review=review, criterion=key, value=value, is_touched=True)],
        update_conflicts=True,
        unique_fields=["review", "criterion"],
        update_fields=["value", "is_touched"],
    )
    return review


@transaction.atomic
def weigh_evidence(utterance: Utterance, reviewer: User, key: str, *, is_added: bool) -> Review:
    """Add a sentence to an answer's evidence or strike it out. Doing the opposite undoes it."""
    review = hold(utterance.call, reviewer)
    criterion_of(review.prefill.version.rubric, key)
    verdicts = review.evidence.filter(criterion=key, utterance=utterance)
    was_undone, _ = verdicts.filter(is_added=not is_added).delete()
    if not was_undone:
        review.evidence.get_or_create(criterion=key, utterance=utterance, is_added=is_added)
    return review


@transaction.atomic
def add_comment(
    call: Call, author: User, text: str, moment: float | None = None
) -> tuple[Comment, bool]:
    """Gives the comment and whether it is new: a page that got no reply sends its text again."""
    said = {"author": author, "text": masked(text), "moment": moment}
    comments = hold(call, author).comments
    if earlier := comments.filter(**said).first():
        return earlier, False
    return comments.create(**said), True


@transaction.atomic
def delete_comment(call: Call, by: User, pk: int) -> None:
    hold(call, by).comments.filter(pk=pk).delete()


@transaction.atomic
def submit_review(call: Call, reviewer: User, shown: Mapping[str, str] | None = None) -> Review:
    """Submit the form as it stands, if that is what the reviewer's page has `shown`."""
    review = hold(call, reviewer)
    if call.state == Call.State.ASSESSING:
        raise Refusal("The call is being assessed again. Submit when the form has refreshed.")
    rubric, values = review.prefill.version.rubric, review.values
    require_as_shown(shown, values)
    result = score(rubric, values, confirmed=True)
    require_complete(rubric, result)
    review.answers.filter(criterion__in=result.hidden).delete()
    Answer.objects.bulk_create(
        (
            Answer(review=review, criterion=key, value=value, is_touched=False)
            for key, value in values.items()
            if key not in result.hidden
        ),
        ignore_conflicts=True,
    )
    review.state = Review.State.SUBMITTED
    review.take_score(result)
    review.submitted_at, review.held_until = timezone.now(), None
    scale = Scale()
    if review.prefill.risk is not None:
        review.share_ahead = 1 - scale.share_below(machine_sort_key(review.prefill))
    review.save()
    call.history.create(actor=reviewer, action="submitted a review")
    audit.record(
        reviewer, audit.Action.SCORE, f"Submitted a review of {whole(review.score)}", call.pk
    )
    settle_by(review)
    clear_alerts(review)
    tell_agent(call, f"{reviewer} reviewed your call {call}")
    _announce_if_unread(review.prefill)
    announce_review(review)
    refresh_entries([call], scale)
    return review


def _announce_if_unread(prefill: Prefill) -> None:
    """A submitted review keeps its form, so the reading that it awaits will announce nothing."""
    if prefill.awaits_reading and not prefill.was_scored:
        prefill.was_scored = True
        prefill.save(update_fields=["was_scored"])
        announce_first_scores([prefill])


@transaction.atomic
def discard_draft(call: Call, by: User) -> str:
    """Give up one's own draft without touching anyone else's work, and say what became of it."""
    call.lock()
    draft = call.reviews.live().first()
    if draft is None:
        return f"You had no draft of {call}."
    if draft.is_submitted or draft.reviewer != by:
        raise Refusal(f"This review is {draft.reviewer}'s, so nothing was discarded.")
    if draft.is_shared:
        draft.held_until, draft.is_handed = timezone.now(), False
        draft.save(update_fields=["held_until", "is_handed"])
        refresh_entry(call)
        return f"{call} is back in the queue. Its draft is kept, since a colleague worked on it."
    release(call.reviews.filter(pk=draft.pk))
    if draft.reopened is None:
        return f"Discarded your draft. {call} is back in the queue, unreviewed."
    _restore(draft.reopened, by)
    return f"Discarded your draft. {draft.reopened.reviewer}'s review stands again."


def _restore(review: Review, by: User) -> None:
    review.state = Review.State.SUBMITTED
    review.save(update_fields=["state"])
    call, restored = review.call, f"{review.reviewer}'s review of {whole(review.score)}"
    call.history.create(actor=by, action=f"let {review.reviewer}'s review stand")
    audit.record(by, audit.Action.SCORE, f"Restored {restored}", call.pk)
    clear_alerts(review)
    tell_agent(call, f"The review of your call {call} stands again, unchanged")
    announce_review(review)
    refresh_entry(call)


@transaction.atomic
def void_review(call: Call, by: User, reason: str) -> None:
    """Strike the review from scores and training. It stays on record, and the call is open."""
    review = _withdraw(call, by, Review.State.VOID)
    restore_chances([review])
    call.history.create(actor=by, action=f"voided {review.reviewer}'s review", reason=reason)
    # The review had pinned its pre-filled form through any newer rubric or model.
    enqueue("scoring.assess", call=call.pk)
    refresh_entry(call)


@transaction.atomic
def reopen_review(call: Call, by: User, reason: str) -> Review:
    """Keep the submitted review on record, and start a draft from its answers."""
    old = _withdraw(call, by, Review.State.REOPENED)
    draft = call.reviews.create(
        reviewer=by,
        reopened=old,
        prefill=old.prefill,
        pick=old.pick,
        chance=old.chance,
        is_dealt=True,
        held_until=timezone.now() + HOLD,
    )
    disputed = call.disputes.open().values("criterion")
    # Copies, since a draft can be discarded. What the agent wrote was about the old review.
    answers = old.answers.exclude(criterion__in=disputed)
    for answer in answers.values("criterion", "value", "is_touched"):
        draft.answers.create(**answer)
    for comment in old.comments.exclude(author=call.agent).values("author_id", "text", "moment"):
        draft.comments.create(**comment)
    for verdict in old.evidence.values("criterion", "utterance_id", "is_added"):
        draft.evidence.create(**verdict)
    call.history.create(actor=by, action=f"reopened {old.reviewer}'s review", reason=reason)
    refresh_entry(call)
    return draft


def _withdraw(call: Call, by: User, state: Review.State) -> Review:
    call.lock()
    require_impartial(call, by)
    review = call.reviews.submitted().first()
    if review is None:
        raise Refusal("This call has no submitted review.")
    review.state = state
    review.save(update_fields=["state"])
    review.cleared_alerts.update(cleared_by=None)
    withdrawn = f"Withdrew {review.reviewer}'s review of {whole(review.score)}"
    audit.record(by, audit.Action.SCORE, withdrawn, call.pk)
    tell_agent(call, f"{by} withdrew the review of your call {call}")
    announce_review(review)
    return review
