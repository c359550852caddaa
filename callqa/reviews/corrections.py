"""A supervisor's corrections to what is known about a call."""

from django.db import transaction
from django.utils.text import capfirst

from callqa.accounts import audit
from callqa.accounts.models import User
from callqa.calls import lifecycle
from callqa.calls.models import Call
from callqa.refusal import Refusal
from callqa.reviews.announcing import tell_agent, tell_new_team
from callqa.reviews.models import Review
from callqa.reviews.queue_entries import refresh_entry
from callqa.rubrics.scopes import follow_scope


@transaction.atomic
def change_agent(call: Call, agent: User, by: User, reason: str = "") -> None:
    call.lock()
    if agent.pk == call.agent_id:
        return
    if call.reviews.submitted().filter(reviewer=agent).exists():
        raise Refusal(f"{agent} reviewed this call, and nobody reviews their own. Void that first.")
    if call.agent_id and call.disputes.open().exists():
        raise Refusal("This call has an open dispute. Decide that first.")
    if call.agent_id and call.reviews.submitted().exists():
        # So that the new agent is told of it, and has their own time to dispute it.
        raise Refusal(f"{call.agent} has been given this review. Reopen or void it first.")
    action = f"changed the agent from {call.agent or 'unknown'} to {agent}"
    earlier = call.team
    # Without a label, no call record or change of ids overrules this choice.
    call.agent, call.team, call.agent_label = agent, agent.team or call.team, ""
    was_bot, call.is_bot = call.is_bot, False
    call.save(update_fields=["agent", "team", "agent_label", "is_bot"])
    # What was submitted about one agent must not come back as another's review.
    call.reviews.drafts().update(reopened=None)
    follow_scope(call)
    if was_bot:
        lifecycle.request_assessment(call)
    for draft in call.reviews.drafts():
        _end_if_out_of_reach(draft)
    _note(call, by, action, reason)
    if review := call.reviews.submitted().first():
        tell_agent(call, f"{review.reviewer} reviewed your call {call}")
    refresh_entry(call)
    tell_new_team(call, earlier)


def _end_if_out_of_reach(draft: Review) -> None:
    if draft.reviewer_id == draft.call.agent_id:
        draft.delete()
    elif not Call.objects.reviewable_by(draft.reviewer).filter(pk=draft.call_id).exists():
        draft.held_until = draft.started_at
        draft.save(update_fields=["held_until"])


@transaction.atomic
def mark_not_scorable(call: Call, by: User, reason: str) -> None:
    call.lock()
    review = call.reviews.live().first()
    if review and review.is_submitted:
        raise Refusal("This call has a submitted review. Void that first.")
    if call.disputes.open().exists():
        raise Refusal("This call has an open dispute. Decide that first.")
    if review and review.is_held and review.reviewer != by:
        raise Refusal(f"{review.reviewer} is reviewing this call, so nothing was changed.")
    call.reviews.untouched().delete()
    call.not_scorable = reason
    call.save(update_fields=["not_scorable"])
    _note(call, by, "marked the call as not scorable", reason)
    refresh_entry(call)


@transaction.atomic
def mark_scorable(call: Call, by: User, reason: str) -> None:
    call.lock()
    call.not_scorable = ""
    call.save(update_fields=["not_scorable"])
    _note(call, by, "put the call back into scoring", reason)
    refresh_entry(call)


def _note(call: Call, by: User, action: str, reason: str) -> None:
    call.history.create(actor=by, action=action, reason=reason)
    audit.record(by, audit.Action.SCORE, capfirst(action), call.pk)
