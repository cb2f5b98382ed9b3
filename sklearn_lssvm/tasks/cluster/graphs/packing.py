"""From checked sets to packed graphs with features on their edges."""

from functools import partial
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from sklearn.neighbors import NearestNeighbors

from sklearn_lssvm.base.scaling import Scaling
from sklearn_lssvm.data.pair_graph import PairGraph
from sklearn_lssvm.data.sets.layouts import Layout
from sklearn_lssvm.runtime.kernels import Floats, Ints
from sklearn_lssvm.solver import Pieces, Rows
from sklearn_lssvm.tasks.cluster.graphs.candidates import distinct_pairs
from sklearn_lssvm.tasks.cluster.graphs.checks import CheckedSets, call_checked, check_size
from sklearn_lssvm.tasks.cluster.graphs.edge_features import (
    EdgeFeatures,
    Edges,
    PairFunction,
    item_pairs,
)
from sklearn_lssvm.tasks.cluster.graphs.spanning import Graphs
from sklearn_lssvm.tasks.cluster.truth import Truth

_LEAST_ITEMS_IN_THREADS = 5000


class Pairing(NamedTuple):
    """How a matrix of items becomes pairs with features."""

    features: str | PairFunction
    n_neighbors: int | None
    n_jobs: int | None
    is_scaled: bool  # whether neighbours are sought on the standardised columns of each set


class PackedSets(NamedTuple):
    graphs: Graphs
    features: EdgeFeatures
    layout: Layout
    given: list[PairGraph] | None = None  # the sets, if they came with their edges
    edge_order: Ints | None = None  # the position among those of each packed edge, if it differs

    def as_given(self, values: Any) -> Any:
        """Put a value for each packed edge into the order in which the edges were given."""
        if self.edge_order is None:
            return values
        given = np.empty_like(values)
        given[self.edge_order] = values
        return given

    def edges_as_given(self) -> Ints:
        """Return the edges in their given order and direction, between rows numbered through."""
        if self.given is None:
            return self.layout.order[self.graphs.edges]
        firsts = zip(self.given, self.layout.ptr, strict=False)
        return np.vstack([graph.edges + first for graph, first in firsts])


class Notes(NamedTuple):
    """What is known of the origin of some sets' pairs."""

    are_given: bool = False  # whether the sets came with their pairs
    are_mentions: bool = False
    are_records: bool = False
    n_sources: int = 0  # the most tables in a set, if its records were paired only across them


class Clustered(NamedTuple):
    """A piece of packed sets, with what is known of their clusters and each set's weight."""

    graphs: Graphs
    features: EdgeFeatures
    truth: Truth
    weights: Floats
    notes: Notes = Notes()
    #: A guess at each item's cluster, or −1, if a table has made one by itself or `guessing` has.
    guess: NDArray[np.integer] | None = None

    def true_edges(self) -> NDArray[np.bool_]:
        """Mark those that are known to join one entity, in the sets of positive weight."""
        return self.truth.verdicts(self.graphs.edges)[1] & (self.edge_weights() > 0)

    def edge_weights(self) -> Floats:
        return np.repeat(self.weights, np.diff(self.graphs.edge_ptr))


def pack_sets(sets: CheckedSets, pairing: Pairing) -> PackedSets:
    """Pack sets for a fitted model."""
    matrix, layout, given = sets
    if given is None:
        return PackedSets(*_pair_items(pairing, matrix, layout.ptr, intercept=True), layout)
    return _pack_pairs(given, matrix, layout, intercept=True)


def pack_training_sets(
    sets: CheckedSets, truth: Truth, weights: Floats, pairing: Pairing, intercept: bool
) -> Clustered:
    matrix, layout, given = sets
    ptr = layout.ptr
    if given is not None:
        graphs, features = _pack_pairs(given, matrix, layout, intercept)[:2]
        return Clustered(graphs, features, truth, weights, _notes(given), _guess(given, ptr))
    if truth.labels.min(initial=0) < 0:  # Such items would take the places of useful neighbours.
        kept = np.flatnonzero(truth.labels >= 0)
        matrix, ptr = matrix[kept], np.searchsorted(kept, ptr)
        pairs = np.searchsorted(kept, truth.pairs)
        truth = Truth(truth.labels[kept], truth.judged[kept], pairs, truth.same)
    paired = _pair_items(pairing, matrix, ptr, intercept, truth.pairs)
    return Clustered(*paired, truth, weights)


def _notes(given: list[PairGraph]) -> Notes:
    notes = [graph._notes for graph in given]
    return Notes(
        True,
        any(note.get("are_mentions") for note in notes),
        any(note.get("are_records") for note in notes),
        max((note["sources"].max(initial=0) + 1 for note in notes if "sources" in note), default=0),
    )


