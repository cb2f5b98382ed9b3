"""Supervised clustering: y is a partition of a set's items, and h a forest that spans it.

Φ is the sum of the features of the forest's edges. With r the cost of a false link,

    Δ = (edges in a completion) − (edges of ĥ inside a true cluster) + r · (edges of ĥ between)

Both are sums over edges, so each inference is one search for a best forest.
"""

import numpy as np
from numpy.typing import NDArray

from sklearn_lssvm._kernels import Floats, Ints
from sklearn_lssvm.problems.edge_features import EdgeFeatures
from sklearn_lssvm.problems.spanning import Graphs
from sklearn_lssvm.solver import Planes, Problem


class ForestProblem(Problem):
    """`labels` gives each item's cluster within its set."""

    patience = 20

    def __init__(
        self,
        graphs: Graphs,
        features: EdgeFeatures,
        labels: Ints,
        sample_weight: Floats,
        false_link_cost: float,
        antecedent: bool,
    ) -> None:
        self.graphs, self.features, self.sample_weight = graphs, features, sample_weight
        self.false_link_cost, self.antecedent = false_link_cost, antecedent
        self.n_weights = features.width
        self.inside = inside_clusters(graphs, labels)
        # With short edges preferred, a cluster's best tree is the chain of its items in order.
        earlier, later = graphs.edges.T
        self._chains = spanning_links(graphs, earlier - later, self.inside, antecedent)
        self.n_true_links = np.diff(self._chains[1])

    def start(self, rng: np.random.Generator, attempt: int) -> Planes:
        """Link each cluster as a chain or, in a restart, by a random tree."""
        if attempt == 0:
            return self._planes(*self._chains)
        return self._span(rng.random(len(self.inside)))

    def loss_augmented(self, weights: Floats) -> Planes:
        gains = self.features.scores(weights, self.n_threads)
        gains += self.false_link_cost
        np.subtract(gains, 1 + self.false_link_cost, out=gains, where=self.inside)
        return self._planes(*self.graphs.best_links(gains, self.antecedent, self.n_threads))

    def complete(self, weights: Floats) -> Planes:
        return self._span(self.features.scores(weights, self.n_threads))

    def _span(self, scores: Floats) -> Planes:
        links = spanning_links(self.graphs, scores, self.inside, self.antecedent, self.n_threads)
        return self._planes(*links)

    def _planes(self, links: Ints, ptr: Ints) -> Planes:
        n_inside = np.diff(np.append(0, np.cumsum(self.inside[links]))[ptr])
        loss = self.n_true_links - n_inside + self.false_link_cost * (np.diff(ptr) - n_inside)
        return Planes(loss, own=self.features.sums(links, ptr))


def inside_clusters(graphs: Graphs, labels: Ints) -> NDArray[np.bool_]:
    """Tell for each edge whether its items share a cluster."""
    return labels[graphs.edges[:, 0]] == labels[graphs.edges[:, 1]]


def spanning_links(
    graphs: Graphs, scores: Floats, inside: NDArray[np.bool_], antecedent: bool, n_threads: int = 1
) -> tuple[Ints, Ints]:
    """Return the completion: the best links that span every true cluster, whatever their sign."""
    gains = np.where(inside, scores, -np.inf)
    return graphs.best_links(gains, antecedent, n_threads, floor=-np.inf)
