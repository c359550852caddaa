"""The plots of Zweig et al. 2006, figures 3 to 6, and the trend over model versions."""

from collections import defaultdict
from collections.abc import Iterator

from plotly import graph_objects as go

from callqa.learning.models import Run
from callqa.learning.proof import Proof
from callqa.trained.models import WARNINGS
from callqa.web.charts import Chart, chart, unchecked_chart
from ml.sampling.proof import Curves

LATEST_PROMOTIONS = 40
MEASURES = {
    "precision": ("Of the calls heard, the share that are bad.", ".0%"),
    "recall": ("Of all bad calls, the share that are heard.", ".0%"),
    "lift": ("Bad calls found, as a multiple of what random picks find.", ".1f"),
}


def queue_charts(proof: Proof) -> Iterator[Chart]:
    if proof.curves:
        for measure in MEASURES:
            yield _against_calls_heard(proof.curves, measure)


def _against_calls_heard(curves: Curves, measure: str) -> Chart:
    caption, number_format = MEASURES[measure]
    orders = [
        ("The queue", curves.machine, "accent", "solid"),
        ("Perfect", curves.perfect, "muted", "dash"),
        ("Random", curves.random, "muted", "dot"),
    ]
    traces = [
        {
            "type": "scatter",
            "x": curves.heard.tolist(),
            "y": getattr(curve, measure).tolist(),
            "name": name,
            "meta": tone,
            "line": {"dash": dash},
        }
        for name, curve, tone, dash in orders
    ]
    return unchecked_chart(
        measure.title(),
        caption,
        traces,
        hovermode="x unified",
        xaxis={"title": {"text": "Calls heard, worst first"}, "rangemode": "tozero"},
        yaxis={"tickformat": number_format, "hoverformat": number_format, "rangemode": "tozero"},
    )


def rank_chart(proof: Proof) -> Chart:
    kinds = [
        ("Drawn at random", proof.ranks(is_drawn=True), "accent", "circle"),
        ("Picked", proof.ranks(is_drawn=False), "muted", "x-thin-open"),
    ]
    traces = [
        go.Scatter(
            x=machine,
            y=human,
            mode="markers",
            name=name,
            meta=tone,
            marker={"symbol": symbol},
            hovertemplate="machine %{x:.0f}, reviewer %{y:.0f}<extra></extra>",
        )
        for name, (machine, human), tone, symbol in kinds
    ]
    return chart(
        "Reviewers' rank against the machine's",
        "Percentiles among all calls, 0 being the worst. Agreement runs along the diagonal.",
        traces,
        xaxis={"title": "Machine", "range": [-3, 103]},
        yaxis={"title": "Reviewer", "range": [-3, 103]},
    )


def trend_charts() -> Iterator[Chart]:
    """Yield a chart for each kind of model and figure, across the promoted versions.

    The held-out calls grow from run to run, so each version is shown beside its rival.
    """
    promoted = Run.objects.filter(outcome=Run.Outcome.PROMOTED).exclude(kind__in=WARNINGS)
    series = defaultdict(list)
    for run in reversed(list(promoted.select_related("version")[:LATEST_PROMOTIONS])):
        assert run.version
        for figure in run.figures:
            series[run.get_kind_display(), figure.title].append((run.version.number, figure))
    is_cut = promoted.count() > LATEST_PROMOTIONS
    cut = f" Only the last {LATEST_PROMOTIONS} promotions of any model are shown." if is_cut else ""
    for (kind, title), points in sorted(series.items()):
        sides = [
            ("This version", "candidate", "accent", "solid"),
            ("The best before it", "current", "muted", "dot"),
        ]
        traces = [
            go.Scatter(
                x=[number for number, _ in points],
                y=[getattr(figure, side) for _, figure in points],
                text=[f"{figure.calls:,} calls" for _, figure in points],
                mode="lines+markers",
                name=name,
                meta=tone,
                line={"dash": dash},
                marker={"size": 8},
            )
            for name, side, tone, dash in sides
        ]
        yield chart(
            f"{kind}, version by version",
            f"{title}, on the centre's held-out calls.{cut}",
            traces,
            hovermode="x unified",
            xaxis={"title": "Version", "type": "category"},
            yaxis={"tickformat": ".0%", "hoverformat": ".1%", "rangemode": "tozero"},
        )
