"""Planes: the linear functions w ↦ w·Φ + Δ that an inference returns.

A plane's Φ is the sum of two parts, either of which may be missing:

- a row of the problem's table, placed at an offset in the weights. The plane only points at
  it, so a multiclass plane costs the same few bytes however long the row is;
- a vector of its own, dense or sparse, over all the weights.

A plane may point at several rows in place of one, and add or subtract each. These pointers are
the first entries of its sparse vector: the index is the row, and the value is ±(offset + 1).
"""

from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from sklearn_lssvm.runtime.kernels import (
    Floats,
    Ints,
    frozen,
    inner,
    kernel,
    run_in_ranges,
    subroutine,
)
from sklearn_lssvm.runtime.simd import add, dot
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


#: The entries of own vectors, and the columns of the sparse ones.
Pool = tuple[Floats, NDArray[np.uint32]]


class Space(NamedTuple):
    """What records point into.

    Kernels pass its parts on one by one: Numba compiles no code for an argument that is None.
    """

    table: Rows | None
    pool: Pool | None
    has_pointers: Literal[True] | None

    @classmethod
    def of(cls, table: Rows, pool: Pool | None, has_pointers: bool) -> "Space":
        has_pointers = has_pointers and table.n_rows > 0
        return cls(table if table.n_rows else None, pool, has_pointers or None)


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
        pool = (frozen(own.data, np.float64), frozen(own.indices)) if own.n_rows else None
        self.space = Space.of(table, pool, n_pointers is not None)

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
        mine, theirs = (
            (one.records.view(np.int64), *(one.space.pool or ())) for one in (self, other)
        )
        return len(mine) == len(theirs) and all(map(np.array_equal, mine, theirs))


def mean_size(records: Records, space: Space) -> float:
    """Estimate the multiply-adds of one product with a plane."""
    size = len(space.table.data) / space.table.n_rows if space.table else 0.0
    if space.has_pointers:
        size *= max(-1 - records["row"].clip(max=-1).mean(), 1)
    return size + (records["size"].mean() if space.pool else 0) + _OVERHEAD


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
    planes: Records,
    first: int,
    last: int,
    vector: Floats,
    out: Floats,
    at: int,
    table: Any,
    pool: Any,
    has_pointers: Any,
) -> None:
    """Write Φⱼ·vector to `out`, from `at` on. The last three arguments are a `Space`.

    Neighbours that point at one row share its product.
    """
    row, offset, shared = -1, -1, 0.0
    for j in range(first, last):
        plane, total = planes[j], 0.0
        if table is not None and plane["row"] >= 0:
            if plane["row"] != row or plane["offset"] != offset:
                row, offset = plane["row"], plane["offset"]
                shared = row_dot(table, row, vector, offset)
            total = shared
        if pool is not None:
            (data, indices), start, end = pool, plane["start"], plane["start"] + plane["size"]
            if has_pointers is not None:
                for _ in range(-1 - plane["row"]):
                    product = row_dot(table, indices[start], vector, int(abs(data[start])) - 1)
                    total += product if data[start] > 0 else -product
                    start += 1
            if plane["dense"]:
                total += dot(data, start, vector, 0, end - start)
            else:
                total += sparse_dot(data, indices, start, end - start, vector, 0)
        out[at + j - first] = total


@subroutine
def plane_add(
    plane: Record, factor: float, vector: Floats, table: Any, pool: Any, has_pointers: Any
) -> None:
    """Add `factor` times the plane's Φ to `vector`."""
    if table is not None and plane["row"] >= 0:
        row_add(table, plane["row"], vector, plane["offset"], factor)
    if pool is not None:
        (data, indices), start, end = pool, plane["start"], plane["start"] + plane["size"]
        if has_pointers is not None:
            for _ in range(-1 - plane["row"]):
                signed = factor if data[start] > 0 else -factor
                row_add(table, indices[start], vector, int(abs(data[start])) - 1, signed)
                start += 1
        if plane["dense"]:
            add(data, start, vector, 0, end - start, factor)
        else:
            sparse_add(data, indices, start, end - start, vector, 0, factor)


@subroutine
def plane_clear(plane: Record, vector: Floats, table: Any, pool: Any, has_pointers: Any) -> None:
    """Zero `vector` wherever the plane's Φ has an entry."""
    if table is not None and plane["row"] >= 0:
        row_clear(table, plane["row"], vector, plane["offset"])
    if pool is not None:
        (data, indices), start, end = pool, plane["start"], plane["start"] + plane["size"]
        if has_pointers is not None:
            for _ in range(-1 - plane["row"]):
                row_clear(table, indices[start], vector, int(abs(data[start])) - 1)
                start += 1
        for k in range(start, end):
            vector[k - start if plane["dense"] else indices[k]] = 0.0


@kernel
def _values(
    begin: int, end: int, planes: Records, space: Space, weights: Floats, out: Floats
) -> None:
    plane_dots(planes, begin, end, weights, out, begin, space.table, space.pool, space.has_pointers)
    for j in range(begin, end):
        out[j] += planes[j]["loss"]


@kernel
def _accumulate(
    begin: int, end: int, planes: Records, space: Space, factors: Floats, out: Floats
) -> None:
    for j in range(begin, end):
        if factors[j] != 0.0:
            plane_add(planes[j], factors[j], out, space.table, space.pool, space.has_pointers)
