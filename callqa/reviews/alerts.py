"""Raising a call's alerts, and closing them. They order the queue and never grade the agent."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import timedelta

from django.db import transaction
from django.utils import timezone

from callqa.accounts import audit
from callqa.accounts.models import User
from callqa.calls.dialogues import dialogue_of
from callqa.calls.lifecycle import request_assessment
from callqa.calls.models import Call, Utterance
from callqa.refusal import Refusal
from callqa.reviews.announcing import announce_alert, warn_of_self_harm
from callqa.reviews.models import Alert, Review
from callqa.reviews.queue_entries import refresh_entry
from ml.assessment import Hit
from ml.dialogue import Speaker
from ml.patterns.heads import ALERTS, HEADS
from ml.patterns.tags import Tag
from ml.reader.alerts import SELF_HARM, built_in_alerts, may_hint_at_harm, surest_of_each
from ml.reader.reading import Reading


@dataclass(frozen=True)
class FoundAlerts:
    """The alerts that one assessment found, not yet saved."""

    # As it was when it was assessed.
    call: Call
    alerts: Sequence[Alert]
    # Without a reading, not finding an alert says nothing.
    is_read: bool


def raises_alert(tag: Tag) -> bool:
    return tag.alert or tag.head in ALERTS


def alert_of(hit: Hit, title: str, rows: Sequence[Utterance]) -> Alert:
    lines = dict.fromkeys(rows[span.utterance].pk for span in hit.spans)
    return Alert(key=hit.tag, title=title, lines=list(lines))


def by_call(alerts: Iterable[Alert]) -> Mapping[int, list[Alert]]:
    """Each call's alerts, from the gravest. A call without any has an empty list."""
    grouped: dict[int, list[Alert]] = defaultdict(list)
    for alert in sorted(alerts, key=lambda alert: alert.order):
        grouped[alert.call_id].append(alert)
    return grouped


def warn_at_once(call: Call, rows: Sequence[Utterance], reading: Reading | None = None) -> None:
    """Raise a self-harm alert now, since assessing the call may have to wait for other work."""
    for hit in surest_of_each(list(built_in_alerts(dialogue_of(call, rows), reading))):
        if hit.tag == SELF_HARM:
            _store(FoundAlerts(call, [alert_of(hit, HEADS[SELF_HARM].title, rows)], is_read=False))


def screen_transcript(call: Call, is_first: bool, **_: object) -> None:
    if is_first:
        # Afterwards, since the longest call takes a second, for which nobody else could write.
        transaction.on_commit(lambda: _screen(call))


def _screen(call: Call) -> None:
    rows = list(call.utterances.all())
    warn_at_once(call, rows)
    if is_urgent(call, rows):
        # A call waits for the reader only once it has been assessed.
        request_assessment(call, priority=2)


def is_urgent(call: Call, rows: Iterable[Utterance]) -> bool:
    """Whether the call is of the last day, and one of its customer's lines may hint at harm."""
    lines = (row.text for row in rows if row.speaker != Speaker.AGENT)
    return call.date > timezone.now() - timedelta(days=1) and any(map(may_hint_at_harm, lines))


def store_alerts(assessed: Sequence[FoundAlerts]) -> None:
    """Bring the calls' alerts up to date. Their queue entries follow with their new forms."""
    earlier = Alert.objects.filter(call__in=[found.call for found in assessed])
    alerted = set(earlier.values_list("call", flat=True))
    for found in assessed:
        if found.alerts or found.call.pk in alerted:
            _store(found)


@transaction.atomic
def _store(found: FoundAlerts) -> None:
    unchanged = Call.objects.filter(pk=found.call.pk, revision=found.call.revision)
    if (call := unchanged.select_for_update().first()) is None:
        return
    for each in found.alerts:
        alert, is_new = call.alerts.update_or_create(
            key=each.key, defaults={"title": each.title, "lines": each.lines, "is_found": True}
        )
        if is_new and alert.is_self_harm:
            announce_alert(alert)
    if found.is_read:
        lost = call.alerts.exclude(key__in=[each.key for each in found.alerts])
        # Only a person closes a self-harm alert, and one that a person has closed stays on record.
        lost.open().exclude(key=SELF_HARM).delete()
        lost.update(is_found=False)
    warn_of_self_harm(call)


@transaction.atomic
def acknowledge_alert(call: Call, key: str, by: User) -> None:
    call.lock()
    alert = call.alerts.visible_to(by).filter(key=key).first()
    if alert is None:
        raise Refusal("This call has no such alert.")
    if alert.acknowledged_by:
        raise Refusal(f"{alert.acknowledged_by} has already acknowledged this alert.")
    alert.acknowledged_by, alert.acknowledged_at = by, timezone.now()
    alert.save(update_fields=["acknowledged_by", "acknowledged_at"])
    call.history.create(actor=by, action=f'acknowledged the alert "{alert}"')
    audit.record(by, audit.Action.SCORE, f'Acknowledged the alert "{alert}"', call.pk)
    refresh_entry(call)


def clear_alerts(review: Review) -> None:
    """Close the alerts that were open when a review was submitted, except for self-harm."""
    known = review.call.alerts.open().filter(raised_at__lte=review.submitted_at)
    known.exclude(key=SELF_HARM).update(cleared_by=review)
