"""Supervised clustering: y is a partition of a set's items, and h a forest that spans it.

Φ is the sum of the features of the forest's edges, and

    Δ = (edges in a completion) − (edges of ĥ inside a true cluster) + (costs of the other edges)

Both are sums over edges, so each inference is one search for a best forest.
"""

import copy
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from sklearn_lssvm.runtime.kernels import Floats, Ints
from sklearn_lssvm.solver import Planes, Problem, Rows
from sklearn_lssvm.tasks.cluster import calibration
from sklearn_lssvm.tasks.cluster.graphs.edge_features import (
    EdgeFeatures,
    select_edges,
    weighted_total,
)
from sklearn_lssvm.tasks.cluster.graphs.spanning import Graphs


class LinkCosts(NamedTuple):
    """The loss of a link between two true clusters, by its later item."""

    false: float  # that item has no candidate among the earlier items of its cluster
    wrong: float  # it has one


class ForestProblem(Problem):
    """`labels` gives each item's cluster within its set, and `set_weight` each set's sᵢ.

    The solver's samples are the smallest parts of the sets whose links can be chosen without
    regard to the rest: connected components or, for antecedent trees, single items. J is the same
    sum over parts as over sets, but with planes for each part far fewer passes are needed.
    """

    def __init__(
        self,
        graphs: Graphs,
        features: EdgeFeatures,
        labels: Ints,
        set_weight: Floats,
        costs: LinkCosts,
        antecedent: bool,
        init: str,
    ) -> None:
        self.antecedent, self.n_weights, self._init = antecedent, features.width, init
        if antecedent and isinstance(features, Rows):
            self.table = features
        self.patience = 10 if antecedent else 20

        is_inside = labels[graphs.edges[:, 0]] == labels[graphs.edges[:, 1]]
        edge_loss = np.where(self._mix_ups(graphs, is_inside), costs.wrong, costs.false)
        edge_loss[is_inside] = -1.0
        self._set_edges(graphs, features, edge_loss)

        self._part, members = _independent_parts(graphs, antecedent)
        self.item_weight = np.repeat(set_weight, np.diff(graphs.item_ptr))
        self.sample_weight = self.item_weight[members]
        # With short edges preferred, a cluster's best tree is the chain of its items in order.
        earlier, later = self._true_graphs.edges.T
        self._chains = self._true_links(earlier - later)
        self.n_true_links = np.bincount(self._parts_of(self._chains), minlength=len(members))

    @property
    def is_inside(self) -> NDArray[np.bool_]:
        return self._edge_loss < 0  # No cost is negative.

    def start(self, rng: np.random.Generator, attempt: int) -> Planes:
        """Link each cluster as `init` says or, in a restart, by a random tree."""
        if attempt:
            return self._planes(self._true_links(rng.random(len(self._inside))))
        if self._init == "chain":
            return self._planes(self._chains)
        return self.complete(self.centroid_direction())

    def loss_augmented(self, weights: Floats) -> Planes:
        gains = self.features.scores(weights, self.n_threads)
        gains += self._edge_loss
        return self._planes(self._best_links(gains))

    def complete(self, weights: Floats) -> Planes:
        return self._planes(self._true_links(self._true_features.scores(weights, self.n_threads)))

    def centroid_direction(self) -> Floats:
        """Return the mean features of edges inside true clusters, less those of edges between."""
        factors = self.item_weight[self.graphs.edges[:, 1]]
        inside = factors[self._inside]
        factors[self._inside] = 0.0
        factors /= -factors.sum() or 1.0
        factors[self._inside] = inside / (inside.sum() or 1.0)
        return weighted_total(self.features, factors)

    def best_edges(self, weights: Floats, n_forests: int) -> Ints:
        """Return the edges of the best true and loss-augmented forests, and of the next in turn."""
        gains = self.features.scores(weights, self.n_threads)
        true_gains, found = gains[self._inside], []
        gains += self._edge_loss
        for _ in range(n_forests):
            true_links = self._true_graphs.best_links(true_gains, False, self.n_threads, -np.inf)
            links = self.graphs.best_links(gains, False, self.n_threads, -np.inf)
            true_gains[true_links] = gains[links] = -np.inf
            found += [self._inside[true_links], links]
        return np.concatenate(found)

    def narrowed(self, chosen: Ints) -> "ForestProblem":
        """Return the same samples and Δ, with inferences that search only the `chosen` edges."""
        narrow, features = copy.copy(self), select_edges(self.features, chosen)
        narrow._set_edges(self.graphs.select(chosen), features, self._edge_loss[chosen])
        return narrow

    def scored_sample(self, weights: Floats) -> tuple[Floats, Any, Floats]:
        """Return the scores of some edges, whether each is true, and how many it stands for."""
        if not len(self.graphs.edges):
            return np.empty(0), np.empty(0, bool), np.empty(0)
        same, counts = self.is_inside, (self.item_weight > 0)[self.graphs.edges[:, 1]]
        chosen, factors = calibration.thin_out(same, counts, calibration.MOST_PAIRS)
        scores = select_edges(self.features, chosen).scores(weights, 1)
        return scores, same[chosen], factors

    def has_score_above(self, weights: Floats, floor: float) -> bool:
        """Try the true edges first, which are few and nearly always enough."""
        return bool(len(self.graphs.edges)) and any(
            features.scores(weights, self.n_threads).max(initial=floor) > floor
            for features in (self._true_features, self.features)
        )

    def _set_edges(self, graphs: Graphs, features: EdgeFeatures, edge_loss: Floats) -> None:
        self.graphs, self.features, self._edge_loss = graphs, features, edge_loss
        self._inside = np.flatnonzero(self.is_inside)
        self._true_graphs = graphs.select(self._inside)
        self._true_features = select_edges(features, self._inside)

    def _mix_ups(self, graphs: Graphs, is_inside: NDArray[np.bool_]) -> NDArray[np.bool_]:
        """Mark the edges that would take the place of a true link."""
        has_antecedent = np.zeros(graphs.item_ptr[-1], bool)
        has_antecedent[graphs.edges[is_inside, 1]] = True
        return has_antecedent[graphs.edges[:, 1]]

    def _best_links(self, gains: Floats) -> Ints:
        return self.graphs.best_links(gains, self.antecedent, self.n_threads)

    def _true_links(self, scores: Floats) -> Ints:
        """Span the true clusters by their best edges, whatever the sign of their `scores`."""
        links = self._true_graphs.best_links(scores, self.antecedent, self.n_threads, -np.inf)
        return self._inside[links]

    def _parts_of(self, links: Ints) -> Ints:
        return self._part[self.graphs.edges[links, 1]]

    def _planes(self, links: Ints) -> Planes:
        parts, n_parts = self._parts_of(links), len(self.sample_weight)
        loss: Any = self.n_true_links + np.bincount(parts, self._edge_loss[links], n_parts)
        if self.table is self.features:  # A part has at most one link, so it can point at its row.
            row = np.full(n_parts, -1)
            row[parts] = links
            return Planes(loss, table=self.table, row=row)
        ptr = np.append(0, np.bincount(parts, minlength=n_parts).cumsum())
        return Planes(loss, own=self.features.sums(links[np.argsort(parts, kind="stable")], ptr))


def _independent_parts(graphs: Graphs, antecedent: bool) -> tuple[Ints, Ints]:
    """Return the part of each item in which an edge ends, and one such item of each part."""
    n_items = graphs.item_ptr[-1]
    links = graphs.best_links(np.ones(len(graphs.edges)), antecedent, n_threads=1)
    owner = np.arange(n_items) if antecedent else graphs.trees(links)
    ends = graphs.edges[links, 1]
    owners, first = np.unique(owner[ends], return_index=True)
    return np.searchsorted(owners, owner), ends[first]
