"""An agent's say: acknowledging a review, and contesting an answer.

A reviewer's answer is decided on by another supervisor. A machine's answer is decided by reviewing
the call, so that a contested score is never left half automatic.
"""

from datetime import datetime, timedelta

from django.db import transaction
from django.urls import reverse
from django.utils import timezone
from django.utils.text import capfirst

from callqa.accounts import audit
from callqa.accounts.models import Centre, User
from callqa.calls.models import Call
from callqa.free_text import masked
from callqa.notices.inbox import notify
from callqa.refusal import Refusal
from callqa.reviews.announcing import announce_review, deciders_of, tell_deciders
from callqa.reviews.checks import check_answer, require_impartial
from callqa.reviews.models import Answer, Dispute, Review
from callqa.reviews.queue_entries import refresh_entry
from ml.assessment import NOT_APPLICABLE, UNSURE
from ml.rubric.arithmetic import score


@transaction.atomic
def acknowledge(call: Call, agent: User, text: str = "") -> None:
    """Say that the review has been read, which is not to agree with it."""
    call.lock()
    review = call.reviews.submitted().filter(call__agent=agent, acknowledged_at=None).first()
    if review is None:
        raise Refusal("There is no new review of this call to acknowledge.")
    review.acknowledged_at = timezone.now()
    review.save(update_fields=["acknowledged_at"])
    call.history.create(actor=agent, action="acknowledged the review")
    if text:
        review.comments.create(author=agent, text=masked(text))
        notify([review.reviewer], f"{agent} commented on your review", call.get_absolute_url())


def last_day_to_dispute(call: Call, review: Review | None) -> datetime:
    scored_at = review.submitted_at if review and review.submitted_at else call.received_at
    return scored_at + timedelta(days=Centre.current().dispute_days)


@transaction.atomic
def contest(call: Call, agent: User, key: str, wanted: str, reason: str) -> Dispute:
    call.lock()
    review = call.reviews.submitted().first()
    form = review or call.prefills.filter(is_current=True).first()
    if form is None or call.agent != agent or call.not_scorable:
        raise Refusal("This call has no score of yours to dispute.")
    if timezone.now() > last_day_to_dispute(call, review):
        raise Refusal("The time to dispute this score has passed.")
    version = form.prefill.version if isinstance(form, Review) else form.version
    contested = form.values.get(key, UNSURE)
    if contested == UNSURE:
        raise Refusal("That criterion has no answer to dispute.")
    check_answer(version.rubric, key, wanted)
    if wanted == contested:
        raise Refusal("Choose the other answer that you think is right.")
    same = call.disputes.filter(criterion=key)
    if same.open().exists() or same.filter(review=review).exists():
        raise Refusal("You have already disputed this answer.")
    dispute = call.disputes.create(
        agent=agent,
        review=review,
        version=version,
        criterion=key,
        contested=contested,
        wanted=wanted,
        reason=masked(reason),
        score_before=form.score,
    )
    call.history.create(actor=agent, action=f'disputed "{dispute.title}"')
    # Whoever is reviewing the call has to read the agent's reason, and then answer afresh.
    Answer.objects.filter(review__in=call.reviews.drafts(), criterion=key).delete()
    call.reviews.drafts().update(is_blind=False)
    _ask_for_decision(dispute)
    return dispute


def _ask_for_decision(dispute: Dispute) -> None:
    tell_deciders(dispute)
    if not deciders_of(dispute.call):
        text = f"Nobody can decide a dispute by {dispute.agent}. Give their team another supervisor"
        notify(User.objects.filter(is_admin=True), text, reverse("accounts:people"))


@transaction.atomic
def decide(dispute: Dispute, by: User, value: str, decision: str) -> None:
    """Give the answer that stands from now on, in the review and so in reports and training."""
    call = dispute.call
    call.lock()
    dispute.refresh_from_db()
    review = call.reviews.submitted().first()
    if dispute.decided_at:
        raise Refusal(f"{dispute.decided_by} has already decided this dispute.")
    if review is None:
        raise Refusal("This dispute is decided by submitting a review of the call.")
    require_impartial(call, by)
    rubric = review.prefill.version.rubric
    check_answer(rubric, dispute.criterion, value)
    review.answers.update_or_create(
        criterion=dispute.criterion, defaults={"value": value, "is_touched": True}
    )
    result = score(rubric, review.values, confirmed=True)
    if result.undecided:
        raise Refusal(
            f'That answer brings up "{rubric.criterion(result.undecided[0]).title}". '
            "Reopen the review and answer both; submitting it decides the dispute."
        )
    review.answers.filter(criterion__in=result.hidden).delete()
    # Another decision may have changed the score since this dispute was raised.
    dispute.score_before = review.score
    review.take_score(result)
    review.save()
    _close(dispute, by, value, masked(decision), review)
    for moot in call.disputes.open().filter(criterion__in=result.hidden):
        moot.score_before = review.score
        _close(moot, by, NOT_APPLICABLE, "The question no longer applies.", review)
    announce_review(review)
    refresh_entry(call)


def settle_by(review: Review) -> None:
    """Close the call's open disputes with the answers of the review that is being submitted."""
    for dispute in review.call.disputes.open():
        value = review.values.get(dispute.criterion, NOT_APPLICABLE)
        _close(dispute, review.reviewer, value, "Decided by a review of the whole call.", review)


def _close(dispute: Dispute, by: User, value: str, decision: str, review: Review) -> None:
    dispute.decided_by, dispute.decided_at = by, timezone.now()
    dispute.final, dispute.decision, dispute.score_after = value, decision, review.score
    dispute.save()
    outcome = dispute.outcome
    dispute.call.history.create(actor=by, action=f'{outcome} the dispute of "{dispute.title}"')
    subject = f"{capfirst(outcome)} a dispute. {dispute.effect}"
    audit.record(by, audit.Action.SCORE, subject, dispute.call_id)
    path = dispute.get_absolute_url()
    notify([dispute.agent], f'{by} {outcome} your dispute of "{dispute.title}"', path)
    if dispute.review:
        text = f'{by} {outcome} the dispute of your answer to "{dispute.title}"'
        notify([dispute.review.reviewer], text, path)
