"""How many threads a call may use."""

import multiprocessing
import os
import threading
from numbers import Integral

from joblib import cpu_count

ALL_CORES = 0

# joblib and Dask tell each worker process its share in this way. It is read once, as OpenMP reads
# it, because Dask's LocalCluster also leaves it set in the process that started the workers.
_SHARE = os.environ.get("OMP_NUM_THREADS", "")


def thread_limit(n_jobs: int | None = None) -> int:
    """The library's `threads` for scikit-learn's `n_jobs`. None means the cores that are free."""
    if n_jobs is None:
        return _free_cores()
    if not isinstance(n_jobs, int | Integral) or n_jobs == 0:
        raise ValueError(f"n_jobs must be None or a whole number other than 0, not {n_jobs!r}")
    if n_jobs == -1:
        return ALL_CORES
    return int(n_jobs if n_jobs > 0 else max(1, cpu_count() + 1 + n_jobs))


def _free_cores() -> int:
    # A thread or process that another has started is most often one of a pool that fills the cores.
    if threading.get_ident() != threading.main_thread().ident:
        return 1
    if _SHARE.isdecimal():
        return int(_SHARE)
    return ALL_CORES if multiprocessing.parent_process() is None else 1
