"""The working set: each sample's planes, with their dual variables."""

from typing import Any

import numpy as np

from sklearn_lssvm.runtime.kernels import Floats, Ints, frozen, kernel
from sklearn_lssvm.solver.planes import RECORD, Planes, Records, Space, plane_total, plane_values
from sklearn_lssvm.solver.rows import Rows

_ENTRY_BYTES = 12  # a float64 and its column
_LEAST_SHARE = 0.01  # of the largest: a smaller dual is not worth the step that removes it
_HEADROOM = 2  # times the live entries, so that an entry is copied only a few times in all


class PlaneStore:
    """Sample i owns ``records[ptr[i]:ptr[i + 1]]``, and the first of these is its truth.

    A sample's duals are not negative and add up to its cost C·sᵢ. Planes hold Φ itself, not its
    difference from the truth, so they all stay valid when a completion replaces the truth.
    """

    def __init__(self, table: Rows, n_samples: int, patience: int, max_bytes: float) -> None:
        self.table = table
        self.patience = patience
        self.max_bytes = max_bytes
        self.records = np.zeros(n_samples, RECORD)
        self.ptr = np.arange(n_samples + 1)
        self._data, self._indices, self._used = np.empty(0), np.empty(0, np.uint32), 0
        self._has_pool, self._has_pointers = False, False

    @property
    def space(self) -> Space:
        pool = (frozen(self._data), frozen(self._indices)) if self._has_pool else None
        return Space.of(self.table, pool, self._has_pointers)

    @property
    def n_bytes(self) -> int:
        return n_bytes(self.records) if self._has_pool else self.records.nbytes

    def has_one_row_each(self) -> bool:
        """Tell whether all planes of a sample point at the same row of the table."""
        rows = self.records["row"]
        changes = rows[1:] != rows[:-1]
        changes[self.ptr[1:-1] - 1] = False
        return not changes.any() and rows.min() >= 0

    def set_truth(self, truth: Planes) -> None:
        """Replace each sample's first plane, which keeps its dual."""
        first = self.ptr[:-1]
        duals = self.records["dual"][first]
        self.records["size"][first] = 0
        self.records[first] = self._adopt(truth.records.copy(), truth.space)
        self.records["dual"][first] = duals

    def set_costs(self, costs: Floats) -> None:
        """Make each sample's duals add up to its new cost.

        A sample whose truth carries weight is within its margin, and will likely stay so: its
        truth takes up the change if it can. The duals of any other sample are scaled.
        """
        duals, first = self.records["dual"], self.ptr[:-1]
        is_within = duals[first] > 0
        duals[first] = 0.0
        others = np.add.reduceat(duals, first)
        is_scaled = (others > costs) | (~is_within & (others > 0))
        factors = np.divide(costs, others, out=np.ones(len(costs)), where=is_scaled)
        duals *= np.repeat(factors, np.diff(self.ptr))
        duals[first] = np.where(is_scaled, 0.0, costs - others)

    def share_out(self, weights: Floats, temperature: float, costs: Floats) -> None:
        """Set each sample's duals in proportion to exp(value / `temperature`) at `weights`."""
        values, first = plane_values(self.records, self.space, weights, 1), self.ptr[:-1]
        counts = np.diff(self.ptr)
        shares = np.exp(
            (values - np.repeat(np.maximum.reduceat(values, first), counts)) / temperature
        )
        shares[shares < _LEAST_SHARE] = 0.0
        self.records["dual"] = shares * np.repeat(costs / np.add.reduceat(shares, first), counts)

    def weights(self, n_weights: int) -> Floats:
        """Return w = Σᵢ Σⱼ αᵢⱼ (truthᵢ − Φᵢⱼ)."""
        factors, first = -self.records["dual"], self.ptr[:-1]
        factors[first] = 0.0
        factors[first] = -np.add.reduceat(factors, first)
        return plane_total(self.records, self.space, factors, n_weights)

    def values(self, weights: Floats, n_threads: int) -> tuple[Floats, Floats]:
        """Return, for each sample, the value of its truth and the highest value of its planes."""
        values = plane_values(self.records, self.space, weights, n_threads)
        return values[self.ptr[:-1]], np.maximum.reduceat(values, self.ptr[:-1])

    def add(self, planes: Planes, wanted: Ints) -> Ints:
        """Take the planes of the `wanted` samples, and evict those that have been idle too long.

        Where the store would outgrow `max_bytes`, every idle plane goes. Returns the new
        position of each plane held before, or -1.
        """
        new = self._adopt(planes.records[wanted], planes.space)
        patience = self.patience if self.n_bytes + n_bytes(new) <= self.max_bytes else 0
        merged = np.empty(len(self.records) + len(new), RECORD)
        moved = np.empty(len(self.records), np.int64)
        _merge(self.records, new, wanted, patience, self.ptr, merged, moved)
        self.records = merged[: self.ptr[-1]]
        return moved

    def _adopt(self, records: Records, source: Space) -> Records:
        """Copy the records' own vectors to the pool, and point the records at the copies."""
        if source.pool is None:
            return records
        self._has_pool, self._has_pointers = True, self._has_pointers or bool(source.has_pointers)
        needed = int(records["size"].sum())
        if self._used + needed > len(self._data):
            old, live = self.space.pool, int(self.records["size"].sum()) + needed
            capacity = max(int(min(_HEADROOM * live, self.max_bytes / _ENTRY_BYTES)), live)
            self._data, self._indices = np.empty(capacity), np.empty(capacity, np.uint32)
            self._used = 0
            self._copy_in(self.records, old)
        if needed:
            self._copy_in(records, source.pool)
        return records

    def _copy_in(self, records: Records, pool: Any) -> None:
        self._used = _copy_vectors(records, pool[0], pool[1], self._data, self._indices, self._used)


def n_bytes(records: Records) -> int:
    """Return the memory that these planes take in a store."""
    return records.nbytes + _ENTRY_BYTES * int(records["size"].sum())


@kernel
def _merge(
    old: Records, new: Records, owners: Ints, patience: int, ptr: Ints, out: Records, moved: Ints
) -> None:
    """Write each sample's surviving planes, then its new one, to `out`, and update `ptr`."""
    size = taken = first = 0
    for i in range(len(ptr) - 1):
        for j in range(first, ptr[i + 1]):
            plane = old[j]
            in_use = j == first or plane["dual"] > 0.0 or plane["in_face"]
            plane["idle"] = 0 if in_use else plane["idle"] + 1
            moved[j] = -1
            if plane["idle"] <= patience:
                out[size], moved[j] = plane, size
                size += 1
        if taken < len(new) and owners[taken] == i:
            out[size] = new[taken]
            size, taken = size + 1, taken + 1
        first, ptr[i + 1] = ptr[i + 1], size


@kernel
def _copy_vectors(
    planes: Records, data: Floats, indices: Any, to_data: Floats, to_indices: Any, used: int
) -> int:
    """Append the planes' own vectors to a pool with `used` entries, and return its new size."""
    for j in range(len(planes)):
        plane = planes[j]
        for k in range(plane["size"]):
            to_data[used + k] = data[plane["start"] + k]
            if not plane["dense"]:
                to_indices[used + k] = indices[plane["start"] + k]
        plane["start"] = used
        used += plane["size"]
    return used
