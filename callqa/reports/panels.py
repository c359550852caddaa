"""A report's figures, worked out once for the chart, the table and the export."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from enum import Enum, auto


class Shape(Enum):
    LINES = auto()
    COLUMNS = auto()
    BARS = auto()
    HEAT = auto()


@dataclass(frozen=True)
class Slice:
    """A row or a column, with the search filters that narrow the report's calls to it."""

    label: str
    filters: Mapping[str, object]
    # The stylesheet colour of a column that is drawn as a series.
    tone: str = "accent"


@dataclass(frozen=True)
class Figure:
    value: float
    # How many calls its link opens.
    calls: int
    # For a percentage, the calls that it is taken of.
    out_of: int | None = None
    # Its 95% interval, in the same unit.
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

    @property
    def basis(self) -> str:
        whole = self.out_of or self.calls
        part = f"{self.calls:,} of " if self.out_of else ""
        return f"{part}{whole:,} call{'s' * (whole != 1)}"


@dataclass(frozen=True)
class Panel:
    title: str
    caption: str
    shape: Shape
    # What the rows are, and what the figures are: "%", "score", "seconds" or "calls".
    heading: str
    unit: str
    rows: Sequence[Slice]
    columns: Sequence[Slice]
    figures: Sequence[Sequence[Figure | None]]
    # What changed in a row's period, by the row's position.
    changes: Mapping[int, list[str]] = field(default_factory=dict)

    def cells(self) -> Iterator[tuple[Slice, Slice, Figure]]:
        for row, figures in zip(self.rows, self.figures, strict=True):
            for column, figure in zip(self.columns, figures, strict=True):
                if figure:
                    yield row, column, figure

    @property
    def is_empty(self) -> bool:
        return not any(self.cells())
