"""A panel as a Plotly chart or as a table, each figure with the link to its calls."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, cached_property, lru_cache
from itertools import starmap
from typing import Any
from urllib.parse import urlencode

from django.urls import reverse
from django.utils.text import Truncator

from callqa.reports.panels import Figure, Panel, Shape, Slice
from callqa.web.charts import Chart, label, unchecked_chart

LONGEST_LABEL = 36
MOST_DATES_LABELLED = 16
# Past this, a heat map's figures show on hovering and in the table.
MOST_CELLS_LABELLED = 1000
SUFFIXES = {"%": "%", "seconds": " s"}
# A heat map names each row and column in every cell.
_label = lru_cache(maxsize=256)(label)


@dataclass(frozen=True)
class Cell:
    figure: Figure | None
    suffix: str
    link: str = ""

    @property
    def text(self) -> str:
        return f"{self.figure.value}{self.suffix}" if self.figure else ""


@dataclass(frozen=True)
class Drawing:
    panel: Panel
    # The report's own filters, or None where the viewer may not open its calls.
    filters: Mapping[str, object] | None

    @property
    def suffix(self) -> str:
        return SUFFIXES.get(self.panel.unit, "")

    @cached_property
    def cells(self) -> list[list[Cell]]:
        search = reverse("reports:search")
        # A heat map has thousands of links, made of a few hundred different parts.
        part = cache(lambda name, value: urlencode({name: value}))

        def cell(row: Slice, column: Slice, figure: Figure | None) -> Cell:
            suffix = SUFFIXES.get(column.unit or self.panel.unit, "")
            if self.filters is None or not (figure and figure.calls):
                return Cell(figure, suffix)
            filters = {**self.filters, **row.filters, **column.filters}
            return Cell(figure, suffix, f"{search}?{'&'.join(starmap(part, filters.items()))}")

        return [
            [cell(row, *pair) for pair in zip(self.panel.columns, figures, strict=True)]
            for row, figures in zip(self.panel.rows, self.panel.figures, strict=True)
        ]

    def table(self) -> Iterator[tuple[str, list[Cell], list[str]]]:
        for at, (row, cells) in enumerate(zip(self.panel.rows, self.cells, strict=True)):
            yield row.label, cells, self.panel.changes.get(at, [])

    def chart(self) -> Chart:
        panel = self.panel
        figures = {"ticksuffix": self.suffix, "rangemode": "tozero", "ticklabelstandoff": 4}
        if panel.unit == "calls":
            most = max(figure.calls for _, _, figure in panel.cells())
            figures |= {"dtick": "1"} if most < 8 else {}
        downwards = _axis(panel.rows) | {"range": [len(panel.rows) - 0.5, -0.5]}
        layout: dict[str, Any]
        if panel.shape == Shape.HEAT:
            across = _axis(panel.columns) | {"side": "top", "tickangle": -35}
            across["ticklabeloverflow"] = "allow"
            layout = {"xaxis": across, "yaxis": downwards, "height": 150 + 26 * len(panel.rows)}
            layout["margin"] = {"t": 10, "r": 120, "b": 10, "l": 10}
            return unchecked_chart(panel.title, panel.caption, [self._heat()], **layout)
        if panel.shape == Shape.BARS:
            height = 70 + (12 + 10 * len(panel.columns)) * len(panel.rows)
            layout = {"xaxis": figures, "yaxis": downwards, "height": height}
        else:
            across = _axis(panel.rows, every=-(-len(panel.rows) // MOST_DATES_LABELLED))
            across["range"] = [-0.5, len(panel.rows) - 0.5]
            layout = {"xaxis": across, "yaxis": figures, **self._changes()}
        if panel.unit == "calls":
            layout["barmode"] = "stack"
        return unchecked_chart(panel.title, panel.caption, list(self._series()), **layout)

    def _series(self) -> Iterator[dict[str, Any]]:
        panel, positions = self.panel, list(range(len(self.panel.rows)))
        for at, column in enumerate(panel.columns):
            cells = [row[at] for row in self.cells]
            values = [cell.figure and cell.figure.value for cell in cells]
            trace: dict[str, Any] = {
                "type": "bar",
                "x": positions,
                "y": values,
                "name": label(column.label),
                "meta": column.tone,
                "customdata": [cell.link for cell in cells],
                "hovertext": [
                    self._hover(row, column, cell.figure)
                    for row, cell in zip(panel.rows, cells, strict=True)
                ],
                "hoverinfo": "text",
            }
            if panel.shape == Shape.LINES:
                marker = {"symbol": "diamond" if at else "circle", "size": 7}
                trace |= {"type": "scatter", "mode": "lines+markers", "marker": marker}
                trace |= {"connectgaps": True}
            elif panel.shape == Shape.BARS:
                trace |= {"orientation": "h", "x": values, "y": positions}
                trace |= _error_bars([cell.figure for cell in cells])
            yield trace

    def _heat(self) -> dict[str, Any]:
        panel = self.panel
        is_roomy = len(panel.rows) * len(panel.columns) <= MOST_CELLS_LABELLED
        hints = [
            [self._hover(row, *pair) for pair in zip(panel.columns, figures, strict=True)]
            for row, figures in zip(panel.rows, panel.figures, strict=True)
        ]
        return {
            "type": "heatmap",
            "z": [[figure and figure.value for figure in row] for row in panel.figures],
            "zmin": 0,
            "zmax": 100,
            "xgap": 2,
            "ygap": 2,
            "showscale": not is_roomy,
            "texttemplate": "%{z:.0f}" if is_roomy else "",
            "meta": panel.columns[0].tone,
            "customdata": [[cell.link for cell in row] for row in self.cells],
            "hovertext": hints,
            "hoverinfo": "text",
            "hoverongaps": False,
        }

    def _hover(self, row: Slice, column: Slice, figure: Figure | None) -> str:
        if figure is None:
            return ""
        value = "" if self.panel.unit == "calls" else f"<b>{figure.value}{self.suffix}</b>, "
        return f"{_label(row.label)}<br>{_label(column.label)}: {value}{figure.basis}"

    def _changes(self) -> dict[str, Any]:
        changes = self.panel.changes
        upright = {"type": "line", "yref": "paper", "y0": 0, "y1": 1, "line": {"dash": "dot"}}
        foot = {"yref": "paper", "y": 0, "yanchor": "bottom", "xanchor": "right", "textangle": -90}
        return {
            "shapes": [upright | {"x0": at, "x1": at} for at in changes],
            "annotations": [
                foot | {"x": at, "text": _shortened(", ".join(what)), "showarrow": False}
                for at, what in changes.items()
            ],
        }


def _error_bars(figures: Sequence[Figure | None]) -> dict[str, Any]:
    spans = [
        (f.value - f.interval[0], f.interval[1] - f.value) if f and f.interval else (0, 0)
        for f in figures
    ]
    if not any(map(any, spans)):
        return {}
    below, above = zip(*spans, strict=True)
    return {"error_x": {"arrayminus": below, "array": above, "thickness": 1, "width": 2}}


def _axis(slices: Sequence[Slice], every: int = 1) -> dict[str, Any]:
    """Plotly's settings for an axis with the slices' labels as ticks.

    Ticks are placed by position and not by name, since two agents can share a name.
    """
    return {
        "tickvals": list(range(0, len(slices), every)),
        "ticktext": [_shortened(each.label) for each in slices[::every]],
        "showgrid": False,
        "zeroline": False,
        "ticklabelstandoff": 4,
    }


def _shortened(text: str) -> str:
    return label(Truncator(text).chars(LONGEST_LABEL) if len(text) > LONGEST_LABEL else text)
