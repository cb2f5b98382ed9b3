"""Compiling kernels, and running them over ranges of samples in threads."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise
from typing import Any, TypeVar, cast

import joblib
import numba
import numpy as np
from numpy.typing import NDArray

from sklearn_lssvm.runtime.numba_hooks import (
    NO_C_ENTRY,
    NO_CALLS,
    NO_PYTHON_ENTRY,
    NO_REFERENCE_COUNTS,
    key_cache,
)
from sklearn_lssvm.runtime.parallel import checkpoint, n_workers
from sklearn_lssvm.runtime.source import source_key

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]

#: Kernels read these types as they are. Booleans count as uint8; the rest becomes float64.
NATIVE_DTYPES = (np.float64, np.float32, np.uint8, np.bool_)

_Function = TypeVar("_Function", bound=Callable[..., Any])

# Work is counted in multiply-adds. A range pays for its hand-over to a thread from about a
# millisecond on, and Ctrl-C is only seen between ranges.
_LEAST_WORK = 2**21
MOST_WORK = 2**27
_RANGES_PER_THREAD = 4


# A kernel allocates nothing: its caller passes the outputs and any scratch space. Sums may be
# reordered, but infinities keep their meaning.
_OPTIONS: dict[str, Any] = {
    "error_model": "numpy",
    "fastmath": {"reassoc", "contract", "nsz"},
    **NO_REFERENCE_COUNTS,
}


def compiled(function: _Function, **options: Any) -> _Function:
    """Compile `function` on first use, and keep the machine code on disk where possible."""
    options |= NO_C_ENTRY
    try:
        key_cache(function, source_key(function.__module__))
        return cast(_Function, numba.njit(cache=True, nogil=True, **options)(function))
    except (OSError, RuntimeError):  # There is no source to read, or no folder to write to.
        return cast(_Function, numba.njit(nogil=True, **options)(function))


def kernel(function: _Function) -> _Function:
    """Like `compiled`, for the hot loops of training, which allocate nothing."""
    return compiled(function, **_OPTIONS)


def subroutine(function: _Function) -> _Function:
    """Let kernels call `function`. It needs no entry from Python, so it compiles much faster."""
    return cast(_Function, numba.njit(**NO_PYTHON_ENTRY, **NO_CALLS, **_OPTIONS)(function))


def inlined(function: _Function) -> _Function:
    """Paste `function` into the kernels that call it: for very short ones, and those used once."""
    return cast(_Function, numba.njit(inline="always", **_OPTIONS)(function))


def frozen(array: Any, dtype: Any = None) -> NDArray[Any]:
    """Return a contiguous, read-only view, copying only if the layout or `dtype` demands it.

    Numba compiles anew for each combination of flags, and a user's array may come with any.
    """
    view = np.asarray(array, dtype, order="C")
    view = view.view() if view.flags.aligned else view.copy()
    view.flags.writeable = False
    return view


def inner(left: Floats, right: Floats) -> float:
    """Return left·right without BLAS, whose rounding depends on its number of threads."""
    return float(np.einsum("i,i", left, right))


def n_threads(n_jobs: int | None) -> int:
    """Return how many threads `n_jobs` allows on this machine."""
    if (n_jobs := n_workers(n_jobs)) == 1:
        return 1
    n_cores = joblib.cpu_count()
    return min(n_jobs, n_cores) if n_jobs > 0 else max(n_cores + 1 + n_jobs, 1)


def run_in_ranges(
    function: Callable[..., None], work: Ints | int, unit: float, n_threads: int, *args: Any
) -> None:
    """Call ``function(begin, end, *args)`` on consecutive ranges that cover all samples.

    `work` is the number of samples, each costing `unit` multiply-adds, or a pointer array by
    which sample i costs ``unit * (work[i + 1] - work[i])``. `function` writes each sample's
    result to a place of its own, so that results cannot depend on `n_threads`.
    """
    checkpoint()
    n_samples, n_units = (work, work) if isinstance(work, int) else (len(work) - 1, int(work[-1]))
    total = n_units * unit
    share = total / (_RANGES_PER_THREAD * n_threads) if n_threads > 1 else total
    n_ranges = min(round(total / min(max(share, _LEAST_WORK), MOST_WORK)), n_samples)
    if n_ranges <= 1:
        function(0, n_samples, *args)
        return

    cuts = np.arange(1, n_ranges) * n_units // n_ranges
    if not isinstance(work, int):
        cuts = np.searchsorted(work, cuts)
    ranges = list(pairwise(sorted({0, *cuts.tolist(), n_samples})))
    if n_threads == 1:
        for begin, end in ranges:
            function(begin, end, *args)
            checkpoint()
        return

    pool = ThreadPoolExecutor(n_threads)
    try:
        for future in [pool.submit(function, begin, end, *args) for begin, end in ranges]:
            future.result()
    finally:
        pool.shutdown(cancel_futures=True)
