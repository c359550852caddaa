"""How a call's traits are packed into `Fact.traits`. Nothing else knows the format.

Each trait is one character, so a month's traits are summed by joining short strings. A row for
each trait would make the table forty times as long.
"""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from django.db.models import Aggregate, Q, TextField
from numpy.typing import NDArray

# Past ASCII, in which SQLite's LIKE would take "a" for "A".
_FIRST_CHARACTER = 0x100


def pack(ids: Iterable[int]) -> str:
    return "".join(chr(_FIRST_CHARACTER + pk) for pk in ids)


def unpack(packed: str) -> list[int]:
    return [ord(character) - _FIRST_CHARACTER for character in packed]


def count(packed: Iterable[str]) -> Counter[int]:
    """How often each trait's id occurs."""
    counts = np.bincount(_codes(packed))[_FIRST_CHARACTER:].tolist()
    return Counter({pk: times for pk, times in enumerate(counts) if times})


def bit_planes(packed: Sequence[str]) -> NDArray[np.uint8]:
    """A column of bytes for each call, with the bit at each of its traits' ids set, and bit 0."""
    ids = _codes(packed) - _FIRST_CHARACTER
    bits = np.zeros((ids.max(initial=0) + 1, len(packed)), bool)
    bits[ids, np.repeat(np.arange(len(packed)), [len(each) for each in packed])] = True
    bits[0] = True
    return np.packbits(bits, axis=0, bitorder="little")


def _codes(packed: Iterable[str]) -> NDArray[np.uint32]:
    return np.frombuffer("".join(packed).encode("utf-32-le"), "<u4")


def having_any(ids: Iterable[int]) -> Q:
    """A filter for the facts that have one of these traits."""
    found = Q(pk__in=[])
    for pk in ids:
        found |= Q(traits__contains=pack([pk]))
    return found


class Joined(Aggregate):
    """The packed traits of a group of facts, for `count`."""

    function = "STRING_AGG"
    template = "%(function)s(%(expressions)s, '')"
    output_field = TextField()

    def as_sqlite(self, *args: Any, **kwargs: Any) -> Any:
        return self.as_sql(*args, function="GROUP_CONCAT", **kwargs)
