"""Reading many rows as numpy columns, several times as fast as making a tuple of each."""

import json
from collections.abc import Sequence
from typing import Any

import numpy as np
from django.db import connection
from django.db.models import Aggregate, BinaryField, Expression, QuerySet, TextField
from numpy.typing import NDArray


class _Packed(Aggregate):
    """A column's values as big-endian doubles, end to end. Only PostgreSQL has the functions."""

    template = "STRING_AGG(float8send(COALESCE(CAST(%(expressions)s AS float8), 'NaN')), '')"
    output_field = BinaryField()


class _Listed(Aggregate):
    template = "CAST(JSON_AGG(%(expressions)s) AS text)"
    output_field = TextField()


def columns_of(
    rows: QuerySet[Any], numbers: Sequence[str | Expression], others: Sequence[str] = ()
) -> list[NDArray[Any]]:
    """An array for each of these fields or expressions, all with the rows in one unknown order.

    `numbers` come as floats, with NaN for NULL. `others`, such as texts, come as objects.
    """
    columns: list[Any]
    if connection.vendor == "postgresql":
        totals = [*map(_Packed, numbers), *map(_Listed, others)]
        found = rows.aggregate(**{f"column_{at}": each for at, each in enumerate(totals)})
        columns = [
            np.frombuffer(each or b"", ">f8") if at < len(numbers) else json.loads(each or "[]")
            for at, each in enumerate(found.values())
        ]
    else:
        listed = list(rows.order_by().values_list(*numbers, *others))
        columns = [[row[at] for row in listed] for at in range(len(numbers) + len(others))]
    return [
        np.array(each, float if at < len(numbers) else object) for at, each in enumerate(columns)
    ]
