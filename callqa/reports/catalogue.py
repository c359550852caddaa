"""The reports. A row's and a column's filters together select exactly a figure's calls."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from datetime import UTC, datetime
from functools import cached_property
from typing import Any

from django.db.models import Case, Q, Value, When

from callqa.reports.measures import BAND_COUNT, Sums
from callqa.reports.models import QUARTER_SECONDS, Trait, criterion_key, quarter_of
from callqa.reports.outcomes import outcomes
from callqa.reports.panels import Figure, Panel, Shape, Slice
from callqa.reports.reasons import reasons
from callqa.reports.selection import OUTCOMES, Measure, Outcome, Scored
from callqa.reports.tallies import Tally
from callqa.reviews.models import Dispute
from callqa.rubrics.models import RubricVersion
from callqa.trained.models import ModelKind, ModelVersion

SCORES = {
    "automatic_score": Slice("Automatic", {"scored": Scored.AUTOMATIC}),
    "reviewed_score": Slice("Reviewed", {"scored": Scored.REVIEWED}, "unsure"),
}
BANDS = [(lowest, 100 if lowest == 90 else lowest + 9) for lowest in range(0, 100, 10)]
NO_FAIR_SAMPLE = "Reviewed calls are not a fair sample: most were picked because they looked bad."
WHOSE_ANSWERS = "Answers are the reviewer's where there is a review, and otherwise the machine's."


def scores(tally: Tally) -> Iterator[Panel]:
    periods, pairs = tally.periods_and_score_bands(*SCORES)
    yield Panel(
        "Average score",
        f"Automatic scores cover reviewed calls too. {NO_FAIR_SAMPLE} Dotted lines mark a new"
        " rubric or model, which also scores the month's unreviewed calls again.",
        Shape.LINES,
        "Date",
        "score",
        tally.period_rows,
        list(SCORES.values()),
        [[_mean(sums, name) for name in SCORES] for sums in periods],
        _changes(tally),
    )
    bands: dict[str, Sums] = {name: Counter() for name in SCORES}
    for pair, calls in pairs.items():
        for name, band in zip(SCORES, divmod(pair, BAND_COUNT), strict=True):
            if band:
                bands[name][min(band, len(BANDS)) - 1] += calls
    yield Panel(
        "Distribution of scores",
        f"Each kind of score adds up to 100%. {NO_FAIR_SAMPLE}",
        Shape.COLUMNS,
        "Score",
        "%",
        [Slice(f"{low}–{high}", {"lowest": low, "highest": high}) for low, high in BANDS],
        list(SCORES.values()),
        [[Figure.share(n[at], n.total()) for n in bands.values()] for at in range(len(BANDS))],
    )
    if tally.is_grouped:
        yield _bars(tally, "Average score", NO_FAIR_SAMPLE, "score", SCORES, _mean)


def _mean(sums: Sums, name: str) -> Figure | None:
    return Figure.mean(sums[f"{name}_sum"], sums[f"{name}_count"])


def _changes(tally: Tally) -> dict[int, list[str]]:
    quarters = tally.periods[0].quarters.start, tally.periods[-1].quarters.stop
    span = [datetime.fromtimestamp(quarter * QUARTER_SECONDS, UTC) for quarter in quarters]
    rubrics = RubricVersion.objects.filter(number__gt=1, published_at__range=span)
    models = ModelVersion.ever.filter(is_starter=False, created_at__range=span)
    models = models.exclude(kind__in=[ModelKind.BOT_WARNING, ModelKind.AGENT_WARNING])
    events = [
        *((at, f"Rubric {number}") for at, number in rubrics.values_list("published_at", "number")),
        *((model.created_at, str(model)) for model in models),
    ]
    changes = defaultdict(list)
    for at, what in sorted(events):
        if quarter_of(at) in tally.period_of:
            changes[tally.period_of[quarter_of(at)]].append(what)
    return dict(changes)


@dataclass
class _Criterion:
    key: str
    traits: list[Trait] = field(default_factory=list)

    @property
    def slice(self) -> Slice:
        return Slice(self.traits[-1].title, {"answer": self.key}, "fail")

    @cached_property
    def _ids(self) -> tuple[list[int], list[int]]:
        """Those of its failures, and of all its answers. A heat map asks for thousands of cells."""
        failures = [trait.pk for trait in self.traits if trait.kind == Trait.Kind.FAILURE]
        return failures, [trait.pk for trait in self.traits]

    def failed(self, counts: Sums) -> Figure | None:
        return Figure.share(*(sum(counts.get(pk, 0) for pk in ids) for ids in self._ids))


def criteria(tally: Tally) -> Iterator[Panel]:
    known: dict[str, _Criterion] = {}
    for trait in tally.traits:
        if trait.kind in (Trait.Kind.FAILURE, Trait.Kind.CREDIT):
            known.setdefault(trait.key, _Criterion(trait.key)).traits.append(trait)
    groups = tally.traits_by_group()
    overall = tally.traits_in_all()
    answered = [(each, figure) for each in known.values() if (figure := each.failed(overall))]
    answered.sort(key=lambda pair: -pair[1].value)
    yield Panel(
        "Most-failed criteria",
        f"Of the calls in which it was answered, leaving out N/A and unsure. {WHOSE_ANSWERS}",
        Shape.BARS,
        "Criterion",
        "%",
        [each.slice for each, _ in answered],
        [Slice("Failed", {}, "fail")],
        [[figure] for _, figure in answered],
    )
    yield Panel(
        f"Failed criteria by {tally.group.label.lower()}",
        f"The percentage of calls that failed each criterion. {WHOSE_ANSWERS}",
        Shape.HEAT,
        tally.group.label,
        "%",
        [row for row, _ in groups],
        [each.slice for each, _ in answered],
        [[each.failed(counts) for each, _ in answered] for _, counts in groups],
    )


def silence(tally: Tally) -> Iterator[Panel]:
    columns = {
        Measure.SILENCE.value: Slice("Silence", {"scored": "scorable", "order": "silence"}),
        Measure.TALK_OVER.value: Slice(
            "Talk-over", {"scored": "scorable", "order": "talk_over"}, "unsure"
        ),
    }
    yield from _over_time_and_by_group(
        tally,
        "Silence and talk-over",
        "Seconds in an average timed call. Silence is gaps of 3 s or more, holds included.",
        "seconds",
        columns,
        _mean,
    )


def coverage(tally: Tally) -> Iterator[Panel]:
    yield from _over_time_and_by_group(
        tally,
        "Review coverage",
        "The percentage of scorable calls that a person has reviewed, by the date of the call.",
        "%",
        {"reviewed_score": Slice("Reviewed", {"scored": Scored.REVIEWED})},
        lambda sums, name: Figure.share(sums[f"{name}_count"], sums["scorable_count"]),
    )


def _over_time_and_by_group(
    tally: Tally,
    title: str,
    caption: str,
    unit: str,
    columns: dict[str, Slice],
    figure: Callable[[Sums, str], Figure | None],
) -> Iterator[Panel]:
    series, names = list(columns.values()), [*columns, "scorable"]
    figures = [[figure(sums, name) for name in columns] for sums in tally.sums_by_period(*names)]
    yield Panel(title, caption, Shape.LINES, "Date", unit, tally.period_rows, series, figures)
    yield _bars(tally, title, "", unit, columns, figure)


def _bars(
    tally: Tally,
    title: str,
    caption: str,
    unit: str,
    columns: dict[str, Slice],
    figure: Callable[[Sums, str], Figure | None],
) -> Panel:
    groups = [g for g in tally.sums_by_group(*columns, "scorable") if g[1]["scorable_count"]]
    figures = [[figure(sums, name) for name in columns] for _, sums in groups]
    rows, by = [row for row, _ in groups], tally.group.label
    series = list(columns.values())
    return Panel(f"{title} by {by.lower()}", caption, Shape.BARS, by, unit, rows, series, figures)


def tags(tally: Tally) -> Iterator[Panel]:
    counts = tally.traits_by_period()
    overall: Sums = sum(counts, Counter())
    found = [t for t in tally.traits if t.kind == Trait.Kind.TAG and overall[t.pk]]
    found.sort(key=lambda tag: -overall[tag.pk])
    slices = [Slice(tag.title, {"scored": Scored.SCORABLE, "tag": tag.key}) for tag in found]
    yield Panel(
        "Tags over time",
        "The percentage of scorable calls in which the machine found each tag.",
        Shape.HEAT,
        "Tag",
        "%",
        slices,
        tally.period_rows,
        [[Figure.share(sums[tag.pk], sums["calls"]) for sums in counts] for tag in found],
    )
    if tally.is_grouped:
        groups = tally.traits_by_group()
        yield Panel(
            f"Tags by {tally.group.label.lower()}",
            "The percentage of each row's scorable calls in which the machine found each tag.",
            Shape.HEAT,
            tally.group.label,
            "%",
            [row for row, _ in groups],
            slices,
            [[Figure.share(sums[tag.pk], sums["calls"]) for tag in found] for _, sums in groups],
        )


def disputes(tally: Tally) -> Iterator[Panel]:
    raised = Dispute.objects.filter(call__in=tally.facts.values("pk"))
    calls: defaultdict[tuple[Any, str], set[int]] = defaultdict(set)
    which = Case(*(When(condition, then=Value(name)) for name, condition in OUTCOMES.items()))
    for call, date, series, criterion, outcome in raised.values_list(
        "call", "call__queue_entry__date", "version__series", "criterion", which
    ):
        calls[tally.period_of.get(quarter_of(date)), outcome].add(call)
        calls[criterion_key(series, criterion), outcome].add(call)

    def figures(row: int | str) -> list[Figure | None]:
        return [Figure.count(len(calls[row, outcome])) for outcome in OUTCOMES]

    tones = ("muted", "accent", "customer", "unsure")
    columns = [Slice(o.label, {"dispute": o}, tone) for o, tone in zip(Outcome, tones, strict=True)]
    keys = list(dict.fromkeys(row for row, _ in calls if isinstance(row, str)))
    keys.sort(key=lambda key: (-sum(len(calls[key, outcome]) for outcome in OUTCOMES), key))
    titles = {trait.key: trait.title for trait in tally.traits}
    yield Panel(
        "Disputed calls",
        "By the date of the call. A call counts once under each outcome that its disputes had.",
        Shape.COLUMNS,
        "Date",
        "calls",
        tally.period_rows,
        columns,
        [figures(at) for at in range(len(tally.periods))],
    )
    yield Panel(
        "Disputed criteria",
        "A criterion whose disputes are often upheld may need clearer guidance or a better rule.",
        Shape.BARS,
        "Criterion",
        "calls",
        [Slice(titles.get(key, key), {"disputed": key}) for key in keys],
        columns,
        [figures(key) for key in keys],
    )
    if tally.is_grouped:
        of_outcome = {o: Dispute.objects.filter(q).values("call") for o, q in OUTCOMES.items()}
        groups = tally.counts_by_group({o: Q(pk__in=ids) for o, ids in of_outcome.items()})
        yield Panel(
            f"Disputed calls by {tally.group.label.lower()}",
            "",
            Shape.BARS,
            tally.group.label,
            "calls",
            [row for row, _ in groups],
            columns,
            [[Figure.count(sums[outcome]) for outcome in OUTCOMES] for _, sums in groups],
        )


REPORTS = {
    "scores": scores,
    "criteria": criteria,
    "silence": silence,
    "tags": tags,
    "coverage": coverage,
    "disputes": disputes,
    "outcomes": outcomes,
    "reasons": reasons,
}
