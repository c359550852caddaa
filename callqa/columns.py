"""Reading many rows as numpy columns, several times as fast as making a tuple of each."""

from typing import Any

import numpy as np
from django.db import connection
from django.db.models import Aggregate, BinaryField, Expression, QuerySet
from numpy.typing import NDArray


class _Packed(Aggregate):
    """A column's values as big-endian doubles, end to end. Only PostgreSQL has the functions."""

    template = "STRING_AGG(float8send(COALESCE(CAST(%(expressions)s AS float8), 'NaN')), '')"
    output_field = BinaryField()


def columns_of(rows: QuerySet[Any], *numbers: str | Expression) -> NDArray[np.float64]:
    """An array for each of these numeric fields or expressions, in which NULL is NaN.

    The rows come in any order, but in the same one in each array.
    """
    if connection.vendor != "postgresql":
        found = list(rows.order_by().values_list(*numbers))
        return np.array(found, float).reshape(-1, len(numbers)).T
    packed = rows.aggregate(**{f"column_{at}": _Packed(each) for at, each in enumerate(numbers)})
    return np.array([np.frombuffer(each or b"", ">f8") for each in packed.values()], float)
