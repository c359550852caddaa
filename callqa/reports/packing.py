"""A block's facts as numpy columns, and the sums that `measures.py` would take of them in SQL."""

import hashlib
import zlib
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple, Self

import numpy as np
from isal import isal_zlib
from numpy.typing import NDArray

from callqa.reports.measures import MEASURES, Key, Measures, Sums
from callqa.reports.models import FactQuerySet
from callqa.reports.traits import bit_planes

TRAITS = "traits"
_DEFINITIONS = repr(MEASURES)
# For each value of a byte, its bits.
_BITS = np.unpackbits(np.arange(256, dtype=np.uint8)[:, None], axis=1, bitorder="little")


class Column(NamedTuple):
    """Its last axis has a cell for each call.

    A key's cells are positions in `values`. A measure's are numbers, or NaN where it does not
    apply. The traits have a row of bytes for each eight of them.
    """

    cells: NDArray[Any]
    values: Sequence[Any] = ()

    @classmethod
    def of_key(cls, found: Iterable[Any]) -> Self:
        places: dict[Any, int] = {}
        cells = [places.setdefault(value, len(places)) for value in found]
        return cls(np.array(cells, np.min_scalar_type(len(places))), list(places))

    @classmethod
    def of_measure(cls, found: Sequence[float | None]) -> Self:
        """In the narrowest type that loses nothing, since most measures are only 0 or 1."""
        exact = np.array(found, float)
        with np.errstate(over="ignore"):
            kinds = (exact.astype(kind) for kind in (np.float16, np.float32, np.float64))
            return cls(next(each for each in kinds if np.array_equal(each, exact, equal_nan=True)))


def layout_of(key: Key) -> str:
    """Names what is stored for a key. A new definition of it or of a measure gives a new name."""
    return hashlib.sha256(f"{key!r} {_DEFINITIONS}".encode()).hexdigest()[:16]


def layouts_of(measures: Measures) -> list[str]:
    return (
        [TRAITS]
        if measures is None
        else [f"{name} {layout_of(MEASURES[name])}" for name in measures]
    )


def read_columns(facts: FactQuerySet, keys: Sequence[Key]) -> dict[str, Column]:
    """The columns of these keys, of every measure and of the traits, by layout."""
    rows = facts.values_list("is_scorable", "traits", *keys, *MEASURES.values())
    if not (found := list(zip(*rows, strict=True))):
        return {}
    is_scorable, traits, *rest = found
    columns = [*map(Column.of_key, rest[: len(keys)]), *map(Column.of_measure, rest[len(keys) :])]
    layouts = [*map(layout_of, keys), *layouts_of(list(MEASURES))]
    planes = bit_planes(traits) * np.array(is_scorable)
    return dict(zip(layouts, columns, strict=True)) | {TRAITS: Column(planes)}


def totals(
    groups: NDArray[np.intp], count: int, cells: Sequence[NDArray[Any]], measures: Measures
) -> NDArray[Any]:
    """A row for each of `count` groups, under `headings`. `groups` holds each call's row."""
    if measures is None:
        # How often each byte occurs in each group tells how often each of its bits does.
        bins = groups * 256
        found = (np.bincount(bins + plane, minlength=count * 256) for plane in cells[0])
        return np.hstack([each.reshape(count, 256) @ _BITS.astype(float) for each in found])
    columns = [np.bincount(groups, minlength=count).astype(float)]
    for each in cells:
        applies = ~np.isnan(each)
        own = groups[applies]
        columns += [np.bincount(own, each[applies], count), np.bincount(own, minlength=count)]
    return np.column_stack(columns)


def headings(measures: Measures, width: int = 0) -> list[Any]:
    """The keys of `Sums`, in the order of a matrix's columns."""
    if measures is None:
        return ["calls", *range(1, width)]
    return ["calls", *(f"{name}_{part}" for name in measures for part in ("sum", "count"))]


def as_sums(keys: Iterable[Any], matrix: NDArray[Any], measures: Measures) -> dict[Any, Sums]:
    names = headings(measures, matrix.shape[1])
    kinds = [float if str(name).endswith("_sum") else int for name in names]
    return {
        key: Counter({name: kind(n) for name, kind, n in zip(names, kinds, row, strict=True) if n})
        for key, row in zip(keys, matrix.tolist(), strict=True)
    }


def packed(cells: NDArray[Any], kind: str) -> bytes:
    return zlib.compress(cells.astype(kind).tobytes())


def unpacked(stored: bytes | memoryview, kind: str) -> NDArray[Any]:
    # Twice as fast as zlib, which packs more tightly.
    return np.frombuffer(isal_zlib.decompress(stored), kind)
