"""Bags: a sample is a matrix of instances, and h picks the witness that stands for it."""

import numpy as np

from sklearn_lssvm._kernels import Floats, Ints, inner
from sklearn_lssvm.problems.prototypes import PrototypeProblem
from sklearn_lssvm.solver import Planes, Rows
from sklearn_lssvm.solver.cutting_planes import NSlack

_START_COST = 10.0  # C of the start's SVM, for rows whose mean squared norm is 1
_START_TOL = 1e-3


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
        self.n_classes = n_classes

    def start(self, rng: np.random.Generator, attempt: int) -> Planes:
        """Pick witnesses by an SVM on the bags' means or, in a restart, on those of random parts.

        The means cannot stand in for the witnesses themselves: a mean scores far below a bag's
        best instance, so that the first convex optimum would often be w = 0.
        """
        kept = np.ones(self.ptr[-1], bool)
        if attempt:
            kept = rng.random(len(kept)) < rng.random()
            kept[self.ptr[:-1] + rng.integers(np.diff(self.ptr))] = True
        chosen = np.flatnonzero(kept)
        ptr = np.searchsorted(chosen, self.ptr)
        return self.complete(self._svm(self.table.sums(chosen, ptr, 1 / np.diff(ptr))))

    def _svm(self, means: Rows) -> Floats:
        """Return the weights of a rough SVM on one row for each bag."""
        ptr, weights = np.arange(means.n_rows + 1), self.sample_weight
        problem = BagProblem(means, ptr, self.labels, weights, self.n_classes, self.negative)
        squares = inner(np.repeat(weights, np.diff(means.indptr)), means.data**2) / weights.sum()
        solver = NSlack(problem, _START_COST / (squares or 1.0), max_bytes=np.inf)
        return solver.solve(problem.complete(solver.weights), _START_TOL).weights


def witnesses(scores: Floats, ptr: Ints) -> Ints:
    """Return, within each bag, the index of the first instance with the bag's highest score."""
    highest = np.repeat(np.maximum.reduceat(scores, ptr[:-1]), np.diff(ptr))
    best = np.flatnonzero(scores == highest)
    return best[np.searchsorted(best, ptr[:-1])] - ptr[:-1]
