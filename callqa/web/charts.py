"""Plotly figures for pages. A trace's `meta` names the stylesheet colour that it is drawn in."""

from dataclasses import dataclass
from typing import Any

from django.utils.html import escape
from plotly import graph_objects as go
from plotly.io.json import to_json_plotly


@dataclass(frozen=True)
class Chart:
    title: str
    caption: str
    # As plotly.js reads it: "data" and "layout".
    figure: dict[str, Any]

    @property
    def json(self) -> str:
        return str(to_json_plotly(self.figure))


def chart(title: str, caption: str, traces: list[Any], **layout: Any) -> Chart:
    # An empty template, since the default one is large and has colours of its own.
    return Chart(title, caption, go.Figure(traces, {"template": {}, **layout}).to_dict())


def unchecked_chart(title: str, caption: str, traces: list[Any], **layout: Any) -> Chart:
    """A chart from plain values. Plotly takes longer to check a report than the sums take."""
    return Chart(title, caption, {"data": traces, "layout": layout})


def label(text: object) -> str:
    """Users' text for a chart, in which Plotly would otherwise draw some markup."""
    return escape(text).replace("&quot;", '"').replace("&#x27;", "'")
