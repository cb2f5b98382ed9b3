"""Planes: the linear functions w ↦ w·Φ + Δ that an inference returns.

A plane's Φ is the sum of two parts, either of which may be missing:

- a row of the problem's table, placed at an offset in the weights. The plane only points at
  it, so a multiclass plane costs the same few bytes however long the row is;
- a vector of its own, dense or sparse, over all the weights.

A plane may point at several rows in place of one, and add or subtract each. These pointers are
the first entries of its sparse vector: the index is the row, and the value is ±(offset + 1).
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from sklearn_lssvm._kernels import (
    Floats,
    Ints,
    frozen,
    inlined,
    inner,
    kernel,
    run_in_ranges,
    subroutine,
)
from sklearn_lssvm._simd import add, dot
from sklearn_lssvm.solver.rows import (
    NO_ROWS,
    Rows,
    row_add,
    row_clear,
    row_dot,
    sparse_add,
    sparse_dot,
)

_OVERHEAD = 24  # what reaching a plane costs, in multiply-adds

Record = Any
Records = NDArray[Any]

RECORD = np.dtype(
    [
        ("loss", np.float64),
        ("dual", np.float64),
        ("start", np.int64),  # the own vector is entries start:start + size of the pool
        ("size", np.int32),
        ("row", np.int32),  # of the table; or -1, less the number of pointers
        ("offset", np.int32),
        ("idle", np.int16),  # oracle passes since the dual was last positive
        ("dense", np.bool_),
        ("in_face", np.bool_),  # whether the active-set method holds it in its factor
    ],
    align=True,
)


class Space(NamedTuple):
    """What records point into: the problem's table, and the pool of own vectors."""

    table: Rows
    data: Floats
    indices: NDArray[np.uint32]


class Planes:
    """One plane for each sample.

    Parameters
    ----------
    loss : (n,)
        Δ of each plane; zeros for a completion.
    table, row, offset
        Plane i holds row ``row[i]`` of `table` (none if -1), from weight ``offset[i]`` on.
    own : Rows of shape (n, n_weights)
        Plane i also holds row i of this. Sparse rows may repeat a column, in any order.
    n_pointers : (n,)
        In place of `row`: this many of the first entries of sparse row i point at rows of `table`.
    """

    def __init__(
        self,
        loss: Floats,
        *,
        table: Rows = NO_ROWS,
        row: Ints | int = -1,
        offset: Ints | int = 0,
        own: Rows = NO_ROWS,
        n_pointers: Ints | None = None,
    ) -> None:
        row = row if n_pointers is None else -1 - n_pointers
        self.records = np.zeros(len(loss), RECORD)
        self.records["loss"], self.records["row"], self.records["offset"] = loss, row, offset
        if own.n_rows:
            self.records["start"], self.records["size"] = own.indptr[:-1], np.diff(own.indptr)
            self.records["dense"] = own.is_dense
        self.space = Space(table, frozen(own.data, np.float64), frozen(own.indices))

    def __len__(self) -> int:
        return len(self.records)

    @property
    def loss(self) -> Floats:
        return self.records["loss"]

    def values(self, weights: Floats, n_threads: int = 1) -> Floats:
        """Return w·Φ + Δ of each plane."""
        return plane_values(self.records, self.space, weights, n_threads)

    def total(self, factors: Floats, n_weights: int) -> Floats:
        """Return Σᵢ factorsᵢ Φᵢ."""
        return plane_total(self.records, self.space, factors, n_weights)

    def summed(self, factors: Floats, n_weights: int) -> tuple[float, Floats]:
        """Return Σᵢ factorsᵢ Δᵢ and Σᵢ factorsᵢ Φᵢ."""
        return inner(factors, self.loss), self.total(factors, n_weights)

    def same_as(self, other: "Planes") -> bool:
        """Tell whether both hold the same planes in the same form."""
        return (
            np.array_equal(self.records.view(np.int64), other.records.view(np.int64))
            and np.array_equal(self.space.data, other.space.data)
            and np.array_equal(self.space.indices, other.space.indices)
        )


