from django import template

register = template.Library()


@register.filter
def fine_percent(share: float | None) -> str:
    """Format a share as a percentage with one decimal.

    It is for true-negative rates: whole percentages would show nearly all of them as 100%.
    """
    return "–" if share is None else f"{share:.1%}"
