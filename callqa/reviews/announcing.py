"""Who is told of a scored call or a submitted review."""

from collections.abc import Iterable, Sequence
from datetime import timedelta

from django.utils import timezone

from callqa.accounts.models import Team, User
from callqa.calls.models import Call
from callqa.notices.inbox import notify
from callqa.notices.webhooks import announce
from callqa.reviews.models import Prefill, QueueEntry, Review

# Importing last year's calls must not fill every inbox.
STILL_NEWS = timedelta(days=7)


def supervisors_of(call: Call) -> list[User]:
    return list(User.objects.supervising(call.team).exclude(pk=call.agent_id or 0))


def announce_first_scores(prefills: Sequence[Prefill]) -> None:
    announce(
        "call.scored",
        [_about(p.call) | {"score": p.score, "unscorable": p.unscorable or None} for p in prefills],
    )


def announce_auto_fails(prefills: Sequence[Prefill]) -> None:
    for prefill in prefills:
        _warn_of_auto_fail(supervisors_of(prefill.call), prefill.call)


def tell_new_team(call: Call, earlier: Team | None) -> None:
    """Warn the supervisors of a call's new team if it has an unreviewed suspected auto-fail.

    A call record often names the agent only after the call has been scored.
    """
    suspected = QueueEntry.objects.filter(
        call=call, state=QueueEntry.State.OPEN, has_auto_fail=True
    )
    if call.team != earlier and suspected.exists():
        _warn_of_auto_fail({*supervisors_of(call)} - {*User.objects.supervising(earlier)}, call)


def _warn_of_auto_fail(people: Iterable[User], call: Call) -> None:
    if call.date > timezone.now() - STILL_NEWS:
        text = f"Suspected auto-fail in {call.agent or 'an unknown agent'}'s call {call}"
        notify(people, text, call.get_absolute_url())


def announce_review(review: Review) -> None:
    details = {"review": review.pk, "reviewer": review.reviewer_id, "score": review.score}
    announce(
        "review.submitted" if review.is_submitted else "review.withdrawn",
        [_about(review.call) | details],
    )


def tell_agent(call: Call, text: str) -> None:
    if call.agent:
        notify([call.agent], text, call.get_absolute_url())


def _about(call: Call) -> dict[str, object]:
    return {"call": call.pk, "external_id": call.external_id, "agent": call.agent_id}
