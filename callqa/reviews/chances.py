"""Each call's running chance of having been drawn at random. See `ml.sampling.draws`.

One deal can raise the chances of a whole month's calls. As a column of their rows that would take
seconds, so the chances are packed into blocks by call id. A call that no block holds has none yet.
"""

from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
from django.db import transaction
from isal import isal_zlib
from numpy.typing import ArrayLike, NDArray

from callqa.reviews.models import ChanceBlock, Review

BLOCK_SIZE = 4096
Chances = NDArray[np.float64]


def chances_of(calls: ArrayLike) -> Chances:
    """The chances of the calls with these ids, in the same order."""
    numbers, rows, places = _locate(calls)
    stored = dict(ChanceBlock.objects.filter(pk__in=numbers).values_list("pk", "packed"))
    return _unpacked([stored.get(number) for number in numbers])[rows, places]


def set_chances(calls: ArrayLike, values: ArrayLike) -> None:
    if np.size(calls):
        with editing_chances(calls) as chances:
            chances[:] = values


def restore_chances(reviews: list[Review]) -> None:
    """Give calls that return to the draws the chances with which they left them.

    No draw could take such a call while a review had it, whatever level was written meanwhile.
    """
    undrawn = [each for each in reviews if each.chance is not None and not each.is_drawn]
    set_chances([each.call_id for each in undrawn], [each.chance or 0 for each in undrawn])


@contextmanager
def editing_chances(calls: ArrayLike) -> Iterator[Chances]:
    """Lock the calls' chances, and store what the block makes of them. Lock any calls first."""
    numbers, rows, places = _locate(calls)
    with transaction.atomic(savepoint=False):
        # Empty ones first, since only a row that exists can be locked.
        empty = (ChanceBlock(number=number, packed=b"") for number in numbers)
        ChanceBlock.objects.bulk_create(empty, ignore_conflicts=True)
        locked = ChanceBlock.objects.filter(pk__in=numbers).order_by("pk").select_for_update()
        before = _unpacked(list(locked.values_list("packed", flat=True)))
        after, chances = before.copy(), before[rows, places]
        yield chances
        after[rows, places] = chances
        changed = [
            ChanceBlock(number=number, packed=isal_zlib.compress(new.astype("<f8").tobytes()))
            for number, old, new in zip(numbers, before, after, strict=True)
            if (old != new).any()
        ]
        ChanceBlock.objects.bulk_create(
            changed, update_conflicts=True, unique_fields=["number"], update_fields=["packed"]
        )


def _locate(calls: ArrayLike) -> tuple[list[int], NDArray[np.intp], NDArray[np.int64]]:
    """The numbers of the calls' blocks in order, and each call's row among them and place in it."""
    blocks, places = np.divmod(np.asarray(calls, np.int64), BLOCK_SIZE)
    numbers = np.unique(blocks)
    return numbers.tolist(), np.searchsorted(numbers, blocks), places


def _unpacked(blocks: list[bytes | memoryview | None]) -> Chances:
    chances = np.zeros((len(blocks), BLOCK_SIZE))
    for row, packed in zip(chances, blocks, strict=True):
        if packed:
            row[:] = np.frombuffer(isal_zlib.decompress(packed), "<f8")
    return chances
