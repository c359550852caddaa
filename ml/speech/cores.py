"""How many cores recognition may use."""

import os

import psutil


def usable_cores() -> int:
    """How many cores to use: `OMP_NUM_THREADS` if it is set, or else the physical cores allowed.

    A core's second thread adds little to matrix arithmetic.
    """
    # Here, since it loads NumPy. It counts within the affinity mask and a container's quota.
    from joblib import cpu_count

    if (limit := os.environ.get("OMP_NUM_THREADS", "")).isdecimal() and int(limit):
        return int(limit)
    allowed: int = cpu_count()
    return min(psutil.cpu_count(logical=False) or allowed, allowed)
