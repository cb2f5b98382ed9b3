"""Dual ascent, one sample at a time: cheap steps, and few of them if features are well scaled."""

from typing import Any

import numpy as np

from sklearn_lssvm.runtime.kernels import Floats, Ints, inlined, kernel, subroutine
from sklearn_lssvm.runtime.simd import dot, prefetch
from sklearn_lssvm.solver.planes import Records, Space, plane_add, plane_clear, plane_dots
from sklearn_lssvm.solver.rows import Rows, row_add, row_dot, row_prefetch

# A visit ends when the sample's violation has fallen to this share of what it was.
_BLOCK_TOL = 0.05
# A visit fills at most this many rows of the Gram matrix: each costs as much as the whole gradient.
_MOST_ROWS = 5
_STEPS_PER_PLANE = 2  # Steps between planes whose rows are known cost next to nothing.
# Going this much past a block's optimum, where feasible, saves about a fifth of the sweeps.
_OVERSHOOT = 0.3
_PROJECTED_OVERSHOOT = 0.5  # A projection keeps any step feasible, so it can go further.
_LEAD = 2  # visits between two links of the chain of prefetches: about one wait for memory
_TINY = 1e-250  # in place of the squared norm of a row of zeros
_PRIME = 2**31 - 1  # Its powers are strides that reach every sample.
ZERO: Any = np.int64(0)  # Given a literal 0, Numba would compile its callee once more.


@kernel
def sweep_blocks(
    order: Ints,
    records: Records,
    ptr: Ints,
    space: Space,
    weights: Floats,
    gaps: Floats,
    zeros: Floats,
    gradient: Floats,
    change: Floats,
    grams: Floats,
    gram_ptr: Ints,
    n_sweeps: int,
) -> None:
    """Maximise the dual over the planes of each sample in `order`, in turn.

    ``gaps[k]`` gets the share of the duality gap that sample ``order[k]`` had when last visited.
    Each sweep after the first takes only those with a gap, and in another order.
    `zeros` is (n_weights,), and `gradient` and `change` have room for any sample's planes.
    Sample i's Gram matrix is kept flat from ``grams[gram_ptr[i]]`` on, where a negative diagonal
    entry marks a row that is yet to be filled. Without `gram_ptr`, each visit starts afresh at 0.
    """
    table, pool, has_pointers = space
    k, stride = -1, 1
    for sweep in range(n_sweeps):
        for _ in range(order.size):
            k += stride if k + stride < order.size else stride - order.size
            if not _is_due(order, k, sweep, gaps, records, ptr, table):
                continue
            _fetch_pointers(order, k, records, ptr, table, pool, has_pointers)
            first, last = ptr[order[k]], ptr[order[k] + 1]
            plane_dots(records, first, last, weights, gradient, ZERO, table, pool, has_pointers)
            gaps[k] = block_gap(records, first, last, gradient)
            if gaps[k] == 0.0:
                continue
            at = gram_ptr[order[k]] if gram_ptr.size else 0
            for j in range(0 if gram_ptr.size else last - first):
                grams[j * (last - first + 1)] = -1.0
            _solve_block(records, first, last, space, gradient, change, grams, at, zeros)
            more = _OVERSHOOT
            for j in range(first, last):
                if records[j]["dual"] + _OVERSHOOT * change[j - first] < 0.0:
                    more = 0.0
            for j in range(first, last):
                if change[j - first] != 0.0:
                    records[j]["dual"] += more * change[j - first]
                    factor = -(1.0 + more) * change[j - first]
                    plane_add(records[j], factor, weights, table, pool, has_pointers)
        stride = stride * _PRIME % order.size


@kernel
def sweep_orthogonal(
    order: Ints,
    records: Records,
    ptr: Ints,
    table: Rows,
    weights: Floats,
    gaps: Floats,
    targets: Floats,
    n_sweeps: int,
) -> None:
    """Do as `sweep_blocks` does, where each sample's planes are one row in different blocks.

    Those are orthogonal, so the best duals are α + g / ‖row‖², projected onto their simplex.
    """
    k, stride = -1, 1
    for sweep in range(n_sweeps):
        for _ in range(order.size):
            k += stride if k + stride < order.size else stride - order.size
            if not _is_due(order, k, sweep, gaps, records, ptr, table):
                continue
            first, last = ptr[order[k]], ptr[order[k] + 1]
            row = records[first]["row"]
            for j in range(first, last):
                targets[j - first] = row_dot(table, row, weights, records[j]["offset"])
            gaps[k] = block_gap(records, first, last, targets)
            if gaps[k] == 0.0:
                continue
            start, size = table.indptr[row], table.indptr[row + 1] - table.indptr[row]
            norm = dot(table.data, start, table.data, start, size) + table.intercept
            level = _level(
                records, first, last, targets, (1.0 + _PROJECTED_OVERSHOOT) / (norm + _TINY)
            )
            for j in range(first, last):
                dual = targets[j - first] - level if targets[j - first] > level else 0.0
                if dual != records[j]["dual"]:
                    row_add(table, row, weights, records[j]["offset"], records[j]["dual"] - dual)
                    records[j]["dual"] = dual
        stride = stride * _PRIME % order.size


