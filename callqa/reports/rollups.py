"""Sums of older calls, stored for each block of time, so that a year is not summed afresh."""

import hashlib
import zlib
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import islice
from typing import Any

import numpy as np
from django.db import transaction
from django.db.models import F, Max, Q

from callqa.fields.dimensions import Dimension, all_dimensions
from callqa.reports.blocks import block_of, rolled_up_before
from callqa.reports.groupings import ByDimension, all_groupings
from callqa.reports.measures import MEASURES, SCORE_BANDS, Key, Sums, sums_of, traits_of
from callqa.reports.models import ChangedBlock, Fact, FactQuerySet, Rollup

# The columns of `Rollup.sums`. Those of `Rollup.traits` are "calls", then the traits' ids from 1.
_SUMS = ["calls", *(f"{name}_{part}" for name in MEASURES for part in ("sum", "count"))]
_MEASURES = repr(MEASURES)
BLOCKS_A_TURN = 3
# A filter that matches this many of a block's calls gets rollups of its own, since so many facts
# are slow to sum. They are for the groupings that reports show until another is chosen.
COMMON_SHARE, COMMON_CALLS = 0.1, 1000
_FILTERED_KEYS = (F("agent"), F("reason"), SCORE_BANDS)
_ALL_CALLS = Q()


def layout_of(key: Key) -> str:
    """Names a grouping's rollups. A new definition of it or of a measure gives a new name."""
    return _digest(f"{key!r} {_MEASURES}")


def _name_of(among: Q) -> str:
    return _digest(repr(among)) if among else ""


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:16]


def roll_up_for_a_turn() -> bool:
    """Roll up a few of the blocks that need it, newest first, and say whether more may be left."""
    keys = [SCORE_BANDS, *(grouping.key for grouping in all_groupings().values())]
    layouts = [layout_of(key) for key in keys]
    Rollup.objects.exclude(layout__in=layouts).delete()
    stored = set(Rollup.objects.filter(among="").values_list("start", "layout"))
    changed = set(ChangedBlock.objects.values_list("start", flat=True).distinct())
    lacking = {s for s in _starts_with_calls() if any((s, each) not in stored for each in layouts)}
    limit = rolled_up_before()
    due = sorted((start for start in changed | lacking if start < limit), reverse=True)
    for start in islice(due, BLOCKS_A_TURN):
        _roll_up(block_of(start), keys)
    return len(due) > BLOCKS_A_TURN


def _starts_with_calls() -> Iterator[int]:
    start = rolled_up_before()
    while last := Fact.objects.filter(quarter__lt=start).aggregate(last=Max("quarter"))["last"]:
        yield (start := block_of(last).start)


def _roll_up(block: range, keys: Iterable[Key]) -> None:
    # Read first: a change that commits while the facts are summed keeps its note.
    noted = list(ChangedBlock.objects.filter(start=block.start).values_list("pk", flat=True))
    rollups = [_rollup(block, key, _ALL_CALLS) for key in keys]
    rollups += [_rollup(block, k, among) for among in _common(block) for k in _FILTERED_KEYS]
    with transaction.atomic():
        Rollup.objects.filter(start=block.start).delete()
        Rollup.objects.bulk_create(rollup for rollup in rollups if rollup.groups)
        for first in range(0, len(noted), 500):
            ChangedBlock.objects.filter(pk__in=noted[first : first + 500]).delete()


def _facts_in(block: range) -> FactQuerySet:
    return Fact.objects.filter(quarter__gte=block.start, quarter__lt=block.stop)


def _common(block: range) -> Iterable[Q]:
    """The filters on one dimension that many of the block's calls match."""
    facts, found = _facts_in(block), {}
    fewest = max(COMMON_CALLS, COMMON_SHARE * facts.count())
    for name, dimension in all_dimensions().items():
        by_key = {key: sums for (key,), sums in sums_of(facts, [dimension.key], ()).items()}
        for row, sums in ByDimension(dimension).groups(by_key):
            if sums["calls"] >= fewest:
                among = dimension.where(str(row.filters[name]))
                found[_name_of(among)] = among
    return found.values()


