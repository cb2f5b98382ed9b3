"""One-to-one linkage: y is a partition of two tables' items, and h a matching within its clusters.

Where a cluster has more than two items, which of them pair up is hidden: h is any matching with
as many true edges as possible. Φ is the sum of the features of a matching's edges, and

    Δ = (edges in a completion) − (edges of ĥ inside a true cluster) + (costs of the other edges)

Both are sums over edges, so each inference is one search for a matching of greatest weight.
"""

from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sklearn_lssvm.runtime.kernels import Floats, Ints
from sklearn_lssvm.tasks.cluster.forest.problem import ForestProblem
from sklearn_lssvm.tasks.cluster.graphs.edge_features import Edges
from sklearn_lssvm.tasks.cluster.graphs.spanning import Graphs
from sklearn_lssvm.tasks.cluster.matching import bipartite, partners


class MatchingProblem(ForestProblem):
    """A matching is a forest whose trees have one edge, so only the inferences differ."""

    @cached_property
    def _across(self) -> Edges:
        return bipartite.across(self.graphs)

    def partner_examples(self, weights: Floats) -> tuple[Floats, Any]:
        if not len(self.graphs.edges):
            return np.empty((0, 2)), np.empty(0, bool)
        counts = self.item_weight[self.graphs.edges[:, 0]] > 0
        scores = self.features.scores(weights, self.n_threads)
        return partners.examples(self._across[counts], scores[counts], self.is_inside[counts])

    def narrowed(self, chosen: Ints) -> ForestProblem:
        narrow: Any = super().narrowed(chosen)
        narrow._across = self._across[chosen]
        return narrow

    def _mix_ups(self, graphs: Graphs, is_inside: NDArray[np.bool_]) -> NDArray[np.bool_]:
        has_partner = np.zeros(graphs.item_ptr[-1], bool)
        has_partner[graphs.edges[is_inside]] = True
        return has_partner[graphs.edges[:, 0]] | has_partner[graphs.edges[:, 1]]

    def _best_links(self, gains: Floats) -> Ints:
        return bipartite.best_links(self._across, gains)

    def _true_links(self, scores: Floats) -> Ints:
        return self._inside[bipartite.most_links(self._across[self._inside], scores)]
