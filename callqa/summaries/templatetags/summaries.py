from collections.abc import Sequence
from typing import Any

from django import template

from callqa.calls.models import Call, Utterance
from callqa.summaries.models import MoodCorrection
from callqa.summaries.panel import quotes_of, stretches_of, summary_to_show

register = template.Library()


@register.simple_tag
def summary_panel(call: Call, lines: Sequence[tuple[Utterance, object]]) -> dict[str, Any]:
    """What the panel and the mood strip show, from the lines that the review page has loaded."""
    rows, summary = [row for row, _ in lines], summary_to_show(call)
    return {
        "summary": summary,
        "quotes": quotes_of(summary, {row.pk: row for row in rows}),
        "stretches": stretches_of(summary, rows, call.duration),
        "correction": MoodCorrection.objects.select_related("corrected_by")
        .filter(call=call)
        .first(),
    }
