from typing import Any

from django import template

from callqa.accounts.models import User
from callqa.calibration.models import Round
from callqa.reviews.models import blind_calls_of

register = template.Library()


@register.inclusion_tag("calibration/own.html")
def own_rounds(scorer: User) -> dict[str, Any]:
    """The rounds in which the scorer has calls left, which are missing from their lists."""
    # The page has read these already, and mostly there are none.
    if not blind_calls_of(scorer):
        return {}
    theirs = Round.objects.filter(pk__in=scorer.scorecards.to_do(scorer).values("item__round"))
    return {"rounds": theirs.with_left_for(scorer)}