def _rollup(block: range, key: Key, among: Q) -> Rollup:
    facts, keys = _facts_in(block).filter(among), [F("team"), key]
    sums, traits = sums_of(facts, keys, list(MEASURES)), traits_of(facts, keys)
    last = max((pk for counts in traits.values() for pk in counts if pk != "calls"), default=0)
    return Rollup(
        start=block.start,
        layout=layout_of(key),
        among=_name_of(among),
        groups=list(sums),
        sums=_packed(sums.values(), _SUMS, "<f8"),
        traits=_packed((traits.get(g, Counter()) for g in sums), _trait_columns(last + 1), "<u4"),
    )


def _trait_columns(width: int) -> list[Any]:
    return ["calls", *range(1, width)]


def _packed(rows: Iterable[Sums], columns: Sequence[Any], kind: str) -> bytes:
    matrix = np.array([[row.get(column, 0) for column in columns] for row in rows], kind)
    return zlib.compress(matrix.tobytes())


class Rolled:
    """The rollups of one grouping that hold today, for a stretch of time and some teams.

    It holds these measures, or with None the traits. With None for `teams`, it holds all calls.
    With `among`, it holds only the calls that match, and only the blocks in which they are common.
    """

    def __init__(
        self,
        key: Key,
        span: range,
        teams: Collection[int] | None,
        measures: Sequence[str] | None,
        among: Q = _ALL_CALLS,
    ) -> None:
        self.teams, self.is_of_traits = teams, measures is None
        rollups = Rollup.objects.filter(
            layout=layout_of(key),
            among=_name_of(among),
            start__gte=block_of(span.start).start,
            start__lt=span.stop,
        ).exclude(start__in=ChangedBlock.objects.values("start"))
        rows = rollups.values_list("start", "groups", "traits" if self.is_of_traits else "sums")
        self.stored = {block_of(start): (groups, packed) for start, groups, packed in rows}
        self.wanted = [c for c in _SUMS if c == "calls" or c.rpartition("_")[0] in (measures or ())]
        self.keys: Collection[Any] | None = None
        self.is_by_team = False

    def narrow(self, dimension: Dimension, value: str, *, is_by_team: bool) -> None:
        """Count only the calls with this value of the dimension that the rollups are of."""
        keys = {key for groups, _ in self.stored.values() for _, key in groups}
        self.keys, self.is_by_team = dimension.keys_with(value, keys), is_by_team

    def sums(self, blocks: Iterable[range]) -> dict[Any, Sums]:
        """The sums of these blocks, for each value of the key or else for each team."""
        places: dict[Any, int] = {}
        parts = [self._part(block, places) for block in blocks]
        width = max((matrix.shape[1] for _, matrix in parts), default=0)
        total = np.zeros((width, len(places)))
        for rows, matrix in parts:
            for sums, column in zip(total, matrix.T, strict=False):
                sums += np.bincount(rows, column, len(places))
        columns = _trait_columns(width) if self.is_of_traits else self.wanted
        kinds = [float if str(column).endswith("_sum") else int for column in columns]
        return {
            key: Counter({c: kind(n) for c, kind, n in zip(columns, kinds, row, strict=True) if n})
            for key, row in zip(places, total.T.tolist(), strict=True)
        }

    def _part(self, block: range, places: dict[Any, int]) -> tuple[np.ndarray, np.ndarray]:
        """A block's rows that count, and the place of each row's key, which it adds if new."""
        groups, packed = self.stored[block]
        matrix = np.frombuffer(zlib.decompress(packed), "<u4" if self.is_of_traits else "<f8")
        matrix = matrix.reshape(len(groups), -1)
        if not self.is_of_traits:
            matrix = matrix[:, [_SUMS.index(column) for column in self.wanted]]
        if self.teams is not None or self.keys is not None:
            own = [at for at, group in enumerate(groups) if self._counts(*group)]
            groups, matrix = [groups[at] for at in own], matrix[own]
        keys = (team if self.is_by_team else key for team, key in groups)
        return np.array([places.setdefault(key, len(places)) for key in keys], int), matrix

    def _counts(self, team: int | None, key: Any) -> bool:
        is_of_team = self.teams is None or team in self.teams
        return is_of_team and (self.keys is None or key in self.keys)
