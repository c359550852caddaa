from typing import Any

from django import template

from callqa.judge.explanations import Explanation, explanations_of
from callqa.judge.trust import QuestionTrust, trust_in
from ml.rubric.form import Criterion

register = template.Library()


@register.simple_tag(takes_context=True)
def judge_explanation(context: Any, key: str) -> Explanation | None:
    request = context["request"]
    # Read once for the page, however many of its rows ask.
    if not hasattr(request, "judge_explanation"):
        sheet, is_supervisor = context["sheet"], context["is_supervisor"]
        request.judge_explanation = explanations_of(sheet.prefill, context["review"], is_supervisor)
    found: dict[str, Explanation] = request.judge_explanation
    return found.get(key)


@register.simple_tag
def judge_trust(criterion: Criterion) -> QuestionTrust:
    return trust_in([criterion])[0]


@register.filter
def time_for(seconds_a_call: float, calls: int = 1) -> str:
    """Roughly how long so many calls take, such as "25 minutes"."""
    seconds = seconds_a_call * calls
    units = (("day", 86_400), ("hour", 3600), ("minute", 60))
    unit, size = next((each for each in units if seconds >= 1.5 * each[1]), ("second", 1))
    count = max(round(seconds / size), 1)
    return f"{count:,} {unit}{'s' * (count != 1)}"
