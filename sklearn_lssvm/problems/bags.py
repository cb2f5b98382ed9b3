"""Bags: a sample is a matrix of instances, and h picks the witness that stands for it."""

import numpy as np
from scipy import sparse

from sklearn_lssvm._kernels import Floats, Ints
from sklearn_lssvm.problems.prototypes import PrototypeProblem
from sklearn_lssvm.solver import Planes, Rows


class BagProblem(PrototypeProblem):
    def __init__(
        self,
        instances: Rows,
        ptr: Ints,
        labels: Ints,
        sample_weight: Floats,
        n_classes: int,
        negative: int | None,
    ) -> None:
        owner = np.array([label for label in range(n_classes) if label != negative])
        super().__init__(instances, ptr, labels, sample_weight, owner, negative)

    def start(self, rng: np.random.Generator, attempt: int) -> Planes:
        """Stand each bag in by its mean or, in a restart, by the mean of a random part of it."""
        sizes, bags = np.diff(self.ptr), np.arange(len(self.labels))
        kept = np.ones(self.ptr[-1], bool)
        if attempt:
            kept = rng.random(len(kept)) < rng.random()
            kept[self.ptr[:-1] + rng.integers(sizes)] = True
        kept &= np.repeat(self.labels != self.negative, sizes)

        chosen = np.flatnonzero(kept)
        ptr = np.searchsorted(chosen, self.ptr)
        means = self.table.sums(chosen, ptr, 1 / np.maximum(np.diff(ptr), 1))
        entries = sparse.csr_array(means.matrix())
        offsets = np.searchsorted(self.owner, self.labels) * self.table.width
        columns = entries.indices + np.repeat(offsets, np.diff(entries.indptr))
        own = sparse.csr_array((entries.data, columns, entries.indptr), (len(bags), self.n_weights))
        return Planes(np.zeros(len(bags)), own=Rows.of(own))


def witnesses(scores: Floats, ptr: Ints) -> Ints:
    """Return, within each bag, the index of the first instance with the bag's highest score."""
    highest = np.repeat(np.maximum.reduceat(scores, ptr[:-1]), np.diff(ptr))
    best = np.flatnonzero(scores == highest)
    return best[np.searchsorted(best, ptr[:-1])] - ptr[:-1]
