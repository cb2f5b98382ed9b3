"""Subclasses: each class has `n_states` linear prototypes, and h picks one."""

import warnings

import numpy as np
from sklearn.cluster import KMeans
from sklearn.exceptions import ConvergenceWarning

from sklearn_lssvm._kernels import Floats, Ints
from sklearn_lssvm.problems.prototypes import PrototypeProblem
from sklearn_lssvm.solver import Planes, Rows

# k-means sees at most this many rows of a class. More would not improve a mere start.
_ROWS_FOR_CENTRES = 5000


class SubclassProblem(PrototypeProblem):
    def __init__(
        self, rows: Rows, labels: Ints, sample_weight: Floats, n_classes: int, n_states: int
    ) -> None:
        owner = np.repeat(np.arange(n_classes), n_states)
        super().__init__(rows, np.arange(rows.n_rows + 1), labels, sample_weight, owner)
        self.n_classes, self.n_states = n_classes, n_states

    def start(self, rng: np.random.Generator, attempt: int) -> Planes:
        """Give each sample the state of its nearest k-means centre within its class."""
        if self.n_states == 1:
            return self.planes(self.ptr[:-1], self.labels, np.zeros(len(self.labels)))
        return self.nearest(self.centres(rng))

    def centres(self, rng: np.random.Generator) -> Floats:
        """Return k-means centres, (n_classes, n_states, d); zeros for a class with no samples."""
        matrix = self.table.matrix()
        centres = np.zeros((self.n_classes, self.n_states, self.table.n_columns))
        for label in range(self.n_classes):
            members = np.flatnonzero((self.labels == label) & (self.sample_weight > 0))
            if len(members) > _ROWS_FOR_CENTRES:
                members = rng.choice(members, _ROWS_FOR_CENTRES, replace=False)
            if len(members):
                points, weights = matrix[members], self.sample_weight[members]
                centres[label] = k_means(points, weights, self.n_states, rng)
        return centres

    def nearest(self, centres: Floats) -> Planes:
        """Complete by the nearest of `centres`, (n_classes, n_states, d): max of c·x − ½‖c‖²."""
        rows = self.table._replace(intercept=True)
        twin = SubclassProblem(rows, self.labels, self.sample_weight, self.n_classes, self.n_states)
        offsets = -(centres**2).sum(axis=2, keepdims=True) / 2
        weights = np.concatenate([centres, offsets], axis=2).ravel()
        row, block, _ = twin._best_matches(weights, wrong_class_bonus=-np.inf)
        return self.planes(row, block, np.zeros(len(row)))


def k_means(points: Floats, weights: Floats, k: int, rng: np.random.Generator) -> Floats:
    """Return (k, d) centres. With too few distinct points some repeat, and their states idle."""
    model = KMeans(min(k, len(weights)), n_init=1, random_state=int(rng.integers(2**31)))
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", ConvergenceWarning)
        model.fit(points, sample_weight=weights)
    return np.resize(model.cluster_centers_, (k, points.shape[1]))


def state_scores(rows: Rows, blocks: Floats, n_states: int, n_threads: int) -> Floats:
    """Return w·Φ(x, y, h) as (n_samples, n_classes, n_states)."""
    return rows.scores(blocks, n_threads).reshape(rows.n_rows, -1, n_states)
