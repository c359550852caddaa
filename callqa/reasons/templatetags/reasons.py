from typing import Any

from django import template

from callqa.calls.models import Call
from callqa.reasons.models import CallReason, Reason

register = template.Library()


@register.inclusion_tag("reasons/of_call.html")
def reason_of(call: Call, can_correct: bool) -> dict[str, Any]:
    row = CallReason.objects.select_related("reason", "corrected_by").filter(call=call).first()
    has_reasons = bool(row and row.reason) or Reason.objects.exists()
    return {"call": call, "row": row, "can_correct": can_correct, "has_reasons": has_reasons}
