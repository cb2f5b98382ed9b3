"""Graphs packed end to end, and their best forests and antecedent trees."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from sklearn_lssvm.data.known_pairs import join_pairs
from sklearn_lssvm.runtime.kernels import (
    Floats,
    Ints,
    frozen,
    inlined,
    kernel,
    run_in_ranges,
    subroutine,
)
from sklearn_lssvm.tasks.cluster.graphs.edge_features import Edges


class Graphs(NamedTuple):
    """Set s owns items ``item_ptr[s]:item_ptr[s + 1]`` and edges ``edge_ptr[s]:edge_ptr[s + 1]``.

    Items are numbered through all sets. An edge is (earlier, later), and edges are sorted by the
    earlier item, then by the later. Ties between scores go to the later edge, so that no result
    depends on the order in which a user listed them.
    """

    item_ptr: Ints
    edge_ptr: Ints
    edges: Edges

    def select(self, chosen: Ints) -> "Graphs":
        """Keep all items, but only the `chosen` edges, which are in order."""
        return Graphs(self.item_ptr, np.searchsorted(chosen, self.edge_ptr), self.edges[chosen])

    def trees(self, links: Ints) -> NDArray[np.int32]:
        """Return a number for each item, which is the same where `links` join them."""
        return join_pairs(self.edges[links], self.item_ptr[-1])

    def best_links(
        self, gains: Floats, antecedent: bool, n_threads: int, floor: float = 0.0
    ) -> Ints:
        """Return, in order, the numbers of the edges in the structure of highest total gain.

        Only edges whose gain is above `floor` are taken. The structure is any forest or, with
        `antecedent`, one in which each item links to at most one earlier item.
        """
        linked = np.zeros(len(self.edges), bool)
        arrays = *map(frozen, self), frozen(gains, np.float64), float(floor), linked
        best = np.full(self.item_ptr[-1], -1, np.int32)
        if antecedent:
            run_in_ranges(_best_antecedents, self.edge_ptr, 8, n_threads, *arrays, best)
        else:
            scratch = np.arange(len(best), dtype=np.int32), np.empty(len(linked), np.int32)
            run_in_ranges(_maximum_forests, self.edge_ptr, 24, n_threads, *arrays, best, *scratch)
        return np.flatnonzero(linked)


@kernel
def _best_antecedents(
    begin: int,
    end: int,
    item_ptr: Ints,
    edge_ptr: Ints,
    edges: Edges,
    gains: Floats,
    floor: float,
    linked: NDArray[np.bool_],
    best: NDArray[np.int32],
) -> None:
    for e in range(edge_ptr[begin], edge_ptr[end]):
        later = edges[e, 1]
        if gains[e] > floor and (best[later] < 0 or gains[e] >= gains[best[later]]):
            best[later] = e
    for e in best[item_ptr[begin] : item_ptr[end]]:
        if e >= 0:
            linked[e] = True


@kernel
def _maximum_forests(
    begin: int,
    end: int,
    item_ptr: Ints,
    edge_ptr: Ints,
    edges: Edges,
    gains: Floats,
    floor: float,
    linked: NDArray[np.bool_],
    best: NDArray[np.int32],
    parent: NDArray[np.int32],
    by_edge: NDArray[np.int32],
) -> None:
    """Borůvka's algorithm, which needs no sort: in each round every tree takes its best edge."""
    for s in range(begin, end):
        live, n_live = by_edge[edge_ptr[s] : edge_ptr[s + 1]], 0
        for e in range(edge_ptr[s], edge_ptr[s + 1]):
            live[n_live] = e
            n_live += gains[e] > floor
        while n_live:
            for item in range(item_ptr[s], item_ptr[s + 1]):
                parent[item], best[item] = root(parent, item), -1
            n_live = _offer_edges(live[:n_live], edges, gains, parent, best)
            for e in best[item_ptr[s] : item_ptr[s + 1]]:
                if e >= 0 and not linked[e]:
                    earlier, later = np.int64(edges[e, 0]), np.int64(edges[e, 1])
                    linked[e], parent[root(parent, later)] = True, root(parent, earlier)


@inlined
def _offer_edges(
    live: NDArray[np.int32],
    edges: Edges,
    gains: Floats,
    tree_of: NDArray[np.int32],
    best: NDArray[np.int32],
) -> int:
    """Note each tree's `best` outgoing edge, and keep only the edges between trees `live`."""
    n_live = 0
    for k in range(len(live)):
        e = live[k]
        left, right = tree_of[edges[e, 0]], tree_of[edges[e, 1]]
        if left != right:
            live[n_live] = e
            n_live += 1
            for tree in (left, right):
                if best[tree] < 0 or gains[e] >= gains[best[tree]]:
                    best[tree] = e
    return n_live


@subroutine
def root(parent: NDArray[np.integer], item: Any) -> int:
    while parent[item] != item:
        parent[item] = parent[parent[item]]
        item = parent[item]
    return item
