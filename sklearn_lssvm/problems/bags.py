"""Bags: a sample is a matrix of instances, and h picks the witness that stands for it."""

import numpy as np

from sklearn_lssvm._kernels import Floats, Ints, inner
from sklearn_lssvm.problems.prototypes import PrototypeProblem
from sklearn_lssvm.solver import NSlack, Planes, Problem, Rows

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
        return self.complete(rough_svm(self.of_means(rng, attempt), NSlack))

    def of_means(self, rng: np.random.Generator, attempt: int) -> "BagProblem":
        """Return the problem in which each bag is one instance: its mean, or that of a part."""
        kept = np.ones(self.ptr[-1], bool)
        if attempt:
            kept = rng.random(len(kept)) < rng.random()
            kept[self.ptr[:-1] + rng.integers(np.diff(self.ptr))] = True
        chosen = np.flatnonzero(kept)
        ptr = np.searchsorted(chosen, self.ptr)
        means, ptr = self.table.means(chosen, ptr), np.arange(len(ptr))
        return BagProblem(
            means, ptr, self.labels, self.sample_weight, self.n_classes, self.negative
        )


def rough_svm(means: Problem, solver_class: type[NSlack]) -> Floats:
    """Return the weights of an SVM on the bags' `means`, at a C that suits their size."""
    squares, weight = np.sum(means.each(_weighted_squares), axis=0)
    solver = solver_class(means, _START_COST / (squares / weight or 1.0), max_bytes=np.inf)
    return solver.solve(means.complete(solver.weights), _START_TOL).weights


def _weighted_squares(means: BagProblem) -> tuple[float, float]:
    rows, weights = means.table, means.sample_weight
    return inner(np.repeat(weights, np.diff(rows.indptr)), rows.data**2), weights.sum()


def witnesses(scores: Floats, ptr: Ints) -> Ints:
    """Return, within each bag, the index of the first instance with the bag's highest score."""
    highest = np.repeat(np.maximum.reduceat(scores, ptr[:-1]), np.diff(ptr))
    best = np.flatnonzero(scores == highest)
    return best[np.searchsorted(best, ptr[:-1])] - ptr[:-1]
