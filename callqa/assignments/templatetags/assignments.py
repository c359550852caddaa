from typing import Any

from django import template

from callqa.accounts.models import User
from callqa.assignments.models import Assignment
from callqa.assignments.shares import describer

register = template.Library()


@register.inclusion_tag("assignments/own.html")
def own_shares(reviewer: User, of: Assignment | None = None) -> dict[str, Any]:
    """What the reviewer has left to do, the most pressing first."""
    shares = reviewer.shares.filter(assignment=of) if of else reviewer.shares.all()
    shares = shares.unfinished().select_related("assignment__owner")
    shares = shares.prefetch_related("assignment__teams")
    describe = describer(without_teams="your teams")
    return {"rows": [(share, describe(share.assignment)) for share in shares]}
