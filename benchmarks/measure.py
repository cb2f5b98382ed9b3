"""Timing two sides fairly, and printing the result."""

import time
from collections.abc import Callable, Iterable, Sequence
from typing import Any

import numpy as np


def alternate(*sides: Callable[[], Any], repeats: int = 5) -> list[tuple[float, Any]]:
    """Run the sides in turn, after a warm-up; return each one's median seconds and last result."""
    results = [side() for side in sides]
    seconds = np.empty((repeats, len(sides)))
    for repeat in range(repeats):
        for i, side in enumerate(sides):
            start = time.perf_counter()
            results[i] = side()
            seconds[repeat, i] = time.perf_counter() - start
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
