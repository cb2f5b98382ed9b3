"""One form for dense and sparse matrices that kernels read in place."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from sklearn_lssvm.runtime.kernels import (
    NATIVE_DTYPES,
    Floats,
    Ints,
    frozen,
    inlined,
    kernel,
    run_in_ranges,
)
from sklearn_lssvm.runtime.simd import add, dot, mix, prefetch


class Rows(NamedTuple):
    """A matrix whose row r is ``data[indptr[r]:indptr[r + 1]]``, then perhaps a constant 1."""

    data: NDArray[Any]
    indices: NDArray[np.uint32]  # the column of each entry; empty for a dense matrix
    indptr: Ints
    n_columns: int
    intercept: bool  # whether each row ends in a 1 that is not stored

    @classmethod
    def of(cls, matrix: Any, *, intercept: bool = False) -> "Rows":
        """View a 2-D array or sparse matrix, without a copy if it is C-ordered or CSR."""
        n_rows, n_columns = matrix.shape
        if sparse.issparse(matrix):
            matrix = matrix.tocsr()
            if not matrix.has_canonical_format:
                matrix = matrix.copy()
                matrix.sum_duplicates()
            data, indices, indptr = matrix.data, matrix.indices, matrix.indptr
        else:
            data, indices, indptr = matrix, (), np.arange(n_rows + 1) * n_columns
        data = frozen(data, None if data.dtype in NATIVE_DTYPES else np.float64).reshape(-1)
        return cls(
            data.view(np.uint8) if data.dtype == bool else data,
            frozen(indices, np.int32).view(np.uint32),  # unsigned: no test for negative indices
            frozen(indptr, np.int64),
            int(n_columns),
            bool(intercept),
        )

    @property
    def n_rows(self) -> int:
        return len(self.indptr) - 1

    @property
    def width(self) -> int:
        """The length of a row, with its intercept."""
        return self.n_columns + self.intercept

    @property
    def is_dense(self) -> bool:
        return len(self.data) == self.n_rows * self.n_columns and not len(self.indices)

    def matrix(self) -> Any:
        """Return the stored columns as an array or CSR array over the same memory."""
        shape = (self.n_rows, self.n_columns)
        if self.is_dense:
            return self.data.reshape(shape)
        indptr = self.indptr.astype(np.int32) if len(self.data) < 2**31 else self.indptr
        return sparse.csr_array((self.data, self.indices.view(np.int32), indptr), shape=shape)

    def scores(self, weights: Floats, n_threads: int = 1) -> Floats:
        """Return rows @ weights.T: (n_rows,) for (width,), or (n_rows, k) for (k, width)."""
        out = np.empty((self.n_rows, *weights.shape[:-1]))
        score = _scores if weights.ndim == 2 else _dots
        n_blocks = len(weights) if weights.ndim == 2 else 1
        run_in_ranges(score, self.indptr, n_blocks, n_threads, self, self.arrange(weights), out)
        return out

    def arrange(self, blocks: Floats) -> Floats:
        """Lay out (k, width) weights for `row_scores`.

        For sparse rows they go side by side, so that an entry finds all k in one cache line.
        """
        if blocks.shape[-1] != self.width:  # Kernels would read past their end.
            raise ValueError(
                f"coef_ has {blocks.shape[-1] - self.intercept} weights in a row, but X has "
                f"{self.n_columns} features."
            )
        return frozen(blocks.T if len(self.indices) else blocks, np.float64).reshape(-1)

    def sums(self, chosen: Ints, ptr: Ints, factors: Floats | None = None) -> "Rows":
        """Return as row g the sum of the rows ``chosen[ptr[g]:ptr[g + 1]]``, times their `factors`.

        The result is float64, sparse if this matrix is, and stores the intercept's column.
        """
        n_groups, factors = len(ptr) - 1, np.ones(len(chosen)) if factors is None else factors
        if self.is_dense:
            out = np.zeros((n_groups, self.width))
            groups = frozen(chosen, np.int64), frozen(ptr, np.int64), frozen(factors)
            run_in_ranges(_add_groups, ptr, self.width, 1, self, *groups, out)
            return Rows.of(out)
        selection = sparse.csr_array(
            (factors, np.arange(len(chosen)), ptr), (n_groups, len(chosen))
        )
        total = selection @ self.matrix()[chosen]
        if self.intercept:
            total = sparse.hstack([total, sparse.csr_array(selection.sum(axis=1)[:, None])], "csr")
        return Rows.of(total)

    def means(self, chosen: Ints, ptr: Ints) -> "Rows":
        """Like `sums`, but divided by the size of each group."""
        sizes = np.diff(ptr)
        return self.sums(chosen, ptr, 1 / np.repeat(sizes, sizes))


NO_ROWS = Rows.of(np.empty((0, 0)))


@inlined
def sparse_dot(data: Any, indices: Any, start: int, n: int, vector: Floats, offset: int) -> float:
    """Multiply the `n` entries from `start` on with ``vector[offset:]``."""
    total = 0.0
    for k in range(np.uint64(start), np.uint64(start + n)):
        total += data[k] * vector[np.uint64(offset) + indices[k]]
    return total


@inlined
def sparse_add(
    data: Any, indices: Any, start: int, n: int, vector: Floats, offset: int, factor: float
) -> None:
    """Add `factor` times the `n` entries from `start` on to ``vector[offset:]``."""
    for k in range(np.uint64(start), np.uint64(start + n)):
        vector[np.uint64(offset) + indices[k]] += factor * data[k]


@inlined
def row_dot(rows: Rows, r: int, vector: Floats, offset: int) -> float:
    """Return row r times the block of `vector` that begins at `offset`."""
    start, n = rows.indptr[r], rows.indptr[r + 1] - rows.indptr[r]
    constant = vector[offset + rows.n_columns] if rows.intercept else 0.0
    if rows.indices.size:
        return constant + sparse_dot(rows.data, rows.indices, start, n, vector, offset)
    return constant + dot(rows.data, start, vector, offset, n)


@inlined
def row_add(rows: Rows, r: int, vector: Floats, offset: int, factor: float) -> None:
    """Add `factor` times row r to the block of `vector` that begins at `offset`."""
    start, n = rows.indptr[r], rows.indptr[r + 1] - rows.indptr[r]
    if rows.intercept:
        vector[offset + rows.n_columns] += factor
    if rows.indices.size:
        sparse_add(rows.data, rows.indices, start, n, vector, offset, factor)
    else:
        add(rows.data, start, vector, offset, n, factor)


@inlined
def row_clear(rows: Rows, r: int, vector: Floats, offset: int) -> None:
    """Zero the block of `vector` that begins at `offset` wherever row r has an entry."""
    start, n = rows.indptr[r], rows.indptr[r + 1] - rows.indptr[r]
    if rows.intercept:
        vector[offset + rows.n_columns] = 0.0
    for k in range(n):
        vector[offset + (rows.indices[start + k] if rows.indices.size else k)] = 0.0


@inlined
def row_prefetch(rows: Rows, r: int) -> None:
    start, n = rows.indptr[r], rows.indptr[r + 1] - rows.indptr[r]
    prefetch(rows.data, start, n)
    prefetch(rows.indices, start, n if rows.indices.size else 0)


@inlined
def row_scores(rows: Rows, r: int, blocks: Floats, out: Floats) -> None:
    """Set `out` (k,) to row r times each of k blocks of weights, laid out by `Rows.arrange`."""
    if rows.indices.size and out.size > 1:
        for block in range(out.size):
            out[block] = blocks[rows.n_columns * out.size + block] if rows.intercept else 0.0
        start, n = rows.indptr[r], rows.indptr[r + 1] - rows.indptr[r]
        mix(rows.data, rows.indices, start, n, blocks, out)
    else:
        for block in range(out.size):
            out[block] = row_dot(rows, r, blocks, block * (rows.n_columns + rows.intercept))


@kernel
def _dots(begin: int, end: int, rows: Rows, weights: Floats, out: Floats) -> None:
    for r in range(begin, end):
        out[r] = row_dot(rows, r, weights, 0)


@kernel
def _scores(begin: int, end: int, rows: Rows, blocks: Floats, out: Floats) -> None:
    for r in range(begin, end):
        row_scores(rows, r, blocks, out[r])


@kernel
def _add_groups(
    begin: int, end: int, rows: Rows, chosen: Ints, ptr: Ints, factors: Floats, out: Floats
) -> None:
    for group in range(begin, end):
        for k in range(ptr[group], ptr[group + 1]):
            row_add(rows, chosen[k], out[group], 0, factors[k])
