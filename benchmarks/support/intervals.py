from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

DRAWS = 500


def interval(figure: Callable[[NDArray[np.intp]], float], count: int) -> list[float]:
    """The 95% bootstrap interval of a figure, which is computed from some of `count` rows."""
    draws = np.random.default_rng(0).integers(count, size=(DRAWS, count))
    return [round(float(x), 3) for x in np.percentile(list(map(figure, draws)), (2.5, 97.5))]