def _guess(given: list[PairGraph], ptr: Ints) -> Ints | None:
    if not any("guess" in graph._notes for graph in given):
        return None
    parts = [graph._notes.get("guess", np.full(graph.n_items, -1)) for graph in given]
    guess = np.concatenate(parts)
    return np.where(guess < 0, -1, guess + np.repeat(ptr[:-1], np.diff(ptr)))


def _pack_pairs(
    given: list[PairGraph], features: Any, layout: Layout, intercept: bool
) -> PackedSets:
    item_ptr, edge_ptr = layout.ptr, np.cumsum([0, *(len(graph.edges) for graph in given)])
    edges = _number_through([graph.edges for graph in given], item_ptr)
    keys = edges[:, 0].astype(np.int64) << 32 | edges[:, 1]
    order = None if np.all(keys[1:] > keys[:-1]) else np.argsort(keys, kind="stable")
    if order is not None:
        edges, features = edges[order], features[order]
    rows = Rows.of(features, intercept=intercept)
    return PackedSets(Graphs(item_ptr, edge_ptr, edges), rows, layout, given, order)


def _pair_items(
    pairing: Pairing, items: Any, ptr: Ints, intercept: bool, judged: Any = ()
) -> tuple[Graphs, EdgeFeatures]:
    sizes, (pair, n_neighbors, _, _) = np.diff(ptr).astype(float), pairing
    n_edges = sizes * np.minimum((sizes - 1) / 2, n_neighbors or np.inf)
    way_out = "Set n_neighbors, for example to 10, so that only close items are paired."
    check_size(n_edges.sum(), "Lower n_neighbors." if n_neighbors else way_out)

    if n_neighbors is None or n_neighbors >= sizes.max(initial=0) - 1:
        edges = _all_pairs(ptr)
    else:
        pairs = [_near_pairs(items[a:b], n_neighbors, pairing) for a, b in pairwise(ptr)]
        edges = _number_through(pairs, ptr)
        if len(judged):
            edges = distinct_pairs([edges, judged], ptr[-1], by_earlier=True)
    edge_ptr = np.searchsorted(edges[:, 0], ptr.astype(np.int32))
    pair = partial(call_checked, pair) if callable(pair) else pair
    features: EdgeFeatures = Rows.of(np.empty((0, 0)))
    if len(edges):
        features = item_pairs(items, edges, pair, intercept)
    return Graphs(ptr, edge_ptr, edges), features


def _all_pairs(item_ptr: Ints) -> Edges:
    """Pair each item with all later ones of its set."""
    item = np.arange(item_ptr[-1], dtype=np.int32)
    n_later = np.repeat(item_ptr[1:], np.diff(item_ptr)) - item - 1
    first_edge = np.cumsum(n_later) - n_later
    edges = np.empty((n_later.sum(), 2), np.int32)
    edges[:, 0] = np.repeat(item, n_later)
    edges[:, 1] = np.repeat((item + 1 - first_edge).astype(np.int32), n_later)
    edges[:, 1] += np.arange(len(edges), dtype=np.int32)
    return edges


def _near_pairs(items: Any, n_neighbors: int, pairing: Pairing) -> NDArray[np.integer]:
    """Return the sorted pairs i < j of one set in which one item is among the other's nearest."""
    n_items = items.shape[0]
    if n_neighbors >= n_items - 1:
        return _all_pairs(np.array([0, n_items]))
    if pairing.is_scaled:
        items = Scaling.of(Pieces((items, np.ones(n_items))), centred=True).applied(items)
    points = items if items.dtype.kind == "f" else items.astype(np.float32)
    n_jobs = pairing.n_jobs if n_items >= _LEAST_ITEMS_IN_THREADS else 1
    search = NearestNeighbors(n_neighbors=n_neighbors, n_jobs=n_jobs).fit(points)
    nearest = search.kneighbors(return_distance=False)
    pairs = np.column_stack([np.repeat(np.arange(n_items), n_neighbors), nearest.ravel()])
    return distinct_pairs([pairs], n_items, by_earlier=True)


def _number_through(pairs: list[NDArray[np.integer]], item_ptr: Ints) -> Edges:
    """Join the sets' pairs as (earlier, later), with items numbered through all sets."""
    edges, begin = np.empty((sum(map(len, pairs)), 2), np.int32), 0
    for ends, first_item in zip(pairs, item_ptr.tolist(), strict=False):
        part, begin = edges[begin : begin + len(ends)], begin + len(ends)
        part[:, 0], part[:, 1] = np.minimum(*ends.T), np.maximum(*ends.T)
        part += first_item
    return edges
