"""A report's figures, worked out once for the chart, the table and the export."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from enum import Enum, auto


class Shape(Enum):
    LINES = auto()
    COLUMNS = auto()
    BARS = auto()
    HEAT = auto()
    # Never drawn as a chart, so its columns may have units of their own.
    TABLE = auto()


@dataclass(frozen=True)
class Slice:
    """A row or a column, with the search filters that narrow the report's calls to it."""

    label: str
    filters: Mapping[str, object]
    # The stylesheet colour of a column that is drawn as a series.
    tone: str = "accent"
    # Of a column's figures, where it is not the panel's.
    unit: str = ""


@dataclass(frozen=True)
class Figure:
    value: float
    # How many calls its link opens.
    calls: int
    # For a percentage, the calls that it is taken of.
    out_of: int | None = None
    # Its 90% interval, in the same unit.
    interval: tuple[float, float] | None = None

    @classmethod
    def count(cls, calls: int) -> "Figure | None":
        return cls(calls, calls) if calls else None

    @classmethod
    def mean(cls, total: float, calls: int) -> "Figure | None":
        return cls(round(total / calls, 1), calls) if calls else None

    @classmethod
    def share(cls, calls: int, out_of: int) -> "Figure | None":
        return cls(round(100 * calls / out_of, 1), calls, out_of) if out_of else None

    @classmethod
    def estimate(
        cls, share: float, low: float, high: float, calls: int, out_of: int | None = None
    ) -> "Figure":
        """A share or a difference of two, with its interval, in percent."""
        return cls(
            round(100 * share, 1), calls, out_of, (round(100 * low, 1), round(100 * high, 1))
        )

    @property
    def basis(self) -> str:
        whole = self.out_of or self.calls
        part = f"{self.calls:,} of " if self.out_of else ""
        likely = "probably {:g} to {:g}; ".format(*self.interval) if self.interval else ""
        return f"{likely}{part}{whole:,} call{'s' * (whole != 1)}"


@dataclass(frozen=True)
class Panel:
    title: str
    caption: str
    shape: Shape
    # What the rows are, and what the figures are: "%", "points", "score", "seconds" or "calls".
    heading: str
    unit: str
    rows: Sequence[Slice]
    columns: Sequence[Slice]
    figures: Sequence[Sequence[Figure | None]]
    # What changed in a row's period, by the row's position.
    changes: Mapping[int, list[str]] = field(default_factory=dict)
    when_empty: str = "Nothing to show for these days. Choose other dates, or fewer filters."

    def cells(self) -> Iterator[tuple[Slice, Slice, Figure]]:
        for row, figures in zip(self.rows, self.figures, strict=True):
            for column, figure in zip(self.columns, figures, strict=True):
                if figure:
                    yield row, column, figure

    @property
    def is_table(self) -> bool:
        return self.shape == Shape.TABLE

    @property
    def is_empty(self) -> bool:
        return not any(self.cells())
