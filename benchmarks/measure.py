"""Timing two sides fairly, and printing the result."""

import ctypes
import gc
import time
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any

import numpy as np


def alternate(
    *sides: Callable[[], Any], repeats: int = 5, clock: Callable[[], float] = time.process_time
) -> list[tuple[float, Any]]:
    """Run the sides in turn, after a warm-up; return each one's median seconds and last result.

    The seconds are this process's CPU time, which other work on the machine disturbs least. Work
    in several threads or processes needs ``clock=time.perf_counter``.
    """
    results = [side() for side in sides]
    seconds = np.empty((repeats, len(sides)))
    for repeat in range(repeats):
        for i, side in enumerate(sides):
            start = clock()
            results[i] = side()
            seconds[repeat, i] = clock() - start
    return list(zip(np.median(seconds, axis=0).tolist(), results, strict=True))


def spread(values: Any, digits: int = 3) -> str:
    """Format the mean and standard deviation."""
    return f"{np.mean(values):.{digits}f} ± {np.std(values, ddof=1):.{digits}f}"


def table(header: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    """Print a Markdown table, with floats to three decimals."""
    cells = [[f"{v:.3f}" if isinstance(v, float) else str(v) for v in row] for row in rows]
    widths = [max(3, *map(len, column)) for column in zip(header, *cells, strict=True)]
    for row in [header, ["-" * width for width in widths], *cells]:
        print("|", " | ".join(map(str.ljust, row, widths)), "|")
    print(flush=True)


def peak_memory(work: Callable[[], Any]) -> float:
    """Return by how many MiB the process grows while `work` runs. NaN except on Linux with glibc.

    This reads the kernel's high-water mark, so it also sees what C libraries allocate.
    """
    gc.collect()
    try:
        ctypes.CDLL("libc.so.6").malloc_trim(0)
        Path("/proc/self/clear_refs").write_text("5")  # resets the mark
    except OSError:
        work()
        return np.nan
    before = _memory("VmRSS")
    work()
    return _memory("VmHWM") - before


def _memory(field: str) -> float:
    status = Path("/proc/self/status").read_text()
    return int(status.split(f"{field}:")[1].split()[0]) / 1024