def mean_size(records: Records, space: Space) -> float:
    """Estimate the multiply-adds of one product with a plane."""
    row_size = len(space.table.data) / max(space.table.n_rows, 1)
    n_rows = max(-1 - records["row"].clip(max=-1).mean(), 1)
    return n_rows * row_size + records["size"].mean() + _OVERHEAD


def plane_values(records: Records, space: Space, weights: Floats, n_threads: int) -> Floats:
    """Return w·Φ + Δ of each record."""
    out = np.empty(len(records))
    weights = np.require(weights, np.float64, ["C", "W"])
    unit = mean_size(records, space)
    run_in_ranges(_values, len(records), unit, n_threads, records, space, weights, out)
    return out


def plane_total(records: Records, space: Space, factors: Floats, n_weights: int) -> Floats:
    """Return the sum of the records' Φ, each times its factor."""
    out = np.zeros(n_weights)
    unit = mean_size(records, space)
    run_in_ranges(_accumulate, len(records), unit, 1, records, space, frozen(factors), out)
    return out


@subroutine
def plane_dots(
    planes: Records, first: int, last: int, space: Space, vector: Floats, out: Floats
) -> None:
    """Set ``out[j - first]`` to Φⱼ·vector. Neighbours that point at one row share its product."""
    row, offset, shared = -1, -1, 0.0
    for j in range(first, last):
        plane, total = planes[j], 0.0
        if plane["row"] >= 0:
            if plane["row"] != row or plane["offset"] != offset:
                row, offset = plane["row"], plane["offset"]
                shared = row_dot(space.table, row, vector, offset)
            total = shared
        if plane["dense"]:
            total += dot(space.data, plane["start"], vector, 0, plane["size"])
        elif plane["size"]:
            total += _own_dot(plane, space, vector)
        out[j - first] = total


@subroutine
def plane_add(plane: Record, space: Space, factor: float, vector: Floats) -> None:
    """Add `factor` times the plane's Φ to `vector`."""
    if plane["row"] >= 0:
        row_add(space.table, plane["row"], vector, plane["offset"], factor)
    if plane["dense"]:
        add(space.data, plane["start"], vector, 0, plane["size"], factor)
    elif plane["size"]:
        start, n = plane["start"], _n_pointers(plane)
        for k in range(start, start + n):
            signed = factor if space.data[k] > 0 else -factor
            row_add(space.table, space.indices[k], vector, int(abs(space.data[k])) - 1, signed)
        sparse_add(space.data, space.indices, start + n, plane["size"] - n, vector, 0, factor)


@subroutine
def plane_clear(plane: Record, space: Space, vector: Floats) -> None:
    """Zero `vector` wherever the plane's Φ has an entry."""
    if plane["row"] >= 0:
        row_clear(space.table, plane["row"], vector, plane["offset"])
    start, n = plane["start"], _n_pointers(plane)
    for k in range(start, start + n):
        row_clear(space.table, space.indices[k], vector, int(abs(space.data[k])) - 1)
    for k in range(n, plane["size"]):
        vector[k if plane["dense"] else space.indices[start + k]] = 0.0


@inlined
def _n_pointers(plane: Record) -> int:
    return max(-1 - plane["row"], 0)


@inlined
def _own_dot(plane: Record, space: Space, vector: Floats) -> float:
    """Return the product of `vector` with a sparse own vector, and the rows that it points at."""
    start, n = plane["start"], _n_pointers(plane)
    total = sparse_dot(space.data, space.indices, start + n, plane["size"] - n, vector, 0)
    for k in range(start, start + n):
        product = row_dot(space.table, space.indices[k], vector, int(abs(space.data[k])) - 1)
        total += product if space.data[k] > 0 else -product
    return total


@kernel
def _values(
    begin: int, end: int, planes: Records, space: Space, weights: Floats, out: Floats
) -> None:
    plane_dots(planes, begin, end, space, weights, out[begin:])
    for j in range(begin, end):
        out[j] += planes[j]["loss"]


@kernel
def _accumulate(
    begin: int, end: int, planes: Records, space: Space, factors: Floats, out: Floats
) -> None:
    for j in range(begin, end):
        if factors[j] != 0.0:
            plane_add(planes[j], space, factors[j], out)
