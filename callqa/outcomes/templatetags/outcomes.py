from typing import Any

from django import template

from callqa.accounts.models import User
from callqa.calls.models import Call
from callqa.outcomes.models import CustomerOutcome
from callqa.reviews.models import blind_calls_of

register = template.Library()


@register.inclusion_tag("outcomes/of_call.html")
def outcome_of(call: Call, user: User) -> dict[str, Any]:
    """What the customer said or did afterwards. It would sway someone who scores the call blind."""
    outcomes = CustomerOutcome.objects.filter(call=call).exclude(call__in=blind_calls_of(user))
    outcome = outcomes.select_related("call__caller").first()
    if outcome is None:
        return {}
    caller = getattr(outcome.call, "caller", None)
    ids = (caller.earlier_call_id, caller.later_call_id) if caller else (None, None)
    visible = Call.objects.visible_to(user).in_bulk(list(filter(None, ids)))
    earlier, later = map(visible.get, ids)
    return {
        "outcome": outcome,
        "surveys": call.surveys.order_by("kind"),
        "earlier": earlier,
        "later": later,
    }
