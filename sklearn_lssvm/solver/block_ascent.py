"""Dual ascent, one sample at a time: cheap steps, and few of them if features are well scaled."""

from typing import Any

import numpy as np

from sklearn_lssvm._kernels import Floats, Ints, inlined, kernel, subroutine
from sklearn_lssvm._simd import dot, prefetch
from sklearn_lssvm.solver.planes import (
    Records,
    Space,
    plane_add,
    plane_clear,
    plane_dots,
)
from sklearn_lssvm.solver.rows import Rows

# A visit ends when the sample's violation has fallen to this share of what it was.
_BLOCK_TOL = 0.05
# Each step may need two rows of the Gram matrix, and a row costs as much as the whole gradient.
_MOST_STEPS = 4
# Going this much past a block's optimum, where feasible, saves about a fifth of the sweeps.
_OVERSHOOT = 0.3
_LEAD = 2  # visits between two links of the chain of prefetches: about one wait for memory
_LINE = 8  # float64 entries in a cache line
_FIRST: Any = np.int64(0)  # Given a literal 0, Numba would compile its callee once more.


@kernel
def sweep_blocks(
    order: Ints,
    records: Records,
    ptr: Ints,
    space: Space,
    weights: Floats,
    gaps: Floats,
    zeros: Floats,
    scratch: Floats,
) -> None:
    """Maximise the dual over the planes of each sample in `order`, in turn.

    ``gaps[k]`` gets the share of the duality gap that sample ``order[k]`` had when visited.
    `zeros` is (n_weights,) and `scratch` (p + 2, p), for the most planes p that a sample has.
    """
    gradient, change, gram = scratch[0], scratch[1], scratch[2:]
    for k in range(order.size):
        _look_ahead(order, k, records, ptr, space.table)
        planes = records[ptr[order[k]] : ptr[order[k] + 1]]
        gaps[k] = block_gap(planes, space, weights, gradient)
        if gaps[k] > 0.0:
            _solve_block(planes, space, gradient, change, gram, zeros)
            more = _OVERSHOOT
            for j in range(planes.size):
                if planes[j]["dual"] + _OVERSHOOT * change[j] < 0.0:
                    more = 0.0
            for j in range(planes.size):
                if change[j] != 0.0:
                    planes[j]["dual"] += more * change[j]
                    plane_add(planes[j], space, -(1.0 + more) * change[j], weights)


@subroutine
def _look_ahead(order: Ints, k: int, records: Records, ptr: Ints, table: Rows) -> None:
    """Fetch what later visits will read, a link of the chain at a time: the order is random."""
    if k + 4 * _LEAD < order.size:
        prefetch(ptr, order[k + 4 * _LEAD])
        for j in range(ptr[order[k + 3 * _LEAD]], ptr[order[k + 3 * _LEAD] + 1]):
            prefetch(records, j)
        prefetch(table.indptr, records[ptr[order[k + 2 * _LEAD]]]["row"])
        row = records[ptr[order[k + _LEAD]]]["row"]
        if row >= 0:
            for entry in range(table.indptr[row], table.indptr[row + 1], _LINE):
                prefetch(table.data, entry)
                prefetch(table.indices, entry if table.indices.size else 0)


@inlined
def block_gap(planes: Records, space: Space, weights: Floats, gradient: Floats) -> float:
    """Fill in the `gradient` gⱼ = w·Φⱼ + Δⱼ of a sample's planes, and return Σⱼ αⱼ (max g − gⱼ)."""
    plane_dots(planes, _FIRST, planes.size, space, weights, gradient)
    highest = -np.inf
    for j in range(planes.size):
        gradient[j] += planes[j]["loss"]
        highest = gradient[j] if gradient[j] > highest else highest
    gap = 0.0
    for j in range(planes.size):
        gap += planes[j]["dual"] * (highest - gradient[j])
    return gap


@inlined
def _solve_block(
    planes: Records, space: Space, gradient: Floats, change: Floats, gram: Floats, zeros: Floats
) -> None:
    """Move weight from the lowest plane to the highest until they are level; note the `change`."""
    n_planes = planes.size
    for j in range(n_planes):
        change[j], gram[j, j] = 0.0, -1.0  # A row of the Gram matrix is filled when first needed.
    level = 0.0
    for _ in range(_MOST_STEPS):
        up, down = 0, -1
        for j in range(n_planes):
            if gradient[j] > gradient[up]:
                up = j
            if planes[j]["dual"] > 0.0 and (down < 0 or gradient[j] < gradient[down]):
                down = j
        violation = gradient[up] - gradient[down]
        if violation <= level:
            return
        level = level or _BLOCK_TOL * violation
        for j in (up, down):
            if gram[j, j] < 0.0:
                _fill_gram_row(planes, j, space, zeros, gram[j])
        curvature = gram[up, up] + gram[down, down] - 2.0 * gram[up, down]
        step = planes[down]["dual"]
        if step * curvature > violation:
            step = violation / curvature
        planes[up]["dual"] += step
        planes[down]["dual"] -= step
        change[up] += step
        change[down] -= step
        for j in range(n_planes):
            gradient[j] -= step * (gram[up, j] - gram[down, j])


@inlined
def _fill_gram_row(planes: Records, j: int, space: Space, zeros: Floats, out: Floats) -> None:
    """Set ``out[k]`` to Φⱼ·Φₖ."""
    plane = planes[j]
    one_row = plane["row"] >= 0
    for k in range(planes.size):
        one_row &= planes[k]["row"] == plane["row"] and planes[k]["size"] == 0
    if one_row:  # The same row in different blocks: the planes are orthogonal.
        table, start = space.table, space.table.indptr[plane["row"]]
        size = table.indptr[plane["row"] + 1] - start
        norm = dot(table.data, start, table.data, start, size) + table.intercept
        for k in range(planes.size):
            out[k] = norm if planes[k]["offset"] == plane["offset"] else 0.0
    else:
        plane_add(plane, space, 1.0, zeros)
        plane_dots(planes, _FIRST, planes.size, space, zeros, out)
        plane_clear(plane, space, zeros)
