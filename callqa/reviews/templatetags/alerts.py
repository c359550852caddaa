"""Alerts on pages that many views render: the banner on all of them, and a call's own."""

from collections.abc import Mapping
from typing import Any

from django import template

from callqa.accounts.models import User
from callqa.calls.models import Call
from callqa.reviews.alerts import by_call
from callqa.reviews.announcing import page_for_admins
from callqa.reviews.models import Alert, QueueEntry

register = template.Library()

CALLS_IN_THE_BANNER = 3
SHOWN_IN_THE_BANNER = ("call__started_at", "call__received_at", "call__agent__name")


@register.inclusion_tag("reviews/self_harm_banner.html")
def self_harm_banner(user: User) -> dict[str, Any]:
    if not (user.is_supervisor or user.is_admin):
        return {}
    waiting = Alert.objects.open().of_self_harm().order_by("-call")
    named = waiting.select_related("call__agent").only(*SHOWN_IN_THE_BANNER)
    theirs = list(named.visible_to(user)[: CALLS_IN_THE_BANNER + 1]) if user.is_supervisor else []
    unseen = waiting.unsupervised().exclude(call__agent=user).first() if user.is_admin else None
    return {
        "calls": [alert.call for alert in theirs[:CALLS_IN_THE_BANNER]],
        "has_more": len(theirs) > CALLS_IN_THE_BANNER,
        "unsupervised": unseen.call if unseen else None,
        "page_for_admins": page_for_admins(unseen.call) if unseen else "",
    }


@register.filter
def of_row(alerts: Mapping[int, list[Alert]], row: QueueEntry) -> list[Alert]:
    return alerts[row.pk]


@register.inclusion_tag("reviews/alerts.html")
def alerts_of(call: Call, user: User) -> dict[str, Any]:
    visible = call.alerts.visible_to(user).select_related("acknowledged_by", "cleared_by__reviewer")
    alerts = by_call(visible)[call.pk]
    lines = call.utterances.defer("words").in_bulk([pk for alert in alerts for pk in alert.lines])
    return {
        "call": call,
        "alerts": [(alert, [lines[pk] for pk in alert.lines if pk in lines]) for alert in alerts],
    }