@subroutine
def _level(records: Records, first: int, last: int, targets: Floats, step: float) -> float:
    """Turn the gradient into `targets`, and find what to take off them (Michelot, 1986)."""
    total = 0.0
    for j in range(first, last):
        total += records[j]["dual"]
        targets[j - first] = records[j]["dual"] + step * targets[j - first]
        if j > first and records[j]["offset"] == records[first]["offset"]:  # The truth, again.
            targets[0], targets[j - first] = targets[0] + records[j]["dual"], -np.inf
    level, n_above = -total, 0
    while True:
        n, excess = 0, -total
        for j in range(last - first):
            n += targets[j] > level
            excess += targets[j] if targets[j] > level else 0.0
        if n == 0 or 0 < n_above <= n:
            return level
        level, n_above = excess / n, n


@subroutine
def _is_due(
    order: Ints, k: int, sweep: int, gaps: Floats, records: Records, ptr: Ints, table: Any
) -> bool:
    """Tell whether to visit ``order[k]``. The first sweep fetches what later visits will read."""
    if table is not None and sweep == 0 and k + 4 * _LEAD < order.size:
        prefetch(ptr, order[k + 4 * _LEAD], 2)
        sample = order[k + 3 * _LEAD]
        prefetch(records, ptr[sample], ptr[sample + 1] - ptr[sample])
        prefetch(table.indptr, records[ptr[order[k + 2 * _LEAD]]]["row"], 2)
        row = records[ptr[order[k + _LEAD]]]["row"]
        if row >= 0:
            row_prefetch(table, row)
    return sweep == 0 or gaps[k] > 0.0


@subroutine
def _fetch_pointers(
    order: Ints, k: int, records: Records, ptr: Ints, table: Any, pool: Any, has_pointers: Any
) -> None:
    """Fetch the rows of the next visit, the row bounds of the second, the vectors of the third."""
    if has_pointers is not None and k + 3 < order.size:
        data, indices = pool
        first, second, third = order[k + 1], order[k + 2], order[k + 3]
        for j in range(ptr[first], ptr[first + 1]):
            for pointer in range(-1 - records[j]["row"]):
                row_prefetch(table, indices[records[j]["start"] + pointer])
        for j in range(ptr[second], ptr[second + 1]):
            for pointer in range(-1 - records[j]["row"]):
                prefetch(table.indptr, indices[records[j]["start"] + pointer], 2)
        for j in range(ptr[third], ptr[third + 1]):
            prefetch(data, records[j]["start"], records[j]["size"])
            prefetch(indices, records[j]["start"], records[j]["size"])


@subroutine
def block_gap(records: Records, first: int, last: int, gradient: Floats) -> float:
    """Turn w·Φⱼ into the `gradient` gⱼ = w·Φⱼ + Δⱼ, less its maximum, and return −Σⱼ αⱼ gⱼ."""
    highest, gap = -np.inf, 0.0
    for j in range(last - first):
        gradient[j] += records[first + j]["loss"]
        highest = gradient[j] if gradient[j] > highest else highest
    for j in range(last - first):
        gradient[j] -= highest
        gap -= records[first + j]["dual"] * gradient[j]
    return gap


@inlined
def _solve_block(
    records: Records,
    first: int,
    last: int,
    space: Space,
    gradient: Floats,
    change: Floats,
    grams: Floats,
    at: int,
    zeros: Floats,
) -> None:
    """Move weight from the lowest plane to the highest until they are level; note the `change`."""
    table, pool, has_pointers = space
    n, n_filled, level = last - first, 0, 0.0
    for j in range(n):
        change[j] = 0.0
    for _ in range(_STEPS_PER_PLANE * n):
        up, down = 0, -1
        for j in range(n):
            if gradient[j] > gradient[up]:
                up = j
            if records[first + j]["dual"] > 0.0 and (down < 0 or gradient[j] < gradient[down]):
                down = j
        violation = gradient[up] - gradient[down]
        if violation <= level or n_filled >= _MOST_ROWS:
            break
        level = level or _BLOCK_TOL * violation
        for side in range(2):
            j = down if side else up
            if grams[at + j * n + j] < 0.0:
                plane_add(records[first + j], 1.0, zeros, table, pool, has_pointers)
                plane_dots(
                    records, first, last, zeros, grams, at + j * n, table, pool, has_pointers
                )
                plane_clear(records[first + j], zeros, table, pool, has_pointers)
                n_filled += 1
        ups, downs = at + up * n, at + down * n
        curvature = grams[ups + up] + grams[downs + down] - 2.0 * grams[ups + down]
        step = records[first + down]["dual"]
        if step * curvature > violation:
            step = violation / curvature
        records[first + up]["dual"] += step
        records[first + down]["dual"] -= step
        change[up] += step
        change[down] -= step
        for j in range(n):
            gradient[j] -= step * (grams[ups + j] - grams[downs + j])
