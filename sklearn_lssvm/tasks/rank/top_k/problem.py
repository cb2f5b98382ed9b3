"""Two bounds on the loss of a ranking. Each is a difference of two maxima over h."""

from dataclasses import dataclass

import numpy as np

from sklearn_lssvm.runtime.kernels import Floats
from sklearn_lssvm.solver import Planes, Problem, Rows
from sklearn_lssvm.tasks.rank.top_k.queries import Queries


class HingeProblem(Problem):
    """The slack of a query is max (w·Φ + Δ) − max over ideal h of w·Φ (Yu and Joachims, 2009)."""

    def __init__(self, queries: Queries) -> None:
        self.queries = queries
        self.n_weights, self.sample_weight = queries.documents.width, queries.weights

    def loss_augmented(self, weights: Floats) -> Planes:
        return self._planes(self._scores(weights) - self.queries.worth, None)

    def complete(self, weights: Floats) -> Planes:
        return self._planes(self._scores(weights), self.queries.worth)

    def _scores(self, weights: Floats) -> Floats:
        return self.queries.documents.scores(weights, self.n_threads)

    def _planes(self, keys: Floats, first: np.ndarray | None) -> Planes:
        h = self.queries.select(keys, first, self.n_threads)
        return Planes(self.queries.losses(*h), own=self.queries.features(*h))


@dataclass
class Centre:
    """Turns the solver's weights v into those of the user's features: w = start + scale · v."""

    start: Floats
    scale: Floats

    def to_model(self, weights: Floats) -> Floats:
        return self.start + self.scale * weights

    def to_solver(self, weights: Floats) -> Floats:
        return (weights - self.start) / np.where(self.scale, self.scale, np.inf)


class RampProblem(Problem):
    """The slack of a query is max (w·Φ + Δ) − max (w·Φ − Δ) (Chapelle et al., 2008).

    It is at most twice the greatest loss, so no badly labelled query can pull w far. The solver
    penalises v, the scaled distance from the centre. The centre's part of w·Φ is the same for all
    v, so it joins ±Δ in each plane's constant.
    """

    def __init__(self, queries: Queries, centre: Centre, n_threads: int = 1) -> None:
        self.queries, self.centre, self.n_threads = queries, centre, n_threads
        self.n_weights, self.sample_weight = queries.documents.width, queries.weights
        # Any vector may be taken from all of a query's Φ. With that of the centre's own h, the
        # planes stay small however far the features lie from 0.
        scores = queries.documents.scores(centre.start)
        self._origin = queries.features(*queries.select(scores)).matrix()

    def loss_augmented(self, weights: Floats) -> Planes:
        return self._planes(weights, 1.0)

    def complete(self, weights: Floats) -> Planes:
        return self._planes(weights, -1.0)

    def ideal(self, weights: Floats) -> Planes:
        """Complete as the hinge does. That gives up on no document, and so can move w far."""
        return self._planes(weights, -1.0, self.queries.worth)

    def _planes(self, weights: Floats, sign: float, first: np.ndarray | None = None) -> Planes:
        """Return the planes of the h that maximise w·Φ + sign · Δ, with the `first` on top."""
        queries = self.queries
        scores = queries.documents.scores(self.centre.to_model(weights), self.n_threads)
        h = queries.select(scores - sign * queries.worth, first, self.n_threads)
        features = queries.features(*h).matrix() - self._origin
        constants = sign * queries.losses(*h) + Rows.of(features).scores(self.centre.start)
        return Planes(constants, own=Rows.of(features * self.centre.scale))
