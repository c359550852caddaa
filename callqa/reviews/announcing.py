"""Who is told of a scored call, an alert or a submitted review."""

from collections.abc import Iterable, Sequence
from datetime import timedelta

from django.db.models import QuerySet
from django.urls import reverse
from django.utils import timezone

from callqa.accounts.models import Team, User
from callqa.calls.models import Call
from callqa.notices.inbox import about, notify
from callqa.notices.models import Notice
from callqa.notices.webhooks import announce
from callqa.reviews.models import Alert, Dispute, Prefill, QueueEntry, Review
from callqa.reviews.models.review import blind_calls_of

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
    """Warn the supervisors of a call's new team of self-harm, or an unreviewed suspected auto-fail.

    A call record often names the agent only after the call has been scored.
    """
    warn_of_self_harm(call)
    suspected = QueueEntry.objects.filter(
        call=call, state=QueueEntry.State.OPEN, has_auto_fail=True
    )
    if call.team != earlier and suspected.exists():
        _warn_of_auto_fail({*supervisors_of(call)} - {*User.objects.supervising(earlier)}, call)


def _warn_of_auto_fail(people: Iterable[User], call: Call) -> None:
    if call.date > timezone.now() - STILL_NEWS:
        text = f"Suspected auto-fail in {call.agent or 'an unknown agent'}'s call {call}"
        # It would tell whoever scores the call blind what the machine thinks.
        notify((p for p in people if not scores_blind(p, call)), text, call.get_absolute_url())


def scores_blind(person: User, call: Call) -> bool:
    return call.pk in blind_calls_of(person)


def notices_of(person: User) -> QuerySet[Notice]:
    """A person's inbox. Notices about a call that they score blind wait until they have."""
    notices = person.notices.all()
    for call in blind_calls_of(person):
        notices = notices.exclude(about(reverse("reviews:call", args=[call])))
    return notices


def deciders_of(call: Call) -> list[User]:
    """The supervisors who may decide the call's disputes."""
    return [person for person in supervisors_of(call) if not call.disputes.against(person).exists()]


def tell_deciders(dispute: Dispute) -> None:
    """Tell of an open dispute whoever can decide it and has not been told."""
    for person in deciders_of(dispute.call):
        text, path = f'{dispute.agent} disputes "{dispute.title}"', dispute.get_absolute_url()
        if scores_blind(person, dispute.call):
            text = "A dispute waits until you have scored your calibration calls"
            path = reverse("reviews:disputes")
        if not person.notices.filter(path=path, at__gte=dispute.raised_at).exists():
            notify([person], text, path)


def announce_alert(alert: Alert) -> None:
    announce("alert.raised", [_about(alert.call) | {"alert": alert.key}])


def warn_of_self_harm(call: Call) -> None:
    """Tell of a locked call's open self-harm alert whoever should know and has not been told.

    These are its supervisors, and also the admins if it has no team or no supervisor.
    """
    alert = call.alerts.open().of_self_harm().first()
    if alert is None:
        return
    supervisors, told = set(supervisors_of(call)), set(alert.told.all())
    admins: set[User] = set()
    if not (call.team_id and supervisors):
        active = User.objects.filter(is_admin=True, is_active=True)
        admins = set(active.exclude(pk=call.agent_id or 0)) - supervisors
    warning = "A customer may be at risk of self-harm"
    text = f"{warning} in {call.agent or 'an unknown agent'}'s call {call}"
    notify(supervisors - told, text, call.get_absolute_url(), is_urgent=True)
    # These admins cannot open the call. Their notice outlives it, so it holds only its number.
    lacking = "supervisor" if call.team_id else "team"
    text = f"{warning} in call number {call.pk}, which has no {lacking}"
    notify(admins - told, text, page_for_admins(call), is_urgent=True)
    alert.told.add(*supervisors, *admins)


def page_for_admins(call: Call) -> str:
    """Where an admin can bring a call into a supervisor's reach."""
    is_unassigned = call.agent_id is None and call.agent_label
    return reverse("intake:unknown_agents" if is_unassigned else "accounts:people")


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
